import type { JsonSchema } from '../protocol/catalogue.ts';
import { Refusal } from '../protocol/refusal.ts';

const DURATIONS = new Set(['--timeout', '--within']);
const UNITS_MS: Record<string, number> = { ms: 1, s: 1000, sec: 1000, m: 60_000, min: 60_000 };

/** `500`, `500ms`, `1.5s` or `2 min`. Undefined for any other text. */
export function millisecondsIn(text: string): number | undefined {
  const [, amount, unit = 'ms'] =
    /^\s*(\d+(?=\s*$)|\d*\.?\d+(?=\s*[a-z]))\s*(ms|s|sec|m|min)?\s*$/i.exec(text.slice(0, 40)) ?? [];
  return amount === undefined || text.length > 40
    ? undefined
    : Math.round(Number(amount) * (UNITS_MS[unit.toLowerCase()] ?? 1));
}

/** The value that the words given for one argument stand for. `label` is what the caller knows the argument as. */
export function valueFrom(words: string[], schema: JsonSchema, label: string): unknown {
  const { type, items = {}, additionalProperties } = schema;
  if (type === 'array' && items.type === 'object') {
    return words.flatMap((word) => parseJson(word, label));
  }
  if (type === 'array') return words.map((word) => valueFrom([word], items, label));
  if (typeof additionalProperties === 'object') {
    return Object.fromEntries(words.flatMap((word) => entriesFrom(word, additionalProperties, label)));
  }
  const [word = '', ...more] = words;
  if (more.some((other) => other !== word)) throw new Refusal('invalid_arguments', `${label} was given twice.`);
  return singleValue(word, schema, label);
}

function singleValue(word: string, { type, enum: choices }: JsonSchema, label: string): unknown {
  if (type === 'object' || type === 'array') return parseJson(word, label);
  if (type === 'boolean') return singleValue(word, { enum: ['true', 'false'] }, label) === 'true';
  if (type === 'number' || type === 'integer') {
    const number =
      (DURATIONS.has(label) ? millisecondsIn(word) : undefined) ?? (word.trim() ? Number(word) : Number.NaN);
    if (type === 'number' ? Number.isFinite(number) : Number.isSafeInteger(number)) return number;
    throw mismatch(label, type === 'number' ? 'a number' : 'a whole number', word);
  }
  if (!choices) return word;
  const choice = choices.find((known) => known.toLowerCase() === word.toLowerCase());
  if (choice === undefined) throw mismatch(label, `one of ${choices.join(', ')}`, word);
  return choice;
}

function entriesFrom(word: string, schema: JsonSchema, label: string): [string, unknown][] {
  if (word.trimStart().startsWith('{')) return Object.entries(parseJson(word, label));
  const divide = word.indexOf('=');
  if (divide < 1) throw mismatch(label, 'KEY=VALUE or a JSON object', word);
  return [[word.slice(0, divide), singleValue(word.slice(divide + 1), schema, label)]];
}

function parseJson(word: string, label: string): object {
  let value: unknown;
  try {
    value = JSON.parse(word);
  } catch (error) {
    throw new Refusal('invalid_arguments', `${label} takes JSON: ${(error as SyntaxError).message}.`);
  }
  if (typeof value !== 'object' || value === null) throw mismatch(label, 'a JSON object or array', word);
  return value;
}

function mismatch(label: string, wanted: string, word: string): Refusal {
  return new Refusal('invalid_arguments', `${label} takes ${wanted}, not ${quoted(word)}.`);
}

/** A caller's word, fit to stand in a message. */
export function quoted(word: string): string {
  return JSON.stringify(word.length > 60 ? `${word.slice(0, 60)}…` : word);
}
