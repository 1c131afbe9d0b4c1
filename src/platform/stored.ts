// Reads and writes the files whose formats are in formats.ts.
import fs from 'node:fs';
import { isRefusal, Refusal } from '../protocol/refusal.ts';
import { readIfPresent } from './files.ts';
import { FORMATS, type Format, type FormatName, type Stored } from './formats.ts';
import { decodeText } from './text.ts';
import { type WriteOptions, writeAtomically } from './write.ts';

/** The content of a JSON file, in the format's current version. Undefined if there is none. */
export function readStored<Name extends FormatName>(file: string, name: Name): Stored<Name> | undefined {
  const bytes = readIfPresent(file);
  return bytes && parse(file, name, () => decodeText(bytes, file), 'version');
}

export function writeStored<Name extends FormatName>(
  file: string,
  name: Name,
  content: Stored<Name>,
  options?: WriteOptions,
): void {
  writeAtomically(file, `${JSON.stringify({ version: FORMATS[name].version, ...content }, null, 2)}\n`, options);
}

/** The content of one line of `file`, which `storedLine` made. */
export function parseStoredLine<Name extends FormatName>(
  file: string,
  name: Name,
  line: string,
): Stored<Name> | undefined {
  return parse(file, name, () => line, 'v');
}

/** A line to append. Its newline comes first, so that a line torn by a crash cannot spoil the next one. */
export function storedLine<Name extends FormatName>(name: Name, content: Stored<Name>): string {
  return `\n${JSON.stringify({ v: FORMATS[name].version, ...content })}`;
}

/** Content of an earlier `version`, brought to the current one. A later version is refused, and so never overwritten. */
export function migrate(
  file: string,
  name: FormatName,
  version: number,
  content: Record<string, unknown>,
): Record<string, unknown> {
  const format: Format = FORMATS[name];
  if (version > format.version) {
    const message = `${file} is in format ${version}, and this tabyard reads format ${format.version}.`;
    throw new Refusal('unsupported', message, 'upgrade tabyard');
  }
  return format.migrations.slice(version - 1).reduce((older, migration) => migration(older), content);
}

export function isVersion(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 1;
}

/** Gives what `load` makes of a file, and loads it again only when the file has changed. */
export function followFile<Content>(file: string, load: () => Content): () => Content {
  let loaded: { stamp: string; content: Content } | undefined;
  return () => {
    const stamp = stampOf(file);
    if (loaded?.stamp !== stamp) loaded = { stamp, content: load() };
    return loaded.content;
  };
}

function stampOf(file: string): string {
  const options = { throwIfNoEntry: false, bigint: true } as const;
  const entry = fs.lstatSync(file, options);
  const found = entry?.isSymbolicLink() ? (fs.statSync(file, options) ?? entry) : entry;
  return found ? `${found.ino} ${found.size} ${found.ctimeNs}` : '';
}

function parse<Name extends FormatName>(
  file: string,
  name: Name,
  readText: () => string,
  versionKey: string,
): Stored<Name> | undefined {
  const { schema, ifDamaged }: Format = FORMATS[name];
  // A parser's own message would quote the file, which may be the secret store.
  let cause = 'it holds no JSON object of the expected form';
  try {
    const { [versionKey]: version = 1, ...content } = JSON.parse(readText());
    if (isVersion(version)) {
      const { data, error } = schema.safeParse(migrate(file, name, version, content));
      if (!error) return data as Stored<Name>;
      const field = error.issues[0]?.path.join('.');
      if (field) cause = `${field} is missing or wrong`;
    } else cause = 'its version is no whole number';
  } catch (error) {
    if (isRefusal(error, 'unsupported')) throw error;
  }
  if (ifDamaged === 'ignore') return undefined;
  throw new Refusal('unsupported', `${file} is damaged: ${cause}.`, 'mend or remove that file');
}
