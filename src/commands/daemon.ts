import { z } from 'zod';
import type { BrowserFacts } from '../browser/link.ts';
import { counted } from '../view/line.ts';
import { type CommandSet, defineCommand } from './define.ts';
import { summaryOf } from './sessions.ts';

const status = defineCommand({
  name: 'status',
  topic: 'Runtime',
  summary: 'Tell what is running, and start nothing',
  examples: ['status', 'status --profile work --json'],
  args: z.object({}),
  safety: 'manage',
  readOnly: true,
  blockedByDialog: false,
  paths: {},
  runs: 'standalone',
  async run({ op, runtime: { profile } }) {
    const browser = await profile.link.describe(op);
    const pid = profile.isDaemon ? process.pid : null;
    const sessions = profile.sessions.live.map(summaryOf);
    const tabs = sessions.reduce((sum, session) => sum + session.tabs, 0);
    const lines = [
      `profile ${profile.paths.name}: ${profile.paths.folder}`,
      `daemon: ${pid ? `tabyard ${VERSION}, process ${pid}` : 'not running'}`,
      `browser: ${browser ? browserText(browser) : 'not running'}`,
      `${counted(sessions.length, 'session')}, ${counted(tabs, 'tab')}`,
    ];
    const daemon = { pid, version: VERSION };
    return { text: lines.join('\n'), value: { daemon, browser: browser ?? { pid: null }, sessions } };
  },
});

const stop = defineCommand({
  name: 'stop',
  topic: 'Runtime',
  summary: 'Close the browser and end the daemon, keeping the logins',
  details: 'Every session of the profile loses its tabs. It returns once the processes are gone.',
  examples: ['stop', 'stop --profile work'],
  args: z.object({}),
  safety: 'manage',
  readOnly: false,
  blockedByDialog: false,
  paths: {},
  runs: 'standalone',
  async run({ runtime: { profile } }) {
    await profile.stop();
    return { text: `stopped profile ${profile.paths.name}` };
  },
});

function browserText({ product, pid, headless, sandboxed }: BrowserFacts): string {
  const sandbox = sandboxed ? '' : ', without its sandbox since this user is root';
  return `${product}, ${headless ? 'headless' : 'headed'}, process ${pid}${sandbox}`;
}

export const daemonCommands: CommandSet = { commands: [status, stop], tools: [] };
