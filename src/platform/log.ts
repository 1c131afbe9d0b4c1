import fs from 'node:fs';
import { PRIVATE_FILE } from './files.ts';

const MAX_BYTES = 512 * 1024;
const MAX_LINE_LENGTH = 4000;

/** Records an incident. Callers pass no page data: no address, title, text or argument. */
export type Log = (message: string) => void;

export const logToOutput: Log = (message) => console.log(lineOf(message));

function lineOf(message: string): string {
  return `${new Date().toISOString()} [${process.pid}] ${message.slice(0, MAX_LINE_LENGTH)}`;
}

/** A log that keeps at most two files of bounded size. */
export function logTo(file: string): Log {
  return (message) => {
    try {
      const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
      if (size > MAX_BYTES) fs.renameSync(file, `${file}.1`);
      fs.appendFileSync(file, `${lineOf(message)}\n`, { mode: PRIVATE_FILE });
    } catch {
      // A full disk or a removed folder must not fail the work that was being logged.
    }
  };
}
