import { Refusal } from '../protocol/refusal.ts';
import { errorMessage } from './errors.ts';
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

function parseObject(file: string, text: string): Record<string, unknown> {
  try {
    const parsed = JSON.parse(text.replace(/^\uFEFF/, ''));
    if (typeof parsed === 'object' && parsed !== null && !Array.isArray(parsed)) return parsed;
    throw new Error('it holds no JSON object');
  } catch (error) {
    throw new Refusal(
      'invalid_arguments',
      `${file} cannot be read: ${errorMessage(error)}.`,
      'mend or remove that file',
    );
  }
}
