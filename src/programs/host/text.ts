import { writeOutput } from '../../platform/write.ts';
import { estimateTokens } from '../../text/tokens.ts';
import { sizeText } from '../../view/events.ts';
import { counted, fitted, shortened } from '../../view/line.ts';
import type { ProgramCall } from './call.ts';

const PREVIEW_TOKENS = 300;
const NOTE_TOKENS = 70;
/** No token is longer, so a text beyond this many for each token of the budget need not be weighed. */
const MAX_TOKEN_LENGTH = 20;
const UNPRINTABLE = /[^\P{Cc}\n\t]|[\u2028\u2029\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

/** A part of a receipt, and the file that holds the whole of it if it was too long. */
export interface Part {
  text: string;
  file?: string;
}

/** Text that may come from a page. Indented, none of its lines can pass for one of the receipt's own. */
export function block(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNPRINTABLE, ' ').replace(/^/gm, '  ');
}

function fits(text: string, tokens: number): boolean {
  return text.length * 3 < tokens || (text.length <= tokens * MAX_TOKEN_LENGTH && estimateTokens(text) <= tokens);
}

function startOf(text: string, tokens: number): string {
  return fitted(shortened(text, Math.max(2, tokens * MAX_TOKEN_LENGTH)), tokens);
}

async function saved(call: ProgramCall, name: string, content: string): Promise<{ file: string; note: string }> {
  const file = await call.newFile(name);
  await writeOutput(file, content);
  return { file, note: `${file} (${sizeText(Buffer.byteLength(content))})` };
}

/** `json` is masked already. */
export async function resultPart(call: ProgramCall, json: string, value: unknown, tokens: number): Promise<Part> {
  const isText = typeof value === 'string' && value.includes('\n');
  const shown = (text: string): string => (isText ? `returned:\n${block(text)}` : text.replace(UNPRINTABLE, ' '));
  const whole = isText ? value : json;
  if (fits(whole, tokens) && fits(shown(whole), tokens)) return { text: shown(whole) };
  const { file, note } = await (typeof value === 'string'
    ? saved(call, 'result.txt', value)
    : saved(call, 'result.json', json));
  const size = Array.isArray(value) ? `all ${counted(value.length, 'item')} are` : 'all of it is';
  const preview = startOf(whole, Math.max(1, Math.min(PREVIEW_TOKENS, tokens - NOTE_TOKENS)));
  return { text: `${shown(preview)}\n… ${size} in ${note}`, file };
}

/** Of a long log, the end says most about how the program ended. */
export async function logPart(call: ProgramCall, given: string, tokens: number): Promise<Part> {
  const log = call.policy.masked(given).trimEnd();
  if (!log) return { text: '' };
  if (fits(block(log), tokens)) return { text: `log:\n${block(log)}` };
  const { file, note } = await saved(call, 'log.txt', `${log}\n`);
  const lines = log.split('\n');
  const kept: string[] = [];
  let room = Math.min(PREVIEW_TOKENS, tokens - NOTE_TOKENS);
  for (const line of lines.toReversed()) {
    const text = block(shortened(line, 300));
    room -= estimateTokens(`${text}\n`);
    if (room < 0) break;
    kept.unshift(text);
  }
  return {
    text: [`log, ${counted(lines.length, 'line')} in ${note}${kept.length > 0 ? ', ending:' : ''}`, ...kept].join('\n'),
    file,
  };
}
