import { z } from 'zod';
import { webOriginOf } from '../../parsers/origin-pattern.ts';
import { PERMISSION_NAMES } from '../../protocol/hooks.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { isForSession, storedAnswers } from '../../sessions/permissions.ts';
import { type CommandSet, defineCommand, defineTool } from '../define.ts';
import { act } from '../page/common.ts';

const common = { topic: 'Sessions', blockedByDialog: false, paths: {} };
const DONE = { allow: 'allowed', deny: 'denied', ask: 'forgot the answer on' };
const answers = z.enum(['allow', 'deny', 'ask']);
const permissionNames = z.array(z.enum(PERMISSION_NAMES)).optional();

const answer = defineCommand({
  ...common,
  name: 'permission',
  summary: 'Answer a site’s request for a permission, now or ahead',
  details:
    'A yes to the camera, the microphone or the location ends with this session. The profile remembers any other answer for the site, until `ask` forgets it. An isolated session’s ends with it.',
  examples: ['permission allow', 'permission deny notifications --origin https://example.com', 'permission ask camera'],
  args: z.object({
    answer: answers,
    names: permissionNames.describe('Default: what the tab is asking for'),
    origin: z.string().optional().describe('The site; default: the tab’s'),
  }),
  positionals: ['answer', 'names'],
  safety: 'act',
  readOnly: false,
  result: z.object({ origin: z.string(), names: z.array(z.enum(PERMISSION_NAMES)), answer: answers }),
  async run(call, { answer, names: named = [], origin: site }) {
    const { op, runtime } = call;
    const tabs = await runtime.tabs();
    const { session } = runtime;
    const needsTab = site === undefined || named.length === 0 || session.tabs.has(session.currentTab ?? '');
    const owned = needsTab ? await runtime.owned() : undefined;
    const tabOrigin = owned && webOriginOf(owned.tab.info.url);
    const origin = site === undefined ? tabOrigin : webOriginOf(site);
    if (!origin) {
      const cause = site === undefined ? 'This tab is on no site.' : `${JSON.stringify(site)} is no web address.`;
      throw new Refusal('invalid_arguments', cause, 'name a site, as in --origin https://example.com');
    }
    const asked = owned && origin === tabOrigin ? tabs.permissions.askedBy(owned) : [];
    const names = named.length > 0 ? [...new Set(named)] : asked;
    if (names.length === 0) {
      const next = `permission ${answer} ${PERMISSION_NAMES.join(' | ')}`;
      throw new Refusal('not_found', `${origin} is asking for nothing in this tab.`, next);
    }
    const contextId = await tabs.contextOf(op, session, owned);
    const give = () => tabs.permissions.answer(op, session, { origin, contextId }, names, answer);
    const fleeting = names.filter((name) => isForSession(name, answer));
    const until = fleeting.length > 0 ? ` (${fleeting.join(' and ')} until this session ends)` : '';
    const text = `${DONE[answer]} ${names.join(' and ')} for ${origin}${until}`;
    const value = { origin, names, answer };
    if (asked.length === 0 || owned?.tab.dialog) return give().then(() => ({ text, value }));
    // The page has been waiting for this, so the receipt tells what it does next.
    const performed = await act(call, async (action) => {
      await action.send(give);
      return { input: { kind: 'other', text } };
    });
    return { ...performed, value };
  },
});

const list = defineCommand({
  ...common,
  name: 'permission list',
  summary: 'List the answers that the profile remembers, and those that end with a session',
  examples: ['permission list'],
  args: z.object({}),
  safety: 'read',
  readOnly: true,
  runs: 'standalone',
  result: z.record(z.string(), z.partialRecord(z.enum(PERMISSION_NAMES), z.enum(['allow', 'deny']))),
  async run({ runtime: { profile } }) {
    const value = storedAnswers(profile.paths);
    const lines = Object.entries(value).map(([origin, site]) => {
      const given = Object.entries(site).map(([name, answer]) => `${answer} ${name}`);
      return `- ${origin}: ${given.join(', ')}`;
    });
    for (const { origin, name, session } of profile.allRunning.flatMap(({ permissions }) => permissions.grants))
      lines.push(`- ${origin}: allow ${name}, until session ${session.name} ends`);
    return { text: lines.join('\n') || 'no answers are remembered', value };
  },
});

const tool = defineTool({
  name: 'browser_permission',
  description: 'Answer the site’s permission request.',
  args: z.object({ answer: answers, names: permissionNames.describe('To answer ahead') }),
  readOnly: false,
  invocation: (args) => ({ command: 'permission', args }),
});

export default { commands: [answer, list], tools: [tool] } satisfies CommandSet;
