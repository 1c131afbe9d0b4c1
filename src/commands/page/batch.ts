import { z } from 'zod';
import type { Reply } from '../../protocol/receipt.ts';
import { Refusal, type RefusalDetails } from '../../protocol/refusal.ts';
import { estimateTokens } from '../../text/tokens.ts';
import { type Call, type CommandSet, defineCommand, type Invocation, toolFor } from '../define.ts';

const MOST_COMMANDS = 100;
/** Of the budget, what the steps before the last share between them. The last one shows where the page ends up. */
const EARLIER_SHARE = 0.5;
const LEAST_STEP_TOKENS = 120;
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

const batch = defineCommand({
  name: 'batch',
  topic: 'Script',
  summary: 'Run several command lines in one call, up to the first refusal',
  details:
    'Elements that an earlier step brings up have no ref yet: name them by role and name, or by text. A line that begins with # is a comment.',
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
    const share = Math.max(LEAST_STEP_TOKENS, (call.budget * EARLIER_SHARE) / (invocations.length - 1 || 1));
    const replies: Reply[] = [];
    const lines: string[] = [];
    let refusal: RefusalDetails | undefined;
    for (const [index, invocation] of invocations.entries()) {
      const left = Math.max(LEAST_STEP_TOKENS, call.budget - estimateTokens(lines.join('\n')));
      call.progress(`${index + 1} of ${invocations.length}: ${invocation.command}`);
      const reply = await call.invoke(invocation, index === invocations.length - 1 ? left : share);
      replies.push(reply);
      if (reply.text) lines.push(`${index + 1}. ${reply.text}`);
      if (!reply.refusal) continue;
      // An approval would run the whole batch again, the steps that are done too.
      const { code, message, next } = reply.refusal;
      const cause = `Command ${index + 1} (${invocation.command}): ${message}`;
      refusal = index === 0 ? { ...reply.refusal, message: cause } : { code, message: cause, next };
      const rest = invocations.slice(index + 1).map(({ command }, offset) => `${index + 2 + offset}. ${command}`);
      if (rest.length > 0) lines.push(`… not started: ${rest.join(', ')}`);
      break;
    }
    const checked = replies.flatMap(({ verified }) => verified ?? []);
    return {
      text: lines.join('\n'),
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
