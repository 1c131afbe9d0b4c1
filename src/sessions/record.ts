import { createHash } from 'node:crypto';
import path from 'node:path';
import type { Stored } from '../platform/formats.ts';
import type { ProfilePaths } from '../platform/paths.ts';
import { readStored, writeStored } from '../platform/stored.ts';

export const RECORD_FILE = 'session.json';

/** What a session needs in order to go on under the next daemon. */
export type SessionRecord = Stored<'session'>;
export type TabRecord = SessionRecord['tabs'][number];

/** A folder name that is safe and distinct on every file system, and readable where the name allows. */
export function folderNameOf(session: string): string {
  if (/^[a-z0-9][a-z0-9_-]{0,63}$/.test(session) && !/^(con|prn|aux|nul|com\d|lpt\d)$/.test(session)) return session;
  const hash = createHash('sha256').update(session, 'utf16le').digest('hex').slice(0, 12);
  return `${session.replace(/\W+/g, '-').slice(0, 32).toLowerCase()}+${hash}`.replace(/^-/, '');
}

export function stateFolderOf(paths: ProfilePaths, session: string): string {
  return path.join(paths.sessions, folderNameOf(session));
}

export function blankRecord(name: string): SessionRecord {
  return {
    name,
    ended: true,
    isolated: false,
    lastUsed: Date.now(),
    refCeiling: 0,
    lastTabNumber: 0,
    tabs: [],
    contexts: [],
  };
}

export function readRecord(folder: string): SessionRecord | undefined {
  return readStored(path.join(folder, RECORD_FILE), 'session');
}

export function writeRecord(folder: string, record: SessionRecord): void {
  writeStored(path.join(folder, RECORD_FILE), 'session', record);
}
