// `atomically` is built on the same retries, but takes a short write on a full disk for a whole one, and its signal
// handlers end a process that is still shutting down.
import fs from 'node:fs';
import path from 'node:path';
import stubborn from 'stubborn-fs';
import { makePrivateFolder, PRIVATE_FILE } from './files.ts';

/** On Windows a rename fails while a virus scanner or an indexer has the file open. */
const RETRY = { timeout: 1000 };

/**
 * Replaces a file in one step, so that a killed process or a full disk leaves either the old content or the new.
 * A symbolic link is followed, since people link settings from a folder of their own.
 */
export function writeAtomically(file: string, content: string | Buffer, mode = PRIVATE_FILE): void {
  const real = fs.existsSync(file) ? fs.realpathSync(file) : file;
  const draft = `${real}.${process.pid}.tmp`;
  makePrivateFolder(path.dirname(real));
  try {
    fs.writeFileSync(draft, content, { mode });
    stubborn.retry.renameSync(RETRY)(draft, real);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}
