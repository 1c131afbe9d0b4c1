import fs from 'node:fs';
import { Refusal } from '../protocol/refusal.ts';
import { readIfPresent, writeAtomically } from './files.ts';

/** Reads a JSON file that `writeStored` made. Undefined if there is none. */
export function readStored<Content>(file: string, version: number): Content | undefined {
  const text = readIfPresent(file)?.toString();
  if (text === undefined) return undefined;
  const { version: found = version, ...content } = parseObject(file, text);
  if (found === version) return content as Content;
  const message = `${file} is in format ${JSON.stringify(found)}, and this tabyard reads format ${version}.`;
  throw new Refusal('unsupported', message, 'upgrade tabyard');
}

export function writeStored<Content extends object>(file: string, version: number, content: Content): void {
  writeAtomically(file, `${JSON.stringify({ version, ...content }, null, 2)}\n`);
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

function parseObject(file: string, text: string): Record<string, unknown> {
  try {
    const parsed = JSON.parse(text.replace(/^\uFEFF/, ''));
    if (typeof parsed === 'object' && parsed !== null && !Array.isArray(parsed)) return parsed;
  } catch {
    // The parser's message would quote the file, which may be the secret store.
  }
  throw new Refusal('unsupported', `${file} is damaged: it holds no JSON object.`, 'mend or remove that file');
}
