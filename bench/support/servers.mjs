// Starting programs on loopback, and ending them.
import { execFile, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';

export function write(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
}

/** What a program prints, once it has ended well. */
export async function output(program, args, options) {
  return (await promisify(execFile)(program, args, { maxBuffer: 2 ** 26, ...options })).stdout;
}

/** Starts a server in a process group of its own, since some fork workers. Returns the way to end them all. */
export function serve(program, args, { log, ...options }) {
  const file = fs.openSync(log, 'a');
  const { pid } = spawn(program, args, { ...options, detached: true, stdio: ['ignore', file, file] });
  let isEnded = false;
  const end = () => {
    if (isEnded) return;
    isEnded = true;
    try {
      process.kill(-pid, 'SIGKILL');
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  };
  process.once('exit', end);
  return end;
}

export async function until(what, probe) {
  for (let tries = 0; tries < 900; tries++, await pause(200)) if (await probe().catch(() => false)) return;
  throw new Error(`${what} did not start.`);
}

export const untilAnswering = (url) => until(url, () => fetch(url));
