import path from 'node:path';
import { FORMATS } from '../platform/formats.ts';
import { readStored } from '../platform/stored.ts';
import { writeAtomically } from '../platform/write.ts';
import type { Session } from '../sessions/session.ts';

const fileOf = (session: Session): string => path.join(session.workFolder, 'state.json');

/** A session's `state`, as JSON. */
export function loadState(session: Session): string {
  return JSON.stringify(readStored(fileOf(session), 'programState')?.state ?? {});
}

/** Takes JSON, since parsing megabytes only to print them again would hold up every session. */
export function saveState(session: Session, json: string): void {
  writeAtomically(fileOf(session), `{"version":${FORMATS.programState.version},"state":${json}}\n`);
}
