import net from 'node:net';
import type { ConnectOverCDPTransport } from 'playwright-core';
import { readMessages, writeMessage } from '../../platform/channel.ts';
import { Refusal } from '../../protocol/refusal.ts';
import {
  type CdpCall,
  CHANNEL_FD,
  type FromRunner,
  type Order,
  type Service,
  type Services,
  type ToRunner,
} from '../messages.ts';

type Answer = Extract<ToRunner, { type: 'answer' }>;

/** The runner's one line to the outside. */
export class Daemon {
  readonly transport: ConnectOverCDPTransport = {
    send: (message) => this.tell({ type: 'cdp', message: message as CdpCall }),
    close: () => {},
  };
  private readonly socket = new net.Socket({ fd: CHANNEL_FD });
  private readonly questions = new Map<number, (answer: Answer) => void>();
  private lastQuestion = 0;

  constructor(private readonly on: { run(order: Order): void; ping(): void }) {
    // Playwright counts on its promises settling between one message and the next.
    readMessages<ToRunner>(this.socket, (message) => setImmediate(() => this.receive(message)));
    this.socket.on('close', () => process.exit());
  }

  tell(message: FromRunner): void {
    writeMessage(this.socket, message);
  }

  /** The daemon answers within the program's deadline, or ends this process. */
  async ask<Name extends Service>(
    service: Name,
    ...args: Parameters<Services[Name]>
  ): Promise<ReturnType<Services[Name]>> {
    const id = ++this.lastQuestion;
    this.tell({ type: 'ask', id, service, args });
    const { value, refusal } = await new Promise<Answer>((resolve) => this.questions.set(id, resolve));
    this.questions.delete(id);
    if (refusal) throw new Refusal(refusal.code, refusal.message, refusal.next, refusal.ask);
    return value as ReturnType<Services[Name]>;
  }

  private pong(): void {
    this.on.ping();
    this.tell({ type: 'pong' });
  }

  private receive(message: ToRunner): void {
    if (message.type === 'cdp') this.transport.onmessage?.(message.message);
    else if (message.type === 'run') this.on.run(message.order);
    else if (message.type === 'ping') this.pong();
    else this.questions.get(message.id)?.(message);
  }
}
