import { z } from 'zod';
import { parseCommandLine, splitWords } from '../../parsers/command-line.ts';
import type { CommandGrammar } from '../../protocol/catalogue.ts';
import type { Outcome } from '../../protocol/receipt.ts';
import { Refusal, type RefusalDetails } from '../../protocol/refusal.ts';
import type { Step } from '../../protocol/step.ts';
import { estimateTokens } from '../../text/tokens.ts';
import { commandEntry } from '../catalogue.ts';
import { type CommandSet, defineCommand, type Invocation, toolFor } from '../define.ts';

const MOST_COMMANDS = 100;
/** Of the budget, what the steps before the last share between them. The last one shows where the page ends up. */
const EARLIER_SHARE = 0.5;
const LEAST_STEP_TOKENS = 120;
const BATCH_LIMIT_MS = 120_000;

let grammar: CommandGrammar[] | undefined;

/** All lines are read before any runs, so that a slip in the last does not leave the work half done. */
async function invocationsOf(lines: string[]): Promise<Invocation[]> {
  // The registry holds this command, and so cannot be imported before it is declared.
  grammar ??= (await import('../registry.ts')).commands.map(commandEntry);
  return lines.map((line, index) => {
    try {
      const { command, args } = parseCommandLine(splitWords(line.replace(/^\s*tabyard\s/, '')), grammar ?? []);
      return { command, args };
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
  details: 'Elements that an earlier step brings up have no ref yet: name them by role and name, or by text.',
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
  async run(call, { commands }) {
    const invocations = await invocationsOf(commands);
    const share = Math.max(LEAST_STEP_TOKENS, (call.budget * EARLIER_SHARE) / (invocations.length - 1 || 1));
    const outcomes: (Outcome & { steps?: Step[] })[] = [];
    const lines: string[] = [];
    let refusal: RefusalDetails | undefined;
    for (const [index, invocation] of invocations.entries()) {
      const left = Math.max(LEAST_STEP_TOKENS, call.budget - estimateTokens(lines.join('\n')));
      call.progress(`${index + 1} of ${invocations.length}: ${invocation.command}`);
      const outcome: Outcome = await call
        .invoke(invocation, index === invocations.length - 1 ? left : share)
        .catch((error) => {
          if (!(error instanceof Refusal)) throw error;
          return { text: '', refusal: error.details() };
        });
      outcomes.push(outcome);
      if (outcome.text) lines.push(`${index + 1}. ${outcome.text}`);
      if (!outcome.refusal) continue;
      // An approval would run the whole batch again, the steps that are done too.
      const { code, message, next } = outcome.refusal;
      const cause = `Command ${index + 1} (${invocation.command}): ${message}`;
      refusal = index === 0 ? { ...outcome.refusal, message: cause } : { code, message: cause, next };
      const rest = invocations.slice(index + 1).map(({ command }, offset) => `${index + 2 + offset}. ${command}`);
      if (rest.length > 0) lines.push(`… not started: ${rest.join(', ')}`);
      break;
    }
    return {
      text: lines.join('\n'),
      value: outcomes.map(({ value, partial, refusal }) => ({ ok: !refusal, value, partial })),
      partial: outcomes.some(({ partial }) => partial) || undefined,
      files: outcomes.flatMap(({ files }) => files ?? []),
      steps: outcomes.flatMap(({ steps }) => steps ?? []),
      refusal,
    };
  },
});

export default { commands: [batch], tools: [toolFor(batch, 'browser_batch')] } satisfies CommandSet;
