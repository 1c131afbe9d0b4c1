import fs from 'node:fs';
import { addAbortSignal } from 'node:stream';
import { valueFrom } from '../parsers/argument-values.ts';
import { errorMessage } from '../platform/errors.ts';
import { readBounded } from '../platform/streams.ts';
import { decodeText } from '../platform/text.ts';
import type { JsonSchema } from '../protocol/catalogue.ts';
import { LIMITS, tooLarge } from '../protocol/limits.ts';
import { Refusal } from '../protocol/refusal.ts';
import { DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS } from '../protocol/request.ts';

/** The text of a file, or else of standard input, exactly as it stands but for a byte order mark. */
export async function readText(file?: string, timeoutMs?: number): Promise<string> {
  const source = file ?? 'Standard input';
  const limitMs = timeoutMs && timeoutMs > 0 ? Math.min(timeoutMs, MAX_TIMEOUT_MS) : DEFAULT_TIMEOUT_MS;
  const deadline = AbortSignal.timeout(limitMs);
  try {
    const stream = addAbortSignal(deadline, file === undefined ? process.stdin : fs.createReadStream(file));
    const bytes = await readBounded(stream, LIMITS.requestBytes);
    if (!bytes) throw tooLarge(source, LIMITS.requestBytes);
    return decodeText(bytes, source);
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
