import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import type { Operation } from '../../../protocol/operation.ts';
import type { CdpConnection } from './connection.ts';

export type Method = keyof ProtocolMapping.Commands;
export type Params<M extends Method> = ProtocolMapping.Commands[M]['paramsType'];
export type Result<M extends Method> = ProtocolMapping.Commands[M]['returnType'];
export type EventName = keyof ProtocolMapping.Events;
type Listener<E extends EventName> = (...params: ProtocolMapping.Events[E]) => void;

/** The browser answered a call with an error. */
export class CdpError extends Error {
  override readonly name = 'CdpError';

  constructor(
    readonly method: string,
    readonly reason: string,
  ) {
    super(`${method}: ${reason}`);
  }
}

/** The session's target, or the whole connection, went away before a call was answered. */
export class CdpClosed extends Error {
  override readonly name = 'CdpClosed';
}

/** The conversation with one target: the browser itself, a tab, or a frame in a process of its own. */
export class CdpSession {
  private readonly listeners = new Map<string, Set<(params: never) => void>>();
  private readonly closeListeners = new Set<() => void>();
  private readonly relays = new Set<(event: string, params: unknown) => void>();
  private readonly holds: Promise<unknown>[] = [];
  private isClosed = false;

  constructor(
    readonly connection: CdpConnection,
    /** Undefined for the browser's own session. */
    readonly id: string | undefined,
    readonly parent?: CdpSession,
  ) {}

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

  /** Returns the way to stop listening. */
  on<E extends EventName>(event: E, listener: Listener<E>): () => void {
    const listeners = this.listeners.get(event) ?? new Set();
    const stored = listener as unknown as (params: never) => void;
    this.listeners.set(event, listeners.add(stored));
    return () => listeners.delete(stored);
  }

  /** Hears every event, for passing on to another client. */
  onAny(listener: (event: string, params: unknown) => void): void {
    this.relays.add(listener);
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
    this.closeListeners.add(listener);
    return () => this.closeListeners.delete(listener);
  }

  /** For the connection alone. */
  emit(event: string, params: unknown): void {
    for (const listener of this.listeners.get(event) ?? []) listener(params as never);
    for (const relay of this.relays) relay(event, params);
  }

  /** For the connection alone. */
  markClosed(): void {
    this.isClosed = true;
    for (const listener of this.closeListeners) listener();
    this.closeListeners.clear();
    this.listeners.clear();
    this.relays.clear();
  }
}
