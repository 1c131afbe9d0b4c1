import type { Socket } from 'node:net';
import { dial, readMessages } from '../platform/channel.ts';
import { withLock } from '../platform/lock.ts';
import type { Environment, ProfilePaths } from '../platform/paths.ts';
import { isRunning, pollUntil, spawnDetached } from '../platform/processes.ts';
import type { Operation } from '../protocol/operation.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { StartReport } from '../protocol/wire.ts';

/** V8's default lets the young generation grow by tens of megabytes, which an idle daemon would then hold. */
export const DAEMON_NODE_FLAGS = ['--max-semi-space-size=2'];

interface Start {
  script: string;
  env: Environment;
  /** The command that the daemon is wanted for. */
  command: string;
}

interface Started {
  /** Undefined if the daemon died as soon as it was up. */
  socket: Socket | undefined;
  /** The socket leads to a process that serves this one command and is no daemon. */
  standalone: boolean;
}

/** Starts the profile's daemon, unless another client is quicker. */
export function startDaemon(op: Operation, paths: ProfilePaths, { script, env, command }: Start): Promise<Started> {
  return withLock(op, paths.lock('start'), async () => {
    const running = await dial(paths.daemonSocket);
    if (running) return { socket: running, standalone: false };

    const args = [...DAEMON_NODE_FLAGS, script, `--home=${paths.home}`, `--profile=${paths.name}`, `--for=${command}`];
    const { child, channel } = spawnDetached(args, env);
    channel.unref();
    const report = await op.race(
      new Promise<StartReport | undefined>((resolve, reject) => {
        readMessages(channel, resolve);
        child.on('error', reject);
        child.on('close', (status, signal) =>
          resolve(signal ? undefined : { type: 'failed', message: `${script} exited with status ${status}.` }),
        );
      }),
    );
    if (report?.type === 'standalone') return { socket: channel, standalone: true };
    channel.destroy();
    if (report?.type === 'failed')
      throw new Refusal('browser_unavailable', `The daemon did not start: ${report.message}`);
    return { socket: await dial(paths.daemonSocket), standalone: false };
  });
}

export async function untilExit(op: Operation, pid: number): Promise<void> {
  await pollUntil(op, () => !isRunning(pid));
}
