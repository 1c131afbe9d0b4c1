import { Refusal } from './refusal.ts';

interface Limits {
  timeoutMs?: number;
  /** Makes the error that ends the work when its time is up. */
  expired?: () => Error;
  /** Ends the work early, with the signal's reason. */
  signal?: AbortSignal;
}

class Expired extends Error {}

/** The deadline and the cancellation of one piece of work. Every call that can wait takes one. */
export class Operation {
  private readonly stoppers = new Set<(reason: unknown) => void>();
  private stopped: { reason: unknown } | undefined;

  private constructor(
    private readonly deadline: number,
    private readonly log: { waitingFor?: string },
  ) {}

  /** Runs `work` as a new operation, which ends in a `timeout` refusal that says what it was waiting for. */
  static run<T>(limits: Limits & { timeoutMs: number }, work: (op: Operation) => Promise<T>): Promise<T> {
    const root = new Operation(Number.POSITIVE_INFINITY, {});
    const expired = (): Error => {
      const cause = root.log.waitingFor ? `, waiting for ${root.log.waitingFor}` : '';
      return new Refusal('timeout', `Not done after ${limits.timeoutMs} ms${cause}.`);
    };
    return root.within({ expired, ...limits }, work);
  }

  get remainingMs(): number {
    return Math.max(0, this.deadline - performance.now());
  }

  /** Names what the work waits for from here on, to explain a time-out. */
  waitingFor(what: string): void {
    this.log.waitingFor = what;
  }

  /** Runs `work` under tighter limits. Whatever it leaves waiting is stopped when it ends. */
  async within<T>({ timeoutMs, expired, signal }: Limits, work: (op: Operation) => Promise<T>): Promise<T> {
    const deadline = Math.min(this.deadline, performance.now() + (timeoutMs ?? Number.POSITIVE_INFINITY));
    const child = new Operation(deadline, this.log);
    const abort = (): void => child.stop(signal?.reason);
    const timer =
      timeoutMs === undefined ? undefined : setTimeout(() => child.stop(expired?.() ?? new Expired()), timeoutMs);
    const release = this.onStop((reason) => child.stop(reason));
    signal?.addEventListener('abort', abort);
    if (signal?.aborted) abort();
    try {
      child.throwIfStopped();
      return await work(child);
    } finally {
      clearTimeout(timer);
      release();
      signal?.removeEventListener('abort', abort);
      child.stop(ENDED);
    }
  }

  /** Gives `work` at most `timeoutMs`, and answers `undefined` if that was too little. */
  async attempt<T>(timeoutMs: number, work: (op: Operation) => Promise<T>): Promise<T | undefined> {
    let expiry: Expired | undefined;
    try {
      return await this.within({ timeoutMs, expired: () => (expiry = new Expired()) }, work);
    } catch (error) {
      if (expiry && error === expiry) return undefined;
      throw error;
    }
  }

  /** Waits for `promise`, but no longer than this operation lasts. */
  race<T>(promise: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const release = this.onStop(reject);
      promise.then(resolve, reject).finally(release);
    });
  }

  /** Waits between two rounds of a poll. */
  async pause(ms: number): Promise<void> {
    await this.attempt(ms, (op) => op.race(new Promise<never>(() => {})));
  }

  throwIfStopped(): void {
    if (this.stopped) throw this.stopped.reason;
  }

  /** Calls `stopper` when the operation is stopped, or at once if it has been. Returns the way to withdraw it. */
  onStop(stopper: (reason: unknown) => void): () => void {
    if (this.stopped) stopper(this.stopped.reason);
    else this.stoppers.add(stopper);
    return () => this.stoppers.delete(stopper);
  }

  private stop(reason: unknown): void {
    if (this.stopped) return;
    this.stopped = { reason };
    for (const stopper of this.stoppers) stopper(reason);
    this.stoppers.clear();
  }
}

const ENDED = new Refusal('cancelled', 'The work that this belonged to has ended.');

/** Starts work whose outcome nobody needs. The promise tells when it has ended, and never rejects. */
export function inBackground(timeoutMs: number, work: (op: Operation) => Promise<unknown>): Promise<void> {
  const ignore = (): void => {};
  return Operation.run({ timeoutMs }, work).then(ignore, ignore);
}
