import { execFile } from 'node:child_process';
import fs from 'node:fs/promises';
import { promisify } from 'node:util';

/** Elsewhere than on Linux, each look starts a program. */
export const MEMORY_CHECK_MS = process.platform === 'linux' ? 100 : 1000;
const LOOK_LIMIT_MS = 5000;

/** What a process holds in memory, buffers included, which V8's own limit leaves out. Zero if it has gone. */
export async function residentMegabytes(pid: number): Promise<number> {
  const kilobytes = await residentKilobytes(pid).catch(() => '');
  return Number(kilobytes?.replace(/\D/g, '') ?? 0) / 1024;
}

async function residentKilobytes(pid: number): Promise<string | undefined> {
  if (process.platform === 'linux') return /^VmRSS:(.*)/m.exec(await fs.readFile(`/proc/${pid}/status`, 'latin1'))?.[1];
  const ask = async (program: string, ...args: string[]): Promise<string> =>
    (await promisify(execFile)(program, args, { timeout: LOOK_LIMIT_MS, windowsHide: true })).stdout;
  if (process.platform !== 'win32') return ask('/bin/ps', '-o', 'rss=', '-p', String(pid));
  return /"([^"]*)"\s*$/.exec(await ask('tasklist', '/fi', `PID eq ${pid}`, '/fo', 'csv', '/nh'))?.[1];
}
