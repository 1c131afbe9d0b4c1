// node:util's parseArgs cannot do this job: which flags exist, and which of them take a value, is known only once the
// command has been read, and it takes all text that starts with a dash for a flag.

import type { CommandGrammar, JsonSchema } from '../protocol/catalogue.ts';
import { Refusal } from '../protocol/refusal.ts';
import { nearest } from '../text/nearest.ts';
import { quoted, valueFrom } from './argument-values.ts';
import { kebabCase, placeholder, usageOf } from './usage.ts';

export interface CommandLine {
  command: string;
  args: Record<string, unknown>;
  /** The values of the shared flags that were given. */
  options: Record<string, unknown>;
}

interface Flag {
  name: string;
  schema: JsonSchema;
  shared: boolean;
  /** What has been given for it so far. */
  words: string[];
}

/** The shared flags that stand in for a command's `input` argument. */
const INPUT_FLAGS = ['stdin', 'file'];
const LONG_FLAG = /^(--[a-zA-Z][\w-]*)(?:=(.*))?$/s;
const WORD_PART = /\s+|(?<=[\p{L}\p{N}])'|'([^']*)'(?![\p{L}\p{N}])|"((?:[^"\\]|\\.)*)"|\\([\s'"\\])|(['"])|./gsu;

/**
 * Cuts a line into words as a POSIX shell does, but expands nothing, leaves the backslashes of Windows paths, and takes
 * a `'` after a letter or a digit for an apostrophe.
 */
export function splitWords(line: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  for (const [part, single, double, escaped, unclosed] of `${line} `.matchAll(WORD_PART)) {
    if (unclosed)
      throw new Refusal(
        'invalid_arguments',
        `A ${unclosed} is never closed in ${quoted(line)}.`,
        'put text with an apostrophe in double quotes',
      );
    if (part.trim()) {
      word = (word ?? '') + (single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? part);
    } else if (word !== undefined) {
      words.push(word);
      word = undefined;
    }
  }
  return word === undefined ? words : [...words, word];
}

/** Reads a command and its arguments. `shared` flags are accepted by every command, anywhere in the line. */
export function parseCommandLine(
  words: readonly string[],
  entries: readonly CommandGrammar[],
  shared: Record<string, JsonSchema> = {},
): CommandLine {
  const reader = new WordReader(words);
  for (const [name, schema] of Object.entries(shared)) reader.accept({ name, schema, shared: true, words: [] });
  const entry = readCommand(reader, entries);
  try {
    return readArguments(reader, entry);
  } catch (error) {
    const { code, message, next } = Refusal.from(error);
    throw new Refusal(code, message, next ?? usageOf(entry));
  }
}

/** Hands out the words that are no flags, and notes the flags that it passes on the way. */
class WordReader {
  readonly flags: Flag[] = [];
  private readonly spellings = new Map<string, Flag>();
  private index = 0;
  private flagsEnded = false;

  constructor(private readonly words: readonly string[]) {}

  accept(flag: Flag, letter?: string): void {
    this.flags.push(flag);
    this.spellings.set(`--${kebabCase(flag.name)}`, flag);
    if (letter) this.spellings.set(`-${letter}`, flag);
  }

  accepts(name: string): boolean {
    return this.spellings.has(`--${kebabCase(name)}`);
  }

  next(): string | undefined {
    for (let word = this.take(); word !== undefined; word = this.take()) {
      if (this.flagsEnded) return word;
      if (word === '--') this.flagsEnded = true;
      else if (!this.readLong(word) && !this.readShort(word)) return word;
    }
    return undefined;
  }

  /** Takes the next word if it is one of these. Shared flags may stand before it. */
  nextAmong(choices: string[]): string | undefined {
    let ahead = this.index;
    for (let word = this.words[ahead]; word && LONG_FLAG.test(word); word = this.words[ahead]) {
      const type = this.spellings.get(word)?.schema.type;
      ahead += type === undefined || type === 'boolean' ? 1 : 2;
    }
    return choices.includes(this.words[ahead] ?? '') ? this.next() : undefined;
  }

  private take(): string | undefined {
    return this.words[this.index++];
  }

  private readLong(word: string): boolean {
    const [, given, value] = LONG_FLAG.exec(word) ?? [];
    if (given === undefined) return false;
    const spelling = kebabCase(given);
    const flag = this.spellings.get(spelling);
    const negated = this.spellings.get(spelling.replace(/^--no-/, '--'));
    if (flag) flag.words.push(value ?? this.valueFor(flag, spelling));
    else if (negated?.schema.type === 'boolean' && value === undefined) negated.words.push('false');
    else throw this.unknown(given);
    return true;
  }

  /** Reads `-i`, `-ic`, `-d 3` or `-d3`. Anything else with one dash, such as `-5` or `-foo`, is text. */
  private readShort(word: string): boolean {
    if (!/^-[a-zA-Z]/.test(word)) return false;
    const flags: Flag[] = [];
    for (const letter of word.slice(1)) {
      const flag = this.spellings.get(`-${letter}`);
      if (!flag && word.length === 2) throw this.unknown(word);
      if (!flag) return false;
      flags.push(flag);
      if (flag.schema.type !== 'boolean') break;
    }
    const attached = word.slice(1 + flags.length).replace(/^=/, '');
    for (const flag of flags) flag.words.push((flag === flags.at(-1) && attached) || this.valueFor(flag, word));
    return true;
  }

  private valueFor(flag: Flag, spelling: string): string {
    if (flag.schema.type === 'boolean') return 'true';
    const value = this.take();
    if (value !== undefined && !LONG_FLAG.test(value)) return value;
    const advice = value && `if ${value} is the value, write --${kebabCase(flag.name)}=${value}`;
    throw new Refusal('invalid_arguments', `${spelling} needs a value.`, advice);
  }

  private unknown(spelling: string): Refusal {
    const names = [...this.spellings.keys()].filter((known) => known.startsWith('--')).map((known) => known.slice(2));
    const close = nearest(spelling.replace(/^-+/, ''), names);
    const advice = close ? `Did you mean --${close}?` : 'If it is text, put -- before it.';
    return new Refusal('invalid_arguments', `There is no flag ${quoted(spelling)} here. ${advice}`);
  }
}

function readCommand(reader: WordReader, entries: readonly CommandGrammar[]): CommandGrammar {
  const first = reader.next();
  if (first === undefined) throw new Refusal('invalid_arguments', 'No command was named.', 'help');
  const names = entries.map(({ name }) => name);
  const seconds = names.filter((name) => name.startsWith(`${first} `)).map((name) => name.slice(first.length + 1));
  const second = reader.nextAmong(seconds);
  const entry = entries.find(({ name }) => name === (second ? `${first} ${second}` : first));
  if (entry) return entry;
  if (seconds.length > 0) {
    throw new Refusal('invalid_arguments', `${first} needs one of ${seconds.join(', ')} after it.`, `help ${first}`);
  }
  throw unknownCommand(first, names);
}

export function unknownCommand(given: string, names: string[]): Refusal {
  const close = nearest(given, [...names.map((name) => name.replace(/ .*/, '')), ...names]);
  const advice = close ? ` Did you mean ${close}?` : '';
  return new Refusal('invalid_arguments', `There is no command ${quoted(given)}.${advice}`, 'help');
}

function readArguments(reader: WordReader, entry: CommandGrammar): CommandLine {
  const { positionals = [], short, input } = entry;
  const own = Object.entries(entry.args.properties ?? {}).map(
    ([name, schema]): Flag => ({ name, schema, shared: false, words: [] }),
  );
  // A positional argument may be given as a flag too, but never takes the name from a shared one.
  for (const flag of own) {
    if (!positionals.includes(flag.name) || !reader.accepts(flag.name)) reader.accept(flag, short?.[flag.name]);
  }
  const rest: string[] = [];
  for (let word = reader.next(); word !== undefined; word = reader.next()) rest.push(word);

  const shared = reader.flags.filter((flag) => flag.shared);
  const source = shared.find(({ name, words }) => INPUT_FLAGS.includes(name) && words.length > 0);
  if (source && !input) throw new Refusal('invalid_arguments', `${entry.name} takes nothing from --${source.name}.`);
  const supplied = source && input;
  const slots = positionals.flatMap((name) => own.filter((flag) => flag.name === name && name !== supplied));
  fillSlots(slots, rest, entry.name);

  const label = ({ name, shared }: Flag): string =>
    !shared && positionals.includes(name) ? placeholder(name) : `--${kebabCase(name)}`;
  for (const flag of own) {
    if (flag.name === supplied && flag.words.length > 0) {
      throw new Refusal('invalid_arguments', `${label(flag)} was given twice.`);
    }
    if (flag.name !== supplied && flag.words.length === 0 && entry.args.required?.includes(flag.name)) {
      throw new Refusal('invalid_arguments', `${entry.name} needs ${label(flag)}.`);
    }
  }
  const valuesOf = (flags: Flag[]): Record<string, unknown> => {
    const given = flags.filter(({ words }) => words.length > 0);
    return Object.fromEntries(given.map((flag) => [flag.name, valueFrom(flag.words, flag.schema, label(flag))]));
  };
  return { command: entry.name, args: valuesOf(own), options: valuesOf(shared) };
}

function fillSlots(slots: Flag[], words: string[], command: string): void {
  let used = 0;
  for (const slot of slots) {
    const takesAll = slot === slots.at(-1) && (slot.schema.type === 'array' || slot.schema.additionalProperties);
    if (!takesAll && slot.words.length > 0) continue;
    const taken = words.slice(used, takesAll ? undefined : used + 1);
    slot.words = slot.words.concat(taken);
    used += taken.length;
  }
  const extra = words[used];
  if (extra === undefined) return;
  const advice = slots.length > 0 ? ' Quote text that has spaces.' : '';
  throw new Refusal('invalid_arguments', `${quoted(extra)} is one argument too many for ${command}.${advice}`);
}
