import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { sessionOfHost } from '../protocol/identity.ts';
import { Refusal } from '../protocol/refusal.ts';

/** Some agents' shells are terminals too, and nobody answers there. */
const ANSWER_LIMIT_MS = 60_000;

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Where the caller is known to be an agent, its terminal is not the person's. */
export function hasPerson(): boolean {
  return hasTerminal() && !sessionOfHost(process.env);
}

interface Prompting {
  hidden?: boolean;
  signal?: AbortSignal;
}

/** What the person types. Undefined if they interrupt, or do not answer. */
async function prompt(question: string, { hidden = false, signal }: Prompting = {}): Promise<string | undefined> {
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const reader = createInterface({ input: process.stdin, output, terminal: true });
  const closed = new Promise<undefined>((resolve) => reader.once('close', () => resolve(undefined)));
  if (hidden) process.stderr.write(question);
  // A plain timer, since Node 20 can collect a time-out signal that only a combined signal refers to.
  const timer = setTimeout(() => reader.close(), ANSWER_LIMIT_MS);
  const asked = reader.question(question, { signal }).catch(() => undefined);
  const answer = await Promise.race([asked, closed]);
  clearTimeout(timer);
  reader.close();
  if (hidden || answer === undefined) process.stderr.write('\n');
  return answer;
}

export async function confirm(question: string, signal?: AbortSignal): Promise<boolean> {
  return /^y(es)?$/i.test((await prompt(`${question} [y/N] `, { signal }))?.trim() ?? '');
}

export async function promptSecret(): Promise<string> {
  const value = await prompt('Value (not shown): ', { hidden: true });
  if (value === undefined) throw new Refusal('cancelled', 'No value was given, and nothing was stored.');
  return value;
}
