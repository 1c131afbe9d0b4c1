// `tabyard agent`: from its flags to a receipt.
import type { AgentEvent, AgentOptions, AgentResult, Usage } from '../agent/index.ts';
import { errorMessage } from '../platform/errors.ts';
import type { Receipt } from '../protocol/receipt.ts';
import { Refusal } from '../protocol/refusal.ts';
import { readText } from './input.ts';
import { write } from './output.ts';
import { connectOptions, type SharedOptions } from './shared-flags.ts';
import { confirm, hasPerson } from './terminal.ts';

export async function runAgentCommand(args: Record<string, unknown>, options: SharedOptions): Promise<Receipt> {
  const { task, schema, ...flags } = args as Omit<AgentOptions, 'schema'> & { task: string; schema?: string };
  if (options.tab !== undefined || options.requestId !== undefined || options.once !== undefined) {
    throw new Refusal('invalid_arguments', 'A task is many calls, so it takes no --tab, --request-id or --once.');
  }
  const { runAgent } = await import('../agent/index.ts');
  const interrupt = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupt.abort());
  const isWatched = Boolean(process.stderr.isTTY);
  const result = await runAgent(task, {
    ...connectOptions(options),
    ...flags,
    schema: schema === undefined ? undefined : await schemaFrom(schema),
    timeout: options.timeout,
    budget: options.budget,
    signal: interrupt.signal,
    ask: hasPerson() ? confirm : undefined,
    onEvent: (event) => (isWatched || event.type === 'handoff') && write('stderr', eventLine(event)),
  });
  if (isWatched) write('stderr', summaryLine(result));
  return receiptOf(result, schema !== undefined);
}

async function schemaFrom(given: string): Promise<Record<string, unknown>> {
  const text = given.trimStart().startsWith('{') ? given : await readText(given);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Refusal('invalid_arguments', `--schema is not JSON (${errorMessage(error)}).`);
  }
}

const thousands = (tokens: number): string => `${(tokens / 1000).toFixed(1)}k`;

function eventLine({ step, usage, text }: AgentEvent): string {
  return `${String(step).padStart(3)} ${thousands(usage.totalTokens).padStart(7)}  ${text}\n`;
}

function usageText({ inputTokens, cachedInputTokens, outputTokens }: Usage): string {
  return `${thousands(inputTokens)} tokens in (${thousands(cachedInputTokens)} cached), ${thousands(outputTokens)} out`;
}

function summaryLine({ steps, usage, transcript }: AgentResult): string {
  return `${steps} step${steps === 1 ? '' : 's'}, ${usageText(usage)}; transcript: ${transcript ?? 'could not be written'}\n\n`;
}

function receiptOf({ session, transcript, ...value }: AgentResult, hasSchema: boolean): Receipt {
  const { done, answer } = value;
  const text = done && hasSchema ? JSON.stringify(answer) : String(answer);
  const receipt = { ok: done, requestId: '', session, text, value, events: [], files: transcript ? [transcript] : [] };
  if (done) return receipt;
  const report = text.replace(/^Not done: /, '');
  const [message = ''] = report.split('\n', 1);
  return { ...receipt, text: `refused (not_done): ${report}`, refusal: { code: 'not_done', message, sent: true } };
}
