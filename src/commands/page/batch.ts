import { z } from 'zod';
import { untoldChanges } from '../../engine/changes.ts';
import { withholdingChanges } from '../../engine/untold.ts';
import type { Reply } from '../../protocol/receipt.ts';
import { Refusal, type RefusalDetails } from '../../protocol/refusal.ts';
import type { Part } from '../../render/outcome.ts';
import { changesViews } from '../../render/page.ts';
import { estimateTokens } from '../../text/tokens.ts';
import { roomIn } from '../../view/budget.ts';
import { type Call, type CommandSet, defineCommand, type Invocation, toolFor } from '../define.ts';

const MOST_COMMANDS = 100;
/** The tokens that a step leaves for each later one, and the share of the budget that it leaves for the last. */
const LEAST_STEP_TOKENS = 30;
const LAST_SHARE = 0.3;
/** The commands that are run for what they bring into view, and so tell their changes wherever they stand. */
const SHOWING = new Set(['scroll', 'scrollintoview', 'hover', 'run']);
const LOOKS = new Set(['find', 'read', 'extract', 'snapshot']);
const BATCH_LIMIT_MS = 120_000;

/** All lines are read before any runs, so that a slip in the last does not leave the work half done. */
function invocationsOf(call: Call, lines: string[]): Invocation[] {
  const commands = lines.filter((line) => !/^\s*(#|$)/.test(line));
  if (commands.length === 0) throw new Refusal('invalid_arguments', 'The batch holds no command.');
  return commands.map((line, index) => {
    try {
      return call.parseLine(line);
    } catch (error) {
      const { code, message, next } = Refusal.from(error);
      throw new Refusal(code, `Command ${index + 1}: ${message} None was run.`, next);
    }
  });
}

/** The changes that are still untold, since the last step was a look or was refused. */
async function closingChanges(call: Call, endsInLook: boolean): Promise<Part[]> {
  if (![...call.runtime.session.tabs.values()].some(({ tab }) => tab.lastSnapshot.untold)) return [];
  try {
    const tab = await call.tab();
    const { lastSnapshot, dialog } = tab;
    // Whoever opens a page and then looks for a part of it has not asked for the rest.
    if (endsInLook && !lastSnapshot.untold?.before) lastSnapshot.untold = undefined;
    const changes = dialog ? undefined : await untoldChanges(call.op, tab, call.budget);
    return changes ? changesViews(tab, changes) : [];
  } catch (error) {
    // The steps are done, and their reply must not be lost to a page that cannot be read.
    if (error instanceof Refusal) return [];
    throw error;
  }
}

/** Matches the record at the end of an action's first line. */
const RECORD = /^([^\n]*\[ref=e\d+\])( in "(?:[^"\\\n]|\\.)*")(?=\n|$)/;

/** A step's reply without the record that the step before has named. */
function withoutSameRecord({ text, settled }: Reply, before: Reply | undefined): string {
  const isSame = settled !== undefined && before && RECORD.exec(text)?.[2] === RECORD.exec(before.text)?.[2];
  return isSame ? text.replace(RECORD, '$1') : text;
}

/** The steps' lines within `tokens`. Where they are too many, the first ones that only say what was done give way. */
function fittedSteps(lines: string[], plainSteps: number, tokens: number): string {
  let excess = estimateTokens(lines.join('\n')) - tokens;
  let dropped = 0;
  while (excess > 0 && dropped < plainSteps)
    excess -= estimateTokens(lines[dropped++] ?? '') - (dropped === 1 ? 10 : 0);
  const last = Number.parseInt(lines[dropped - 1] ?? '', 10);
  return (dropped > 1 ? [`… steps 1 to ${last} are done`, ...lines.slice(dropped)] : lines).join('\n');
}

const batch = defineCommand({
  name: 'batch',
  topic: 'Script',
  summary: 'Run several command lines in one call, up to the first refusal',
  details:
    'Each action says what it did, and the page’s changes are told once, as their sum. To see a page on the way, add a snapshot or a read. Elements that an earlier step brings up have no ref yet: name them by role and name, or by text. A line that begins with # is a comment.',
  examples: [`batch 'fill e5 lost' 'press Enter' 'click text=SO-1041'`, 'batch --file steps.txt'],
  args: z.object({
    commands: z.array(z.string()).min(1).max(MOST_COMMANDS).describe('Such as: click e12, fill e5 "Ada"'),
  }),
  positionals: ['commands'],
  input: 'commands',
  // Each step is checked under its own class.
  safety: 'read',
  readOnly: false,
  blockedByDialog: false,
  paths: {},
  timeoutMs: BATCH_LIMIT_MS,
  result: z.array(z.object({ ok: z.boolean(), value: z.unknown().optional(), partial: z.literal(true).optional() })),
  async run(call, { commands }) {
    const invocations = invocationsOf(call, commands);
    const replies: Reply[] = [];
    const lines: string[] = [];
    /** How many of the first lines only say what was done. */
    let plainSteps = 0;
    let refusal: RefusalDetails | undefined;
    for (const [index, invocation] of invocations.entries()) {
      const later = invocations.length - 1 - index;
      const kept = later > 0 ? Math.max(later * LEAST_STEP_TOKENS, call.budget * LAST_SHARE) : 0;
      const left = Number.isFinite(call.budget)
        ? call.budget - kept - estimateTokens(lines.slice(later > 0 ? 0 : plainSteps).join('\n'))
        : call.budget;
      const step = (): Promise<Reply> => call.invoke(invocation, Math.max(LEAST_STEP_TOKENS * 4, left));
      call.progress(`${index + 1} of ${invocations.length}: ${invocation.command}`);
      const reply = await (later > 0 && !SHOWING.has(invocation.command) ? withholdingChanges(call.op, step) : step());
      replies.push(reply);
      if (reply.text) lines.push(`${index + 1}. ${withoutSameRecord(reply, replies.at(-2))}`);
      const isPlain = later > 0 && reply.settled !== undefined && !reply.refusal && !reply.text.includes('\n');
      if (isPlain && plainSteps === lines.length - 1) plainSteps++;
      if (!reply.refusal) continue;
      // An approval would run the whole batch again, the steps that are done too.
      const { code, message, next } = reply.refusal;
      const cause = `Command ${index + 1} (${invocation.command}): ${message}`;
      refusal = index === 0 ? { ...reply.refusal, message: cause } : { code, message: cause, next };
      const rest = invocations.slice(index + 1).map(({ command }, offset) => `${index + 2 + offset}. ${command}`);
      if (rest.length > 0) lines.push(`… not started: ${rest.join(', ')}`);
      break;
    }
    const endsInLook = !refusal && LOOKS.has(invocations.at(-1)?.command ?? '');
    const checked = replies.flatMap(({ verified }) => verified ?? []);
    return {
      text: [fittedSteps(lines, plainSteps, roomIn(call.budget)), ...(await closingChanges(call, endsInLook))],
      value: replies.map(({ value, partial, refusal }) => ({ ok: !refusal, value, partial })),
      partial: replies.some(({ partial }) => partial) || undefined,
      files: replies.flatMap(({ files }) => files ?? []),
      settled: replies.findLast(({ settled }) => settled !== undefined)?.settled,
      verified: checked.length > 0 && !refusal ? checked.every(Boolean) : undefined,
      refusal,
    };
  },
});

export default { commands: [batch], tools: [toolFor(batch, 'browser_batch')] } satisfies CommandSet;
