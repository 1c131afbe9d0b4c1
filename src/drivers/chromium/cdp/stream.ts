import type { Operation } from '../../../protocol/operation.ts';
import type { CdpSession } from './session.ts';

const CHUNK_BYTES = 2 ** 20;
const MAX_BYTES = 4 * 2 ** 30;

/** The bytes of a DevTools stream, which is closed in the end. */
export async function* readStream(op: Operation, cdp: CdpSession, handle: string): AsyncGenerator<Buffer> {
  try {
    for (let bytes = 0; bytes <= MAX_BYTES; ) {
      const { data, base64Encoded, eof } = await cdp.send(op, 'IO.read', { handle, size: CHUNK_BYTES });
      const chunk = Buffer.from(data, base64Encoded ? 'base64' : 'utf8');
      bytes += chunk.length;
      yield chunk;
      if (eof) return;
    }
    throw new RangeError('The stream has no end.');
  } finally {
    cdp.post('IO.close', { handle });
  }
}
