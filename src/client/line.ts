import type { Socket } from 'node:net';
import { readMessages, writeMessage } from '../platform/channel.ts';
import type { Operation } from '../protocol/operation.ts';
import type { Request } from '../protocol/request.ts';
import type { ClientMessage, Hello, ReceiptMessage } from '../protocol/wire.ts';

/** One connection to a daemon, shared by any number of calls. */
export class Line {
  private readonly waiting = new Map<number, (reply: ReceiptMessage | undefined) => void>();
  private lastId = 0;

  constructor(
    private readonly socket: Socket,
    hello: Hello,
  ) {
    readMessages<ReceiptMessage>(socket, (reply) => this.waiting.get(reply.id)?.(reply));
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
  async send(op: Operation, request: Request, spareId: string): Promise<ReceiptMessage | undefined> {
    if (!this.open) return undefined;
    const id = ++this.lastId;
    this.write({ type: 'call', id, request, spareId });
    try {
      return await op.race(new Promise((resolve) => this.waiting.set(id, resolve)));
    } catch (error) {
      if (this.open) this.write({ type: 'cancel', id });
      throw error;
    } finally {
      this.waiting.delete(id);
    }
  }

  close(): void {
    this.socket.destroy();
  }

  private write(message: ClientMessage): void {
    writeMessage(this.socket, message);
  }
}
