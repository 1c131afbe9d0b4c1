import { createHash } from 'node:crypto';
import path from 'node:path';
import type { ProfilePaths } from '../platform/paths.ts';
import { readStored, writeStored } from '../platform/stored.ts';
import type { Remote } from '../protocol/wire.ts';

const FORMAT = 1;
export const RECORD_FILE = 'session.json';

export interface TabRecord {
  id: string;
  targetId: string;
  url: string;
  claimed: boolean;
}

/** What a session needs in order to go on under the next daemon. */
export interface SessionRecord {
  name: string;
  /** An ended session keeps its counters and journal, so that its name can be used again without misdirecting a ref. */
  ended: boolean;
  isolated: boolean;
  /** The endpoint or grid that the session has named. */
  remote?: Remote;
  lastUsed: number;
  /** No ref above this has been given. */
  refCeiling: number;
  lastTabNumber: number;
  currentTab?: string;
  tabs: TabRecord[];
  /** The browser's ids of the session's throw-away cookie jars, by name. */
  contexts: [name: string, id: string][];
}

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
  return readStored(path.join(folder, RECORD_FILE), FORMAT);
}

export function writeRecord(folder: string, record: SessionRecord): void {
  writeStored(path.join(folder, RECORD_FILE), FORMAT, record);
}
