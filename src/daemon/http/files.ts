import fs from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { Outputs } from '../../pipeline/outputs.ts';
import { PRIVATE_FILE } from '../../platform/files.ts';
import { realPathOf } from '../../policy/file-access.ts';
import { LIMITS, tooLarge } from '../../protocol/limits.ts';
import type { Receipt } from '../../protocol/receipt.ts';
import type { Profile } from '../../sessions/profile.ts';
import { HttpRefusal } from './guard.ts';

const MOST_OFFERED = 100_000;

/** Files to and from a client that does not share the daemon's disk. */
export class HttpFiles {
  /** The latest files that receipts have named, each with where its path led then. */
  private readonly offered = new Map<string, string>();

  constructor(private readonly profile: Profile) {}

  offer({ files }: Receipt): void {
    for (const file of files) {
      this.offered.delete(file);
      this.offered.set(file, realPathOf(file));
      const [oldest = ''] = this.offered.keys();
      if (this.offered.size > MOST_OFFERED) this.offered.delete(oldest);
    }
  }

  async send(file: string, response: ServerResponse): Promise<void> {
    const real = this.offered.get(file);
    if (real === undefined) {
      const message = 'Only a file that a receipt has named over HTTP can be fetched.';
      throw new HttpRefusal(403, 'denied', message, 'after a restart, call receipt with that request’s id');
    }
    const found = realPathOf(file) === real ? fs.statSync(real, { throwIfNoEntry: false }) : undefined;
    if (!found?.isFile()) throw new HttpRefusal(404, 'not_found', `${file} is no longer there.`);
    response.writeHead(200, { 'content-type': 'application/octet-stream', 'content-length': found.size });
    await pipeline(fs.createReadStream(real), response);
  }

  receive(request: IncomingMessage, session: string, name: string): ReturnType<typeof receiveFile> {
    return receiveFile(request, this.profile, session, name);
  }
}

/** Saves the body as a scratch file of the session, under an unused name. */
export async function receiveFile(
  request: IncomingMessage,
  profile: Profile,
  sessionName: string,
  name: string,
): Promise<{ path: string; bytes: number }> {
  const { uploadBytes: limit } = LIMITS;
  const overLimit = new HttpRefusal(413, 'too_large', tooLarge('The file', limit).message);
  if (Number(request.headers['content-length'] ?? 0) > limit) throw overLimit;
  const session = profile.sessions.named(sessionName);
  const path = session.newFile(name);
  let bytes = 0;
  async function* bounded(): AsyncIterable<Buffer> {
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      bytes += chunk.length;
      if (bytes > limit) throw overLimit;
      yield chunk;
    }
  }
  await pipeline(bounded, fs.createWriteStream(path, { flags: 'wx', mode: PRIVATE_FILE })).catch((error) => {
    fs.rmSync(path, { force: true });
    throw error;
  });
  await new Outputs({ profile, session }).record(path, 'scratch');
  return { path, bytes };
}
