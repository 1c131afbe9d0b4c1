import { Refusal } from '../protocol/refusal.ts';
import { readIfPresent } from './files.ts';

/** Decodes text as people's tools save it, and drops a byte order mark. Windows PowerShell and Notepad's "Unicode" write UTF-16. */
export function decodeText(bytes: Buffer, source: string): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const [readable = ''] = new TextDecoder(encoding).decode(bytes).split('\ufffd', 1);
    const line = readable.split('\n').length;
    throw new Refusal(
      'invalid_arguments',
      `${source}, line ${line}, is not text in UTF-8 or UTF-16.`,
      'save it as UTF-8',
    );
  }
}

/** Undefined if there is no such file. */
export function readTextIfPresent(file: string): string | undefined {
  const bytes = readIfPresent(file);
  return bytes && decodeText(bytes, file);
}

/** Without a byte order mark, UTF-16 shows in the zero bytes of its first two characters. */
function encodingOf(bytes: Buffer): string {
  const start = bytes.toString('hex', 0, 4);
  if (/^(fffe|..00..00)/.test(start)) return 'utf-16le';
  return /^(feff|00..00)/.test(start) ? 'utf-16be' : 'utf-8';
}
