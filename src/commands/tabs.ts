import { z } from 'zod';
import { addressFrom } from '../parsers/address.ts';
import { Refusal } from '../protocol/refusal.ts';
import { view } from '../render/outcome.ts';
import { assertClosable } from '../sessions/kept-tabs.ts';
import type { Session } from '../sessions/session.ts';
import type { ListedTab } from '../sessions/tabs.ts';
import { tabText } from '../view/events.ts';
import { counted } from '../view/line.ts';
import { type Call, type CommandSet, defineCommand, defineTool, type Invocation } from './define.ts';
import { listedTabSchema, tabSchema } from './receipt-schema.ts';

const common = { topic: 'Tabs', blockedByDialog: false, paths: {} };
const tabId = z.string().describe('A tab’s id, or its position in the list from 0');

const list = defineCommand({
  ...common,
  name: 'tabs',
  summary: 'List this session’s tabs',
  examples: ['tabs', 'tabs --all'],
  args: z.object({ all: z.boolean().optional().describe('Also list the tabs that nobody owns, which can be claimed') }),
  safety: 'read',
  readOnly: true,
  result: z.array(listedTabSchema),
  async run({ op, runtime }, { all }) {
    const tabs = await runtime.tabs();
    const own = await tabs.list(op, runtime.session);
    const unowned = all ? await tabs.listUnowned(op, runtime.session) : [];
    const list = view({ own, unowned }, (masked) => {
      const lines = [
        ...masked.own.map((tab, index) => `- ${index}: ${tabText(tab)}${marksOf(runtime.session, tab)}`),
        ...masked.unowned.map((tab) => `- ${tabText(tab)} [unowned]`),
      ];
      return lines.join('\n') || 'no tabs: open URL';
    });
    return { text: list, value: [...own, ...unowned] };
  },
});

const open = defineCommand({
  ...common,
  name: 'tab new',
  summary: 'Open a tab and make it the current one',
  examples: ['tab new', 'tab new https://example.com', 'tab new https://example.com --context buyer'],
  args: z.object({
    url: z.string().optional().describe('The address to open in it'),
    context: z
      .string()
      .min(1)
      .max(100)
      .optional()
      .describe('Throw-away cookies, shared by this session’s tabs that name the same context'),
  }),
  positionals: ['url'],
  opens: ({ url }) => (url === undefined ? undefined : addressFrom(url)),
  safety: 'act',
  readOnly: false,
  result: tabSchema,
  async run(call, { url, context }) {
    const { runtime } = call;
    const { tab } = await (await runtime.tabs()).open(call.op, runtime.session, context);
    runtime.turnTo(tab.id);
    if (url === undefined) return { text: `opened tab ${tabText(tab.info)}`, value: tab.info };
    return { ...(await call.invoke({ command: 'open', args: { url } })), value: tab.info };
  },
});

const select = defineCommand({
  ...common,
  name: 'tab select',
  summary: 'Make a tab the current one, and look at it',
  examples: ['tab select t2'],
  args: z.object({ id: tabId }),
  positionals: ['id'],
  safety: 'read',
  readOnly: true,
  result: tabSchema,
  async run(call, { id }) {
    const { session, tab } = await ownedBy(call, id);
    session.select(tab.id);
    return lookAt(call, tab.id, 'selected');
  },
});

const close = defineCommand({
  ...common,
  name: 'tab close',
  summary: 'Close a tab',
  details: 'If it was the current one, the session’s newest tab becomes current.',
  examples: ['tab close', 'tab close t2', 'tab close --all'],
  args: z.object({
    id: tabId.optional(),
    all: z.boolean().optional().describe('Close all of this session’s own tabs, and give back those it claimed'),
    force: z.boolean().optional().describe('Also if it waits for the person, or is claimed and warns of unsaved work'),
  }),
  positionals: ['id'],
  safety: 'act',
  readOnly: false,
  async run(call, { id, all, force }) {
    const { op, runtime } = call;
    if (all) {
      if (id !== undefined) throw new Refusal('invalid_arguments', 'Name a tab or pass --all, not both.');
      const own = [...runtime.session.tabs.values()].filter(({ claimed }) => !claimed);
      if (!force) for (const owned of own) await assertClosable(op, owned);
      await runtime.profile.runningFor(runtime.session)?.clear(op, runtime.session);
      return { text: `closed ${counted(own.length, 'tab')}` };
    }
    const owned = await ownedBy(call, id);
    if (!force) await assertClosable(op, owned);
    await (await runtime.tabs()).pages.close(op, owned);
    return { text: `closed tab ${tabText(owned.tab.info)}${moveOn(owned.session, owned.tab.id)}` };
  },
});

const claim = defineCommand({
  ...common,
  name: 'tab claim',
  summary: 'Borrow a tab that nobody owns, and look at it',
  details: 'It is given back by tab release, after ten idle minutes, or when the session ends.',
  examples: ['tab claim u3fa2c1'],
  args: z.object({ id: z.string().describe('Its id in tabs --all') }),
  positionals: ['id'],
  safety: 'claim',
  readOnly: false,
  result: tabSchema,
  async run(call, { id }) {
    await (await call.runtime.tabs()).claim(call.op, call.runtime.session, id);
    return lookAt(call, id, 'claimed');
  },
});

const release = defineCommand({
  ...common,
  name: 'tab release',
  summary: 'Leave a tab open and owned by nobody',
  details: 'This gives back a claimed tab, or hands one of the session’s own to a person or another session.',
  examples: ['tab release', 'tab release u3fa2c1'],
  args: z.object({ id: tabId.optional() }),
  positionals: ['id'],
  safety: 'act',
  readOnly: false,
  result: z.object({ id: z.string() }),
  async run(call, { id }) {
    const owned = await ownedBy(call, id);
    const listedAs = await (await call.runtime.tabs()).release(call.op, owned);
    const text = `released tab ${owned.tab.id}, which anyone may claim as ${listedAs}`;
    return { text: text + moveOn(owned.session, owned.tab.id), value: { id: listedAs } };
  },
});

function ownedBy({ runtime }: Call, idOrPosition: string | undefined) {
  if (idOrPosition === undefined || !/^\d+$/.test(idOrPosition)) return runtime.owned(idOrPosition);
  const ids = [...runtime.session.tabs.keys()];
  const id = ids[Number(idOrPosition)];
  if (id !== undefined) return runtime.owned(id);
  throw new Refusal(
    'not_found',
    `There is no tab at position ${idOrPosition}: this session has ${ids.length}.`,
    'tabs',
  );
}

/** A tab that cannot be read has still been switched to, and the reply says both. */
async function lookAt(call: Call, id: string, done: string) {
  call.runtime.turnTo(id);
  const { tab } = await call.runtime.owned(id);
  const { text, refusal } = await call.invoke({ command: 'snapshot', args: {} }, call.budget - 10);
  if (refusal?.code === 'cancelled') return { text: '', refusal };
  const look = refusal
    ? `${tabText(tab.info)} cannot be read now (${refusal.code}): ${refusal.next ?? refusal.message}`
    : text;
  return { text: `${done} tab ${id}\n${look}`, value: tab.info };
}

/** After the agent has itself given up a tab. */
function moveOn(session: Session, leftId: string): string {
  if (session.currentTab !== leftId) return '';
  const next = [...session.tabs.values()].at(-1)?.tab;
  session.select(next?.id);
  return next ? `\nthe current tab is now ${tabText(next.info)}` : '';
}

function marksOf(session: Session, { id }: ListedTab): string {
  const owned = session.tabs.get(id);
  const marks = { current: id === session.currentTab, claimed: owned?.claimed, dialog: owned?.tab.dialog };
  return Object.entries(marks)
    .map(([mark, holds]) => (holds ? ` [${mark}]` : ''))
    .join('');
}

const tabsTool = defineTool({
  name: 'browser_tabs',
  description: 'List, open, close or select this session’s tabs; claim or release one that nobody owns.',
  args: z.object({
    action: z.enum(['list', 'new', 'close', 'select', 'claim', 'release']),
    index: z.number().int().nonnegative().optional().describe('Position in the list. Default: the current tab'),
    id: z.string().optional().describe('Tab id, in place of index'),
    url: z.string().optional().describe('For new'),
    isolatedContext: z.string().optional().describe('For new: a name for separate, throw-away cookies'),
    all: z.boolean().optional().describe('For list: include unowned tabs'),
  }),
  readOnly: false,
  invocation({ action, index, id = index?.toString(), url, isolatedContext, all }): Invocation {
    if (action === 'list') return { command: 'tabs', args: { all } };
    if (action !== 'new') return { command: `tab ${action}`, args: { id } };
    const context = isolatedContext && isolatedContext !== 'default' ? isolatedContext : undefined;
    return { command: 'tab new', args: { url, context } };
  },
});

const closeTool = defineTool({
  name: 'browser_close',
  description: 'Close this session’s tabs. The browser and its logins stay.',
  args: z.object({}),
  readOnly: false,
  invocation: () => ({ command: 'tab close', args: { all: true } }),
});

export default {
  commands: [list, open, select, close, claim, release],
  tools: [tabsTool, closeTool],
} satisfies CommandSet;
