import fs from 'node:fs';
import { errorCode } from '../platform/errors.ts';

const DESCRIPTORS = { stdout: 1, stderr: 2 };

/** The process must be left to end by itself afterwards, or what a pipe has yet to take would be cut off. */
export function write(to: keyof typeof DESCRIPTORS, text: string): void {
  const bytes = Buffer.from(text);
  const rest = bytes.subarray(writeDirectly(DESCRIPTORS[to], bytes));
  if (rest.length === 0) return;
  process[to].on('error', (error) => {
    // A reader such as `head` has seen enough.
    if (errorCode(error) !== 'EPIPE') throw error;
  });
  process[to].write(rest);
}

/** Spares a call the milliseconds that Node takes to set up a stream. Returns how many bytes went out. */
function writeDirectly(descriptor: number, bytes: Buffer): number {
  // A Windows console shows UTF-8 properly only through the stream.
  if (process.platform === 'win32') return 0;
  try {
    return fs.writeSync(descriptor, bytes);
  } catch {
    // The stream waits where a pipe is full, and meets any other error again.
    return 0;
  }
}
