import path from 'node:path';
import { writeAtomically } from '../platform/files.ts';
import { readStored } from '../platform/stored.ts';
import type { Session } from '../sessions/session.ts';

const FORMAT = 1;

const fileOf = (session: Session): string => path.join(session.workFolder, 'state.json');

/** A session's `state`, as JSON. */
export function loadState(session: Session): string {
  return JSON.stringify(readStored<{ state: unknown }>(fileOf(session), FORMAT)?.state ?? {});
}

/** Takes JSON, since parsing megabytes only to print them again would hold up every session. */
export function saveState(session: Session, json: string): void {
  writeAtomically(fileOf(session), `{"version":${FORMAT},"state":${json}}\n`);
}
