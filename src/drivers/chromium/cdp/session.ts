import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import { Emitter } from '../../../driver/emitter.ts';
import { BrowserError } from '../../../driver/errors.ts';
import type { Operation } from '../../../protocol/operation.ts';

export type Method = keyof ProtocolMapping.Commands;
export type Params<M extends Method> = ProtocolMapping.Commands[M]['paramsType'];
export type Result<M extends Method> = ProtocolMapping.Commands[M]['returnType'];

/** `any` is every event again, for passing on to another client. */
type Events = ProtocolMapping.Events & { any: [event: string, params: unknown]; close: [] };

/** The browser's answer to a call, as it gave it. */
export interface Answer {
  result?: unknown;
  error?: { code?: number; message: string };
}

/** What a session needs of the connection that carries it. */
export interface Carrier {
  readonly browser: CdpSession;
  session(id: string): CdpSession | undefined;
  call(op: Operation, session: CdpSession, method: string, params: unknown): Promise<unknown>;
  post(session: CdpSession, method: string, params: unknown): void;
  relay(session: CdpSession, method: string, params: unknown, settle: (answer?: Answer) => void): void;
}

/** The browser answered a call with an error. */
export class CdpError extends BrowserError {
  override readonly name = 'CdpError';

  constructor(method: string, reason: string) {
    super(reason, `${method}: ${reason}`);
  }
}

/** The conversation with one target: the browser itself, a tab, or a frame in a process of its own. */
export class CdpSession extends Emitter<Events> {
  private readonly holds: Promise<unknown>[] = [];
  private isClosed = false;

  constructor(
    readonly connection: Carrier,
    /** Undefined for the browser's own session. */
    readonly id: string | undefined,
    readonly parent?: CdpSession,
  ) {
    super();
  }

  get closed(): boolean {
    return this.isClosed;
  }

  send<M extends Method>(op: Operation, method: M, ...[params]: Params<M>): Promise<Result<M>> {
    return this.connection.call(op, this, method, params) as Promise<Result<M>>;
  }

  /** Sends a call whose answer, good or bad, nobody needs. */
  post<M extends Method>(method: M, ...[params]: Params<M>): void {
    this.connection.post(this, method, params);
  }

  /** Keeps `start` waiting until `preparation` has settled. It must have a deadline of its own. */
  holdStart(preparation: Promise<unknown>): void {
    this.holds.push(preparation);
  }

  /** Lets a new target, which the browser has paused for us, run its first script. */
  start(): void {
    const run = (): void => this.post('Runtime.runIfWaitingForDebugger');
    if (this.holds.length === 0) run();
    else void Promise.allSettled(this.holds.splice(0)).then(run);
  }

  onClose(listener: () => void): () => void {
    return this.on('close', listener);
  }

  /** For the connection alone. */
  receive(event: string, params: unknown): void {
    this.emit(event as keyof ProtocolMapping.Events, params as never);
    this.emit('any', event, params);
  }

  /** For the connection alone. */
  markClosed(): void {
    this.isClosed = true;
    this.emit('close');
    this.removeAllListeners();
  }
}
