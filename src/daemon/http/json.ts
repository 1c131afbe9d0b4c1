import type { IncomingMessage, ServerResponse } from 'node:http';
import { errorMessage } from '../../platform/errors.ts';
import { readBounded } from '../../platform/streams.ts';
import { decodeText } from '../../platform/text.ts';
import { LIMITS, tooLarge } from '../../protocol/limits.ts';
import { HttpRefusal } from './guard.ts';

export async function readJson(request: IncomingMessage): Promise<unknown> {
  const limit = LIMITS.requestBytes;
  const mayFit = Number(request.headers['content-length'] ?? 0) <= limit;
  // The connection must outlive a refusal, to carry it.
  const bytes = mayFit && (await readBounded(request.iterator({ destroyOnReturn: false }), limit));
  if (!bytes) throw new HttpRefusal(413, 'too_large', tooLarge('The request', limit).message);
  const text = decodeText(bytes, 'The body');
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new HttpRefusal(400, 'invalid_arguments', `The body is no JSON: ${errorMessage(error)}.`);
  }
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  // A client that is still sending would not get to read the reply.
  response.req.resume();
  response.writeHead(status, { 'content-type': 'application/json; charset=utf-8' }).end(`${JSON.stringify(body)}\n`);
}
