import { z } from 'zod';
import { type HelpRequest, isFree } from '../oversight/decisions.ts';
import { watched } from '../oversight/popup-chain.ts';
import { raise } from '../oversight/raise.ts';
import type { Supervision } from '../oversight/supervision.ts';
import { MAX_NOTE_LENGTH } from '../protocol/dashboard.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { Outcome } from '../render/outcome.ts';
import { counted } from '../view/line.ts';
import { type Call, type CommandSet, defineCommand, defineTool } from './define.ts';

const LINK_MINUTES = 60;
const MAX_LINK_MINUTES = 7 * 24 * 60;
/** Many MCP clients give a call up after 60 seconds. */
const WAIT_LIMIT_MS = 45_000;
const REPLY_MARGIN_MS = 5000;

const common = { topic: 'The person', blockedByDialog: false, paths: {} };
/** A link lets its holder click and type, so making one takes the same power. */
const linking = { ...common, safety: 'act', readOnly: true } as const;

const dashboard = defineCommand({
  ...common,
  name: 'dashboard',
  summary: 'Print the address at which to watch the sessions, take over and answer approvals',
  details: 'The address holds a token that opens all of the profile’s sessions. It stays the same until --reset.',
  examples: ['dashboard', 'dashboard --port 8940', 'dashboard --reset'],
  args: z.object({
    port: z.number().int().min(1).max(65_535).optional().describe('Default: the last one, or any'),
    reset: z.boolean().optional().describe('Withdraw the address and all tab links given so far'),
  }),
  safety: 'manage',
  readOnly: false,
  runs: 'at once',
  result: z.object({ url: z.string() }),
  async run({ op, runtime }, options) {
    const url = await op.race(runtime.endpoint.dashboard.open(options));
    return { text: url, value: { url } };
  },
});

const show = defineCommand({
  ...linking,
  name: 'show',
  summary: 'Show the tab to a person: raise a headed browser on it, and print a link to it',
  details: 'The link raises a headed browser too, and opens the tab’s live view. It grants this tab and nothing else.',
  examples: ['show', 'show --tab t2 --link --minutes 10'],
  args: z.object({
    link: z.boolean().optional().describe('Only print the link'),
    minutes: z.number().positive().max(MAX_LINK_MINUTES).default(LINK_MINUTES).describe('How long the link holds'),
  }),
  awaitsPerson: true,
  result: z.object({ url: z.string(), expires: z.string(), raised: z.boolean() }),
  async run({ op, runtime }, { link: onlyLink, minutes }) {
    const owned = await runtime.owned();
    const { url, expires } = await op.race(runtime.endpoint.dashboard.linkTo(owned, minutes));
    const raised = !onlyLink && (await raise(op, await runtime.tabs(), owned));
    const text = `${raised ? 'raised the browser on' : 'live view of'} tab ${owned.tab.id}: ${url}`;
    return { text, value: { url, expires: new Date(expires).toISOString(), raised } };
  },
});

const message = z.string().trim().max(MAX_NOTE_LENGTH).optional();

const handoffResult = z.object({ state: z.enum(['waiting', 'done', 'left', 'none']), url: z.string().optional() });

const handoff = defineCommand({
  ...linking,
  name: 'handoff',
  summary: 'Ask a person for help in the tab, or wait until they are done',
  details: [
    'With a message it returns at once, with a link to pass on. Without one it waits up to 40 seconds for Done, or for',
    'the end of a pause or a take-over, or for an approval, and shows what changed. value.state is waiting, done, left or none.',
  ].join(' '),
  examples: ['handoff "Please sign in"', 'handoff', 'handoff --timeout 600000'],
  args: z.object({ message: message.describe('What the person should do') }),
  positionals: ['message'],
  timeoutMs: WAIT_LIMIT_MS,
  awaitsPerson: true,
  result: handoffResult,
  async run(call, args) {
    const { runtime, op } = call;
    const { supervision } = runtime;
    if (!args.message) return waitForPerson(call, supervision);
    const owned = await runtime.owned();
    // Models often wait by repeating their call.
    const { key, id } = watched(owned);
    const { requests } = supervision.state;
    if (requests.some((last) => last.key === key && last.message === args.message))
      return waitForPerson(call, supervision);
    const link = await op.race(runtime.endpoint.dashboard.linkTo(owned, LINK_MINUTES));
    supervision.apply({ type: 'ask for help', request: { key, id, message: args.message, link } });
    const earlier = requests.length > 0 ? `, beside ${counted(requests.length, 'open request')}` : '';
    const text = `asked for help in tab ${id}${earlier}. Give the person this link: ${link.url}`;
    return {
      text: `${text}\nnext: handoff, with no message, to wait for Done`,
      value: { state: 'waiting' as const, url: link.url },
    };
  },
});

async function waitForPerson(call: Call, supervision: Supervision): Promise<Outcome<z.output<typeof handoffResult>>> {
  const { op } = call;
  const before = supervision.state;
  // A question that nobody answers must not hold up the wait for anything else.
  const awaitsApproval = isFree(before) && !before.ending && before.asked.length > 0;
  if (isFree(before) && !before.ending && !awaitsApproval) {
    return { text: 'no request for help is open, and no person holds the session', value: { state: 'none' } };
  }
  const isOver = (): boolean =>
    isFree(supervision.state) && (!awaitsApproval || supervision.state.asked.length < before.asked.length);
  const waitMs = op.remainingMs - Math.min(REPLY_MARGIN_MS, op.remainingMs / 2);
  call.progress('waiting for the person');
  await supervision.within(op, waitMs, () => isOver() || supervision.state.news.length > 0);
  const { ending, requests } = supervision.state;
  if (ending?.how === 'tab closed' || isOver()) supervision.apply({ type: 'go on' });
  if (ending?.how === 'tab closed') {
    throw new Refusal('tab_gone', `Tab ${ending.id} closed before the person was done.`, 'tabs');
  }
  if (isOver() && ending?.how === 'left')
    return { text: 'the tab is yours again, but what they began may be unfinished', value: { state: 'left' } };
  if (isOver()) return { text: 'done: go on', value: { state: 'done' } };
  const request = requests.at(-1);
  const url = request && (await liveLink(call, request));
  const text = `still waiting for the person${awaitsApproval ? '’s approval' : ''}${url ? `, whose link is ${url}` : ''}`;
  return { text: `${text}\nnext: handoff, with no message, to wait on`, value: { state: 'waiting', url } };
}

async function liveLink({ op, runtime }: Call, request: HelpRequest): Promise<string> {
  if (request.link.expires > Date.now()) return request.link.url;
  const link = await op.race(runtime.endpoint.dashboard.linkTo(await runtime.owned(request.id), LINK_MINUTES));
  const isOpen = runtime.supervision.state.requests.includes(request);
  if (isOpen) runtime.supervision.apply({ type: 'ask for help', request: { ...request, link } });
  return link.url;
}

const handoffTool = defineTool({
  name: 'browser_handoff',
  description: 'Ask the user to act in this tab (login, code). Returns a link for them; omit message to wait.',
  args: z.object({ message }),
  readOnly: false,
  invocation: (args) => ({ command: 'handoff', args }),
});

export default { commands: [dashboard, show, handoff], tools: [handoffTool] } satisfies CommandSet;
