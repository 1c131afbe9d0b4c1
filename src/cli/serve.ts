// `tabyard serve`: the profile's daemon in the foreground, with its HTTP endpoint open.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { helloFrom } from '../client/hello.ts';
import { DAEMON_NODE_FLAGS } from '../client/start.ts';
import { profileIn } from '../platform/paths.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { ServeOrder } from '../protocol/wire.ts';
import { connectOptions, type SharedOptions } from './shared-flags.ts';

interface ServeArgs {
  port?: number;
  host?: string;
  allowedHost?: string[];
}

/** Returns when the daemon has exited. That stops when its channel closes, and so never outlives this process. */
export async function serve({ port, host, allowedHost = [] }: ServeArgs, options: SharedOptions): Promise<undefined> {
  const { env } = process;
  const token = env.TABYARD_TOKEN || undefined;
  if (token !== undefined && !/^[\w.~+/=-]{16,200}$/.test(token))
    throw new Refusal('invalid_arguments', 'TABYARD_TOKEN must have 16 to 200 letters, digits or any of -._~+/=.');
  const odd = allowedHost.find((name) => !/^([\w.-]+|\[[\da-f:]+\])(:\d+)?$/i.test(name));
  if (odd !== undefined)
    throw new Refusal('invalid_arguments', `--allowed-host takes NAME or NAME:PORT, and got ${JSON.stringify(odd)}.`);
  const { home, name } = profileIn(env, options.profile);
  const { daemonScript, launch: wishes } = helloFrom(connectOptions(options), env);
  const daemon = fork(daemonScript, [`--home=${home}`, `--profile=${name}`, '--foreground'], {
    execArgv: DAEMON_NODE_FLAGS,
    // The browser and the programs inherit the daemon's environment.
    env: { ...env, TABYARD_TOKEN: undefined },
  });
  daemon.send({ cwd: process.cwd(), wishes, port, host, allowedHosts: allowedHost, token } satisfies ServeOrder);
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => daemon.connected && daemon.disconnect());
  const [status] = await once(daemon, 'exit');
  process.exitCode = status ?? 1;
}
