import type { Socket } from 'node:net';
import { TargetClosed } from '../../../../driver/errors.ts';
import { readMessages, writeMessage } from '../../../../platform/channel.ts';
import type { BridgeApi, ToDaemon, ToExtension } from '../../../../protocol/bridge.ts';
import type { Answer } from '../../cdp/session.ts';
import { CdpError } from '../../cdp/session.ts';

type Method = keyof BridgeApi;
type Settle = (answer: Answer) => void;

/** The daemon's connection to the extension, through the native host. */
export class BridgeLine {
  /** The first message, or nothing if the host left without one. */
  readonly greeting: Promise<ToDaemon | undefined>;
  private readonly listeners: ((message: ToDaemon) => void)[] = [];
  private readonly pending = new Map<number, Settle>();
  // The extension may still be answering the daemon before this one.
  private lastId = Math.floor(Math.random() * 2 ** 30);

  constructor(readonly socket: Socket) {
    this.greeting = new Promise((greet) => {
      socket.on('close', () => greet(undefined));
      readMessages<ToDaemon>(socket, (message) => {
        greet(message);
        if (message.type === 'answer') this.settle(message.id, message);
        else for (const listener of this.listeners) listener(message);
      });
    });
  }

  listen(listener: (message: ToDaemon) => void): void {
    this.listeners.push(listener);
  }

  /** `settle` is called before the next message is read, which keeps answers and events in their order. */
  send<M extends Method>(method: M, args: Parameters<BridgeApi[M]>, settle?: Settle): void {
    const id = ++this.lastId;
    if (settle) this.pending.set(id, settle);
    writeMessage<ToExtension>(this.socket, { type: 'call', id, method, args });
  }

  ask<M extends Method>(method: M, ...args: Parameters<BridgeApi[M]>): ReturnType<BridgeApi[M]> {
    return new Promise((resolve, reject) => {
      if (this.socket.destroyed) throw new TargetClosed('The extension has gone.');
      this.send(method, args, ({ result, error }) =>
        error ? reject(new CdpError(method, error.message)) : resolve(result),
      );
    }) as ReturnType<BridgeApi[M]>;
  }

  private settle(id: number, { result, error }: Answer): void {
    const settle = this.pending.get(id);
    this.pending.delete(id);
    settle?.({ result, error });
  }
}
