// What the commands for debugging and state share.
import { z } from 'zod';
import { Environment } from '../../engine/inspect/environment.ts';
import type { Outcome } from '../../protocol/receipt.ts';
import { estimateTokens } from '../../text/tokens.ts';
import { roomIn } from '../../view/budget.ts';
import { counted, fitted } from '../../view/line.ts';
import type { Call } from '../define.ts';
import { savedAs } from '../page/common.ts';

/** As much of a call as there is before its command runs. */
export type Surroundings = Pick<Call, 'op' | 'runtime'>;

export { HIDDEN } from '../../text/credentials.ts';
export const reveal = z.boolean().optional().describe('Show cookies, tokens and passwords');

export function environmentOf({ runtime: { session } }: Surroundings): Environment {
  const environment = Environment.of(session);
  if (!endsWithSession.has(environment)) session.onEnd.add(() => Environment.forget(session));
  endsWithSession.add(environment);
  return environment;
}

const endsWithSession = new WeakSet<Environment>();

interface ListingOptions {
  file?: string;
  /** Says which entries the log does not have. With one, no answer is "none". */
  gap?: string;
  isPrivate?: boolean;
}

/** A log as an outcome: all of it in a file, or its latest lines within the budget. */
export async function listing(
  call: Call,
  lines: string[],
  value: unknown,
  empty: string,
  { file, gap, isPrivate }: ListingOptions = {},
): Promise<Outcome> {
  const head = gap ? [`… ${gap}`] : [];
  if (file) {
    const saved = await savedAs(call, file, [...head, ...lines].map((line) => `${line}\n`).join(''), { isPrivate });
    return { ...saved, text: [...head, saved.text].join('\n'), value };
  }
  const shown = lines.map((line) => fitted(call.mask(line), Math.max(20, call.budget / 4)));
  let room = roomIn(call.budget) - 20 - estimateTokens(head.join(''));
  const cut = shown.findLastIndex((line) => {
    room -= estimateTokens(`${line}\n`);
    return room < 0;
  });
  const note = cut < 0 ? [] : [`… ${counted(cut + 1, 'earlier line')}: raise the budget, or write them to a file`];
  return { text: [...head, ...note, ...shown.slice(cut + 1)].join('\n') || empty, value };
}
