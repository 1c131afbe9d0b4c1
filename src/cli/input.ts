import fs from 'node:fs';
import { addAbortSignal, type Readable } from 'node:stream';
import { errorMessage } from '../platform/errors.ts';
import { valueFrom } from '../protocol/argument-values.ts';
import type { JsonSchema } from '../protocol/catalogue.ts';
import { Refusal } from '../protocol/refusal.ts';
import { DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS } from '../protocol/request.ts';

const MAX_INPUT_MEGABYTES = 16;

/** The text of a file, or else of standard input, exactly as it stands but for a byte order mark. */
export async function readText(file?: string, timeoutMs?: number): Promise<string> {
  const source = file ?? 'Standard input';
  const limitMs = timeoutMs && timeoutMs > 0 ? Math.min(timeoutMs, MAX_TIMEOUT_MS) : DEFAULT_TIMEOUT_MS;
  const deadline = AbortSignal.timeout(limitMs);
  try {
    const stream = addAbortSignal(deadline, file === undefined ? process.stdin : fs.createReadStream(file));
    return decode(await readBounded(stream, source), source);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    if (deadline.aborted) throw new Refusal('timeout', `${source} had not ended after ${limitMs} ms.`);
    throw new Refusal('invalid_arguments', `${source} cannot be read (${errorMessage(error)}).`);
  }
}

/** Text as the value of an argument. A list is written as a JSON array, or with one item on each line. */
export function inputValue(text: string, schema: JsonSchema): unknown {
  const label = 'The input';
  if (schema.type !== 'array') return valueFrom([text], schema, label);
  if (text.trimStart().startsWith('[')) return valueFrom([text], { type: 'object' }, label);
  const lines = text.split(/\r?\n/).filter((line) => line.trim());
  return valueFrom(lines, schema, label);
}

async function readBounded(stream: Readable, source: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    if (bytes > MAX_INPUT_MEGABYTES * 2 ** 20) {
      throw new Refusal('too_large', `${source} holds more than ${MAX_INPUT_MEGABYTES} MB.`);
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Windows PowerShell writes UTF-16 when it redirects to a file. */
function decode(bytes: Buffer, source: string): string {
  const mark = bytes.toString('hex', 0, 2);
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[mark] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Refusal('invalid_arguments', `${source} is not text in UTF-8, or in UTF-16 with a byte order mark.`);
  }
}
