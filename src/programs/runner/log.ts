import { Console } from 'node:console';
import { Writable } from 'node:stream';
import { MAX_LOG_LENGTH } from '../messages.ts';
import type { Daemon } from './daemon.ts';

/** A program's `console`. Each line goes out at once, and none once the log is full. */
export class Log {
  readonly console: Console;
  private room = MAX_LOG_LENGTH;

  constructor(private readonly daemon: Daemon) {
    const stdout = new Writable();
    // A stream's own `write` leaves a callback for later each time, and a loop that logs would pile them up.
    stdout.write = this.write;
    this.console = new Console({ stdout, inspectOptions: { depth: 4, breakLength: 200 } });
  }

  /** For when the daemon has taken the log so far. */
  reset(): void {
    this.room = MAX_LOG_LENGTH;
  }

  readonly write = (chunk: unknown): true => {
    if (this.room < 0) return true;
    const text = String(chunk);
    const kept = text.length > this.room ? `${text.slice(0, this.room)}\n… the log is full\n` : text;
    this.room -= text.length;
    this.daemon.tell({ type: 'log', text: kept });
    return true;
  };
}
