import { execFileSync, spawnSync } from 'node:child_process';
import { onTestFinished, vi } from 'vitest';
import { createHome } from '../support/home.js';

/** A home for the running test alone, for those that start, stop or kill its processes. */
export function ownHome(env) {
  const home = createHome(env);
  onTestFinished(() => home.remove());
  return home;
}

/** The ids of a home's daemons, keepers and main browser processes. */
export function processesOf(home) {
  const listing = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8', maxBuffer: 2 ** 26 });
  const lines = listing.split('\n').filter((line) => line.includes(`${home.dir}/`));
  const matching = (pattern) => lines.filter((line) => pattern.test(line)).map((line) => Number.parseInt(line, 10));
  const children = new Set(matching(/ --type=/));
  return {
    daemons: matching(/daemon\.js/),
    keepers: matching(/keeper\.js/),
    browsers: matching(/--user-data-dir=/).filter((pid) => !children.has(pid)),
  };
}

/**
 * Kills a process, and waits until it has gone. A dying one loses its arguments in `ps` while it still holds its
 * sockets, and holds them until its last thread has ended.
 */
export async function kill(pid) {
  process.kill(pid, 'SIGKILL');
  const state = () => spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim();
  await vi.waitUntil(() => /^(Z[^l]*)?$/.test(state()), { timeout: 20_000 });
}

export async function killDaemon(home) {
  await kill((await home.json(['status'])).value.daemon.pid);
}

export async function killBrowser(home) {
  await kill((await home.json(['status'])).value.browser.pid);
}

/** Calls for one session of a home. `must` fails the test on a refusal. */
export function sessionIn(home, session, options) {
  const client = home.connect({ session, ...options });
  const call = (command, args, more) => client.call({ command, args, ...more });
  async function must(command, args, more) {
    const receipt = await call(command, args, more);
    if (!receipt.ok) throw new Error(`${command} ${JSON.stringify(args)}: ${receipt.text}`);
    return receipt;
  }
  return { client, call, must, evaluate: async (code) => (await must('eval', { code })).value };
}
