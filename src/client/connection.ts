import type { Socket } from 'node:net';
import { readMessages, writeMessage } from '../platform/channel.ts';
import { FRAME_END } from '../protocol/framing.ts';
import { LIMITS, tooLarge } from '../protocol/limits.ts';
import type { Operation } from '../protocol/operation.ts';
import type { Request } from '../protocol/request.ts';
import type { ClientMessage, Hello, ProgressMessage, ReceiptMessage } from '../protocol/wire.ts';

export interface OutgoingCall {
  request: Request;
  spareId: string;
  onProgress?: (message: string) => void;
}

/** One connection to a daemon, shared by any number of calls. */
export class DaemonConnection {
  private readonly waiting = new Map<number, (reply: ReceiptMessage | undefined) => void>();
  private readonly listeners = new Map<number, (message: string) => void>();
  private lastId = 0;

  constructor(
    private readonly socket: Socket,
    hello: Hello,
  ) {
    readMessages<ReceiptMessage | ProgressMessage>(socket, (reply) => {
      if (reply.type === 'receipt') this.waiting.get(reply.id)?.(reply);
      else this.listeners.get(reply.id)?.(reply.message);
    });
    socket.on('close', () => {
      for (const answer of this.waiting.values()) answer(undefined);
    });
    // A call's own timer keeps the process alive, so a program that forgets to close still exits.
    socket.unref();
    this.write(hello);
  }

  get open(): boolean {
    return this.socket.writable;
  }

  /** Undefined if the connection was lost before the reply came. */
  async send(op: Operation, { request, spareId, onProgress }: OutgoingCall): Promise<ReceiptMessage | undefined> {
    if (!this.open) return undefined;
    const id = ++this.lastId;
    const frame = JSON.stringify({
      type: 'call',
      id,
      request,
      spareId,
      progress: onProgress && true,
    } satisfies ClientMessage);
    if (Buffer.byteLength(frame) > LIMITS.requestBytes) throw tooLarge('The request', LIMITS.requestBytes);
    this.socket.write(frame + FRAME_END);
    if (onProgress) this.listeners.set(id, onProgress);
    try {
      return await op.race(new Promise((resolve) => this.waiting.set(id, resolve)));
    } catch (error) {
      if (this.open) this.write({ type: 'cancel', id });
      throw error;
    } finally {
      this.waiting.delete(id);
      this.listeners.delete(id);
    }
  }

  close(): void {
    this.socket.destroy();
  }

  private write(message: ClientMessage): void {
    writeMessage(this.socket, message);
  }
}
