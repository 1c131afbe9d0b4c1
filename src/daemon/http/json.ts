import type { IncomingMessage, ServerResponse } from 'node:http';
import { errorMessage } from '../../platform/errors.ts';
import { decodeText } from '../../platform/text.ts';
import { LIMITS, tooLarge } from '../../protocol/limits.ts';
import { HttpRefusal } from './guard.ts';

export async function readJson(request: IncomingMessage): Promise<unknown> {
  const assertSize = (bytes: number): void => {
    if (bytes > LIMITS.requestBytes)
      throw new HttpRefusal(413, 'too_large', tooLarge('The request', LIMITS.requestBytes).message);
  };
  assertSize(Number(request.headers['content-length'] ?? 0));
  const chunks: Buffer[] = [];
  let bytes = 0;
  // The connection must outlive a refusal, to carry it.
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    assertSize(bytes);
    chunks.push(chunk);
  }
  const text = decodeText(Buffer.concat(chunks), 'The body');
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
