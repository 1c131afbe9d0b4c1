import { z } from 'zod';
import { type Attachment, attachmentText, hasExpired, isConsent } from '../browser/attachment.ts';
import type { BrowserFacts } from '../browser/link.ts';
import { isPlainBrowserOpen } from '../browser/plain.ts';
import type { ProfilePaths } from '../platform/paths.ts';
import type { Profile } from '../sessions/profile.ts';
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
    const browser = await profile.describe(op);
    const { attachment } = profile;
    const pid = profile.isDaemon ? process.pid : null;
    const sessions = profile.sessions.live.map(summaryOf);
    const tabs = sessions.reduce((sum, session) => sum + session.tabs, 0);
    const lines = [
      `profile ${profile.paths.name}: ${profile.paths.folder}`,
      `daemon: ${pid ? `tabyard ${VERSION}, process ${pid}` : 'not running'}`,
      `browser: ${browser ? browserText(browser) : absenceText(profile)}`,
      ...(attachment ? [`attached to ${attachmentText(attachment)}${grantText(attachment)}`] : []),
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
  details: 'Every session of the profile loses its tabs. A browser that tabyard did not launch stays open, as it was.',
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
  const sandbox = sandboxed === false ? ', without its sandbox since this user is root' : '';
  return `${product}, ${headless ? 'headless' : 'headed'}${pid ? `, process ${pid}` : ''}${sandbox}`;
}

function absenceText({ attachment, allRunning, paths }: Profile): string {
  if (isOpenForLogin(paths)) return 'open for a person to log in, and closed to agents until they quit it';
  if (attachment?.kind === 'grid') return `${counted(allRunning.length, 'slot')} held`;
  return attachment ? 'not connected' : 'not running';
}

/** A damaged note must not keep `status` from answering. The calls that need the note name the damage. */
function isOpenForLogin(paths: ProfilePaths): boolean {
  try {
    return isPlainBrowserOpen(paths);
  } catch {
    return false;
  }
}

function grantText(attachment: Attachment): string {
  if (!isConsent(attachment)) return '';
  return hasExpired(attachment) ? ': the grant has expired' : `, until ${new Date(attachment.expiresAt).toISOString()}`;
}

export const daemonCommands: CommandSet = { commands: [status, stop], tools: [] };
