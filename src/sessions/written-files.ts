import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { errorCode } from '../platform/errors.ts';
import { listIfPresent } from '../platform/files.ts';
import type { Stored } from '../platform/formats.ts';
import type { ProfilePaths } from '../platform/paths.ts';
import { readStored, writeStored } from '../platform/stored.ts';

/**
 * The record of the files that tabyard has written, and of their content. Only a file that still matches its record may
 * be overwritten without a copy, or removed. Downloads have no record, and so count as the user's.
 */
export class WrittenFiles {
  constructor(private readonly paths: ProfilePaths) {}

  add(file: string, sha256: string, kind: Stored<'writtenFile'>['kind']): void {
    const real = fs.realpathSync.native(file);
    writeStored(this.recordFor(real), 'writtenFile', { path: real, sha256, kind });
  }

  /** Whether tabyard last wrote this very content there. */
  matches(file: string, sha256: string): boolean {
    return readStored(this.recordFor(fs.realpathSync.native(file)), 'writtenFile')?.sha256 === sha256;
  }

  has(realPath: string): boolean {
    return fs.existsSync(this.recordFor(realPath));
  }

  /** Removes the unchanged scratch files that have been neither written nor read since `cutoff`. */
  async removeScratch(cutoff: number): Promise<void> {
    for (const name of listIfPresent(this.paths.written)) {
      // A file that cannot be reached now must not keep the others from being looked at.
      await sweep(path.join(this.paths.written, name), cutoff).catch(() => {});
    }
  }

  /** Each file has a record of its own, so that a damaged one costs no more than a needless copy. */
  private recordFor(realPath: string): string {
    return path.join(this.paths.written, `${createHash('sha256').update(realPath).digest('hex').slice(0, 32)}.json`);
  }
}

/** Undefined if there is no such file. */
export async function sha256Of(file: string): Promise<string | undefined> {
  const hash = createHash('sha256');
  try {
    for await (const chunk of fs.createReadStream(file)) hash.update(chunk);
    return hash.digest('hex');
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

async function sweep(recordFile: string, cutoff: number): Promise<void> {
  // There can be thousands of records, and calls must not wait for all of them.
  await setImmediate();
  const record = readStored(recordFile, 'writtenFile');
  if (!record) return;
  const found = fs.lstatSync(record.path, { throwIfNoEntry: false });
  if (found?.isFile()) {
    if (record.kind !== 'scratch' || Math.max(found.mtimeMs, found.atimeMs) >= cutoff) return;
    const isUnchanged = (await sha256Of(record.path)) === record.sha256;
    if (fs.lstatSync(record.path).ctimeMs !== found.ctimeMs) return;
    if (isUnchanged) fs.rmSync(record.path);
  }
  fs.rmSync(recordFile);
}
