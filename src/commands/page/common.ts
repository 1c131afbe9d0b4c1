// What the commands that work on one tab share.
import { z } from 'zod';
import type { ActionStyle, Work } from '../../engine/perform.ts';
import type { Point } from '../../protocol/page-tree.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { actionOutcome } from '../../render/action.ts';
import type { Outcome } from '../../render/outcome.ts';
import type { Call } from '../define.ts';

export const acting = { safety: 'act', readOnly: false, blockedByDialog: true, paths: {} } as const;
export const looking = { safety: 'read', readOnly: true, blockedByDialog: true, paths: {} } as const;

export const target = z.string();
export const position = z.string().regex(/^-?[\d.]+, ?-?[\d.]+$/, 'expected X,Y');
export const output = z.string().optional().describe('Write it to this file');
/** For a command that always writes a file. */
export const outputOrNew = z.string().optional().describe('The file (default: a new one in the session’s folder)');

export function pointOf(written: string | undefined): Point | undefined {
  const [x, y] = written?.split(',').map(Number) ?? [];
  return x === undefined || y === undefined ? undefined : { x, y };
}

/** Performs an action on the call's tab. */
export async function act(call: Call, work: Work, style: ActionStyle = {}): Promise<Outcome> {
  const tab = await call.tab();
  return actionOutcome(tab, await call.perform(tab, style, work));
}

/** The one of these arguments that was given. */
export function oneOf<T extends Record<string, unknown>>(command: string, choices: T): keyof T {
  const [given, ...more] = Object.keys(choices).filter((name) => choices[name] !== undefined);
  if (given !== undefined && more.length === 0) return given;
  throw new Refusal('invalid_arguments', `${command} takes exactly one of ${Object.keys(choices).join(', ')}.`);
}
