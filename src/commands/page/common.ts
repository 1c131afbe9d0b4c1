// What the commands that work on one tab share.
import fs from 'node:fs/promises';
import { z } from 'zod';
import { type Action, type ActionStyle, type Performed, perform } from '../../engine/action.ts';
import { parseChord } from '../../engine/keys.ts';
import { writePrivately } from '../../platform/files.ts';
import type { Point } from '../../protocol/page-tree.ts';
import type { Outcome } from '../../protocol/receipt.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { sizeText } from '../../view/events.ts';
import { endOfPart, inertText } from '../../view/prose.ts';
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
export async function act(
  call: Call,
  work: (action: Action) => Promise<void>,
  style: ActionStyle = {},
): Promise<Performed> {
  return perform(await call.tab(), call, style, work);
}

export async function permitKeys(call: Call, chord: string): Promise<void> {
  if ((await call.tab()).keyboard.usesClipboard(parseChord(chord))) await call.permit('clipboard');
}

/** The one of these arguments that was given. */
export function oneOf<T extends Record<string, unknown>>(command: string, choices: T): keyof T {
  const [given, ...more] = Object.keys(choices).filter((name) => choices[name] !== undefined);
  if (given !== undefined && more.length === 0) return given;
  throw new Refusal('invalid_arguments', `${command} takes exactly one of ${Object.keys(choices).join(', ')}.`);
}

export async function savedAs(
  call: Call,
  file: string,
  content: string | Buffer,
  options: { isPrivate?: boolean } = {},
): Promise<Outcome> {
  const data = typeof content === 'string' ? call.mask(content) : content;
  await call.outputs.refresh(file);
  await (options.isPrivate ? writePrivately(file, data) : fs.writeFile(file, data));
  return { text: `saved ${file} (${sizeText(Buffer.byteLength(data))})`, files: [file] };
}

/** Text of the page's as an outcome: whole if it fits, and otherwise its beginning, with all of it in a file. */
export async function withinBudget(call: Call, text: string, fileName: string): Promise<Outcome> {
  const shown = inertText(call.mask(text));
  if (endOfPart(shown, 0, call.budget) === shown.length) return { text: shown };
  const saved = await savedAs(call, await call.newFile(fileName), text);
  return { ...saved, text: `${shown.slice(0, endOfPart(shown, 0, call.budget / 2)).trimEnd()}\n… ${saved.text}` };
}
