import { z } from 'zod';
import { Refusal } from '../protocol/refusal.ts';
import { forkSession } from '../sessions/fork.ts';
import { keptRefusal } from '../sessions/kept-tabs.ts';
import type { Session } from '../sessions/session.ts';
import { tabText } from '../view/events.ts';
import { counted, quoted } from '../view/line.ts';
import { type CommandSet, defineCommand } from './define.ts';
import { listedTabSchema } from './receipt-schema.ts';

const common = { topic: 'Sessions', blockedByDialog: false, paths: {} };

export const summarySchema = z.object({
  name: z.string(),
  tabs: z.number(),
  isolated: z.boolean(),
  busy: z.boolean(),
  idleSeconds: z.number(),
});

/** What any session may know of another: nothing of its pages. */
export function summaryOf({ name, tabs, remembered, isolated, lastUsed, queue }: Session) {
  const idleSeconds = queue.busy ? 0 : Math.round((Date.now() - lastUsed) / 1000);
  return { name, tabs: tabs.size + remembered.length, isolated, busy: queue.busy, idleSeconds };
}

const list = defineCommand({
  ...common,
  name: 'session list',
  summary: 'List the profile’s sessions',
  examples: ['session list'],
  args: z.object({}),
  safety: 'read',
  readOnly: true,
  runs: 'standalone',
  result: z.array(summarySchema),
  async run({ runtime: { profile } }) {
    const value = profile.sessions.live.map(summaryOf);
    const lines = value.map(({ name, tabs, isolated, busy, idleSeconds }) => {
      const state = busy ? 'busy' : `idle for ${durationText(idleSeconds)}`;
      return `- ${quoted(name)}: ${counted(tabs, 'tab')}, ${isolated ? 'isolated, ' : ''}${state}`;
    });
    return { text: lines.join('\n') || 'no sessions', value };
  },
});

const rename = defineCommand({
  ...common,
  name: 'session rename',
  summary: 'Give this session another name',
  details: 'Its tabs, refs and journal go with it. Files that it has written stay where they were reported.',
  examples: ['session rename invoices', 'session rename invoices --session draft'],
  args: z.object({ name: z.string().describe('The new name') }),
  positionals: ['name'],
  safety: 'act',
  readOnly: false,
  result: z.object({ name: z.string() }),
  async run({ runtime: { profile, session } }, { name }) {
    profile.sessions.rename(session, name);
    profile.runningFor(session)?.pages.renamed(session);
    return { text: `this session is now ${quoted(name)}: pass that as --session from here on`, value: { name } };
  },
});

const fork = defineCommand({
  ...common,
  name: 'session fork',
  summary: 'Start a session with copies of this one’s tabs',
  details: 'Each copy has its original’s history and sessionStorage, and loads its page anew. No form is sent again.',
  examples: ['session fork helper', 'session fork helper --session invoices'],
  args: z.object({ name: z.string().describe('The new session’s name') }),
  positionals: ['name'],
  safety: 'act',
  readOnly: false,
  result: z.object({ name: z.string(), tabs: z.array(listedTabSchema) }),
  async run({ op, runtime }, { name }) {
    const tabs = await runtime.tabs();
    const heir = runtime.profile.sessions.fresh(name);
    const forked = heir.queue.run(op, 'session fork', () => forkSession(op, tabs, runtime.session, heir));
    await forked.catch(async (error) => {
      await runtime.profile.end(heir);
      throw error;
    });
    const copies = await tabs.list(op, heir);
    const lines = copies.map((tab) => `- ${tabText(tab)}${tab.id === heir.currentTab ? ' [current]' : ''}`);
    const head = `forked session ${quoted(name)} with ${counted(copies.length, 'tab')}: pass that as --session`;
    return { text: [head, ...lines].join('\n'), value: { name, tabs: copies } };
  },
});

const end = defineCommand({
  ...common,
  name: 'session end',
  summary: 'End a session: stop its calls, close its tabs and give back those it claimed',
  details: [
    'Its files and receipts stay. A session that is named keeps any tab that waits for the person or warns of unsaved',
    'work, and is still isolated if its agent comes back.',
  ].join(' '),
  examples: ['session end', 'session end invoices'],
  args: z.object({
    name: z.string().optional().describe('The session; default: this one'),
    force: z.boolean().optional().describe('Close those tabs too'),
  }),
  positionals: ['name'],
  safety: 'act',
  readOnly: false,
  runs: 'at once',
  async run({ op, runtime }, { name, force }) {
    const { profile } = runtime;
    const session = name === undefined ? runtime.session : profile.sessions.findLive(name);
    if (!session) throw new Refusal('not_found', `There is no session ${JSON.stringify(name)}.`, 'session list');
    session.cancelCalls(new Refusal('cancelled', 'The session was ended.'));
    const ending = { mayReturn: session !== runtime.session };
    if (name === undefined || force) await op.race(profile.end(session, ending));
    else {
      const kept = await op.race(profile.retire(session, ending));
      const next = 'add --force, which discards that';
      if (kept.length > 0) throw keptRefusal(kept, 'The session has given up its other tabs, and goes on.', next);
    }
    return { text: `ended session ${quoted(session.name)}` };
  },
});

const receipt = defineCommand({
  ...common,
  name: 'receipt',
  summary: 'Show how an earlier call ended, waiting for it if it still runs',
  details: 'The reply is that call’s own receipt. Nothing is run again.',
  examples: ['receipt', 'receipt order-1041'],
  args: z.object({ id: z.string().optional().describe('The request id; default: the latest changing call') }),
  positionals: ['id'],
  safety: 'read',
  readOnly: true,
  runs: 'at once',
  result: z.unknown(),
  async run({ op, runtime: { session } }, { id = session.once.latest }) {
    if (id === undefined) throw new Refusal('not_found', 'This session has made no changing call.');
    return { text: '', replay: await session.once.receiptOf(op, id) };
  },
});

function durationText(seconds: number): string {
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export default { commands: [list, rename, fork, end, receipt], tools: [] } satisfies CommandSet;
