import { type ChildProcess, spawn } from 'node:child_process';
import fs from 'node:fs';
import type { Socket } from 'node:net';
import path from 'node:path';
import type { Operation } from '../protocol/operation.ts';
import { STARTER_FD } from '../protocol/wire.ts';
import { errorCode } from './errors.ts';
import { procStatOf } from './lineage.ts';
import type { Environment } from './paths.ts';

const POLL_MS = 10;

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || isLive(statusOf(pid));
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/** Whether any process is left of the group that `leader` started. */
export function isGroupRunning(leader: number): boolean {
  if (process.platform === 'win32') return isRunning(leader);
  try {
    process.kill(-leader, 0);
  } catch {
    return false;
  }
  if (process.platform !== 'linux') return true;
  const pids = fs.readdirSync('/proc').map(Number).filter(Number.isInteger);
  return pids.map(statusOf).some((status) => status?.group === leader && isLive(status));
}

/** Ends a detached process that we started, and all that it started in turn. */
export function killGroup(leader: number): void {
  try {
    // Windows has no groups, but there a browser's children end with it.
    process.kill(process.platform === 'win32' ? leader : -leader, 'SIGKILL');
  } catch {
    // It has gone already.
  }
}

/** Waits for something that sends no event, such as the end of a process that is not our child. */
export async function pollUntil(op: Operation, holds: () => boolean): Promise<true> {
  while (!holds()) await op.pause(POLL_MS);
  return true;
}

/** Starts one of our scripts so that it outlives its starter, and holds none of the starter's handles or folders. */
export function spawnDetached(nodeArgs: string[], env: Environment): { child: ChildProcess; channel: Socket } {
  const child = spawn(process.execPath, nodeArgs, {
    cwd: path.parse(process.execPath).root,
    env,
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'ignore', 'overlapped'],
  });
  child.unref();
  return { child, channel: child.stdio[STARTER_FD] as Socket };
}

interface Status {
  state: string;
  group: number;
}

function statusOf(pid: number): Status | undefined {
  const [state, , group] = procStatOf(pid) ?? [];
  return state === undefined ? undefined : { state, group: Number(group) };
}

/** In a container without an init process, the dead stay listed for good. */
function isLive(status: Status | undefined): boolean {
  return status !== undefined && status.state !== 'Z';
}
