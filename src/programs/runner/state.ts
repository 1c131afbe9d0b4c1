import { errorMessage } from '../../platform/errors.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { MAX_STATE_LENGTH } from '../messages.ts';
import type { Daemon } from './daemon.ts';

/** A large state is looked at less often, so that this takes no more than a share of the program's time. */
const TIME_SHARE = 0.05;
const NEGLIGIBLE_MS = 1;

const globals = globalThis as { state?: unknown };

/** The global `state`, of which the daemon is sent a copy whenever it has changed. */
export class State {
  private sent = '';
  private nextLookAt = 0;

  constructor(private readonly daemon: Daemon) {}

  restore(json: string): void {
    globals.state = JSON.parse(json);
    this.sent = json;
  }

  /** For the middle of a program, which may yet mend a state that cannot be saved. */
  checkpoint(): void {
    const began = performance.now();
    if (!this.sent || began < this.nextLookAt) return;
    const json = this.serialised();
    if (typeof json === 'string') this.send(json);
    const spent = performance.now() - began;
    this.nextLookAt = spent < NEGLIGIBLE_MS ? 0 : began + spent / TIME_SHARE;
  }

  /** For its end. Where the state cannot be saved, the last one that could takes its place. */
  commit(): Refusal | undefined {
    const json = this.serialised();
    if (typeof json === 'string') return void this.send(json);
    this.restore(this.sent);
    return json;
  }

  private send(json: string): void {
    if (json !== this.sent) this.daemon.tell({ type: 'state', json });
    this.sent = json;
  }

  private serialised(): string | Refusal {
    try {
      const json = JSON.stringify(globals.state ?? {}, onlyData) ?? '{}';
      if (json.length <= MAX_STATE_LENGTH) return json;
      const message = `state was not saved, since it holds more than ${MAX_STATE_LENGTH / 2 ** 20} MB.`;
      return new Refusal('too_large', message, 'write large data to a file');
    } catch (error) {
      const message = `state was not saved, since it is no JSON: ${errorMessage(error).split('\n')[0]}.`;
      return new Refusal('script_error', message, 'keep plain data in state, and anything else on globalThis');
    }
  }
}

/** JSON would turn these into `{}` or drop them, and a later program would find that out the hard way. */
function onlyData(key: string, value: unknown): unknown {
  const isPlain =
    typeof value === 'object' && value !== null
      ? Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value))
      : typeof value !== 'function';
  if (isPlain) return value;
  throw new TypeError(`${key ? JSON.stringify(key) : 'it'} holds a ${(value as object).constructor.name}`);
}
