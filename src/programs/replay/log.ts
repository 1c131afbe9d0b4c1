import fs from 'node:fs';
import path from 'node:path';
import { PRIVATE_FILE, readIfPresent } from '../../platform/files.ts';
import { parseStoredLine, storedLine } from '../../platform/stored.ts';
import { writeAtomically } from '../../platform/write.ts';
import type { Session } from '../../sessions/session.ts';
import type { Entry } from './entry.ts';

const MAX_BYTES = 16 * 2 ** 20;
const MAX_ENTRY_LENGTH = 256 * 1024;
const TORN: Entry = { type: 'gap', what: 'a step that a crash cut short' };

const fileOf = (session: Session): string => path.join(session.folder, 'steps.jsonl');

/** The part of a session's journal from which `export` works: what was done, in terms that outlast its pages. */
export function appendEntry(session: Session, entry: Entry): void {
  const file = fileOf(session);
  beginAnewAfterEnd(session);
  const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  if (size > MAX_BYTES) return;
  const given = storedLine('step', entry);
  const line =
    given.length > MAX_ENTRY_LENGTH
      ? storedLine('step', { type: 'gap', what: 'a step with very long arguments' })
      : given;
  const isLast = size + Buffer.byteLength(line) > MAX_BYTES;
  const end = isLast
    ? storedLine('step', { type: 'gap', what: 'all later steps, for which the journal had no room' })
    : '';
  fs.appendFileSync(file, line + end, { mode: PRIVATE_FILE });
}

export function readEntries(session: Session): Entry[] {
  const lines = (readIfPresent(fileOf(session))?.toString() ?? '').split('\n').filter(Boolean);
  return lines.map((line) => parseStoredLine(fileOf(session), 'step', line) ?? TORN);
}

export function clearEntries(session: Session): void {
  fs.rmSync(fileOf(session), { force: true });
}

/** An ended session can still be exported, until its name is used for new work. The mark goes when it ends. */
function beginAnewAfterEnd(session: Session): void {
  const mark = path.join(session.workFolder, 'recording');
  if (fs.existsSync(mark)) return;
  clearEntries(session);
  writeAtomically(mark, '');
}
