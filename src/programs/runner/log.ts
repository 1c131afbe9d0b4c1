import { Console } from 'node:console';
import { Writable } from 'node:stream';
import { MAX_LOG_LENGTH } from '../messages.ts';
import type { Daemon } from './daemon.ts';

/** The room that is left for errors and warnings once other lines have filled the log. */
const ERROR_RESERVE = 2 ** 16;

/** A program's `console`. Each line goes out at once. A full log says so, and then takes only errors for a while. */
export class Log {
  readonly console: Console;
  private room = MAX_LOG_LENGTH;
  private reserve = ERROR_RESERVE;

  constructor(private readonly daemon: Daemon) {
    const [stdout, stderr] = [new Writable(), new Writable()];
    // A stream's own `write` leaves a callback for later each time, and a loop that logs would pile them up.
    stdout.write = this.write;
    stderr.write = this.writeError;
    this.console = new Console({ stdout, stderr, inspectOptions: { depth: 4, breakLength: 200 } });
  }

  /** For when the daemon has taken the log so far. */
  reset(): void {
    this.room = MAX_LOG_LENGTH;
    this.reserve = ERROR_RESERVE;
  }

  readonly write = (chunk: unknown): true => {
    this.room = this.send(String(chunk), this.room, 'the log is full, and later lines were dropped');
    return true;
  };

  readonly writeError = (chunk: unknown): true => {
    const text = String(chunk);
    if (text.length <= this.room) return this.write(text);
    this.reserve = this.send(text, this.reserve, 'the log is full, and later errors were dropped');
    return true;
  };

  /** Returns the room that is left, which is negative once the note has been sent. */
  private send(text: string, room: number, note: string): number {
    if (room < 0) return room;
    this.daemon.tell({ type: 'log', text: text.length > room ? `${text.slice(0, room)}\n… ${note}\n` : text });
    return room - text.length;
  }
}
