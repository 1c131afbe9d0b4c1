import { z } from 'zod';
import {
  type Condition,
  ELEMENT_STATES,
  hasUrl,
  hasValue,
  holdsText,
  isInState,
  isTruthy,
  showsText,
  waitFor,
} from '../../engine/actions/wait.ts';
import { patternForRegex, patternForText } from '../../engine/search.ts';
import { millisecondsIn } from '../../parsers/argument-values.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { DEFAULT_TIMEOUT_MS } from '../../protocol/request.ts';
import { quoted, shortened } from '../../view/line.ts';
import { type CommandSet, defineCommand, defineTool } from '../define.ts';
import { act, looking } from './common.ts';

/** Kept back from the call's time, to report what the page shows instead. */
const REPORT_MS = 1000;

const waitArgs = z.object({
  target: z.string().optional().describe('An element; or a time, such as 500 (milliseconds) or 5s'),
  state: z.enum(ELEMENT_STATES).optional().describe('What the element must be (default: visible)'),
  value: z.string().optional().describe('Until the element has this value; true or false for a checkbox'),
  contains: z.array(z.string()).optional().describe('Until the element shows this text; may be repeated'),
  within: z.number().int().positive().optional().describe('Give up after this many milliseconds (default: 30000)'),
  text: z.string().min(1).optional().describe('Until the page shows this text'),
  gone: z.string().min(1).optional().describe('Until the page no longer shows this text'),
  url: z.string().min(1).optional().describe('Until the address contains this; * stands for anything; or /regex/'),
  fn: z.string().min(1).optional().describe('Until this JavaScript gives something true'),
});

const said = (text: string): string => quoted(shortened(text, 80));

function patternForUrl(written: string): RegExp {
  // A path can begin and end with a slash too.
  if (/^\/.*[\\^$|()[\]+].*\/[imsu]*$/.test(written)) return patternForRegex(written);
  return new RegExp(
    written
      .split(/\*+/)
      .map((part) => (part ? patternForText(part).source : ''))
      .join('.*'),
  );
}

function conditionsOf({
  target,
  state = 'visible',
  value,
  contains,
  text,
  gone,
  url,
  fn,
}: z.output<typeof waitArgs>): Condition[] {
  const conditions: Condition[] = [];
  const add = (description: string, holds: Condition['holds']): void => void conditions.push({ description, holds });
  if (url) add(`the address ${said(url)}`, (action) => hasUrl(action, patternForUrl(url)));
  if (gone) add(`${said(gone)} to go`, async (action) => !(await showsText(action, gone)));
  if (text) add(said(text), (action) => showsText(action, text));
  if (target) add(`${said(target)} to be ${state}`, (action) => isInState(action, target, state));
  if ((value !== undefined || contains) && !target)
    throw new Refusal('invalid_arguments', 'value and contains need a target.');
  if (target && value !== undefined) add('its value', (action) => hasValue(action, target, value));
  for (const part of contains ?? []) add(`${said(part)} in it`, (action) => holdsText(action, target ?? '', part));
  if (fn) add('the condition', (action) => isTruthy(action, fn));
  return conditions;
}

function assertFits(waitMs: number | undefined, roomMs: number): void {
  if (waitMs === undefined || waitMs <= roomMs) return;
  throw new Refusal(
    'invalid_arguments',
    `A wait of ${waitMs} ms does not fit in this call's time-out.`,
    'raise --timeout',
  );
}

const wait = defineCommand({
  ...looking,
  name: 'wait',
  topic: 'Look',
  summary: 'Wait for text, an element, an address or a condition, and get what changed',
  details: 'Actions wait for their own effects. This is for what takes longer than their two seconds.',
  examples: ['wait --text "Export ready"', 'wait --gone Loading', 'wait e7 --state enabled', 'wait --url "*/orders/*"'],
  args: waitArgs,
  positionals: ['target'],
  timeoutMs: DEFAULT_TIMEOUT_MS + 2 * REPORT_MS,
  needs: ({ fn }) => ({ classes: fn ? ['evaluate'] : [] }),
  async run(call, args) {
    const { op } = call;
    const pauseMs = millisecondsIn(args.target ?? '');
    const conditions = conditionsOf(pauseMs === undefined ? args : { ...args, target: undefined });
    if (pauseMs === undefined && conditions.length === 0) {
      throw new Refusal('invalid_arguments', 'wait needs something to wait for.', 'wait --text TEXT');
    }
    const limitMs = (): number => Math.max(op.remainingMs - REPORT_MS, op.remainingMs / 2);
    assertFits(pauseMs, limitMs());
    // A time-out that the caller has named may cut `within` short. The default one may not.
    if (call.timeout === undefined) assertFits(args.within, op.remainingMs);
    const waited = [
      ...(pauseMs === undefined ? [] : [`${pauseMs} ms`]),
      ...conditions.map(({ description }) => `for ${description}`),
    ];
    // Whether or not the awaited thing comes, the receipt tells what did.
    const style = {
      catchesUp: false,
      lingers: false,
      tellsOfNoChange: conditions.length === 0,
      observes: 'always',
    } as const;
    return act(
      call,
      async (action) => {
        const step = action.describe('wait', undefined, args);
        const { state } = action.tab;
        if (pauseMs) await state.within(op, pauseMs, () => state.isHeld);
        await waitFor(action, conditions, Math.min(limitMs(), args.within ?? Number.POSITIVE_INFINITY));
        return { input: { kind: 'other', text: `waited ${waited.join(', and ')}` }, step };
      },
      style,
    );
  },
});

const waitTool = defineTool({
  name: 'browser_wait_for',
  description: 'Wait for text to appear or go, or for some seconds.',
  args: z.object({
    text: z.string().optional(),
    textGone: z.string().optional(),
    time: z.number().nonnegative().optional(),
  }),
  readOnly: true,
  invocation: ({ text, textGone, time }) => ({
    command: 'wait',
    args: {
      text: text || undefined,
      gone: textGone || undefined,
      target: time === undefined ? undefined : String(Math.round(time * 1000)),
    },
  }),
});

export default { commands: [wait], tools: [waitTool] } satisfies CommandSet;
