import path from 'node:path';
import { listIfPresent, removeIfEmpty, removeTree } from '../platform/files.ts';
import type { Settings } from '../platform/settings-schema.ts';
import type { Operation } from '../protocol/operation.ts';
import { hasExpired } from './attachment.ts';
import { filesFolderOf } from './files.ts';
import { tabsToKeep } from './kept-tabs.ts';
import type { Profile } from './profile.ts';
import { RECORD_FILE, stateFolderOf } from './record.ts';
import { WrittenFiles } from './written-files.ts';

export const MINUTE_MS = 60_000;
export const DAY_MS = 24 * 60 * MINUTE_MS;
/** How long an ended session's journal can be asked about, at the least. */
const KEPT_RECORD_MS = 7 * DAY_MS;

/** Ends idle sessions, and gives back idle claims and slots, and a person's browser whose grant has expired. */
export async function expireSessions(op: Operation, profile: Profile, settings: Settings): Promise<void> {
  const idleFor = (since: number, minutes: number) => Date.now() - since > minutes * MINUTE_MS;
  if (hasExpired(profile.attachment) && profile.running) {
    await profile.moveTo(op, profile.attachment, 'The person’s grant of their browser has expired.');
  }
  for (const session of profile.sessions.live) {
    if (session.calls.size > 0) continue;
    const unclaimedMinutes = session.isUnclaimed ? settings['sessions.unclaimedMinutes'] : Number.POSITIVE_INFINITY;
    if (idleFor(session.lastUsed, Math.min(settings['sessions.idleMinutes'], unclaimedMinutes))) {
      await profile.retire(session, { mayReturn: true });
      continue;
    }
    const hasSlot = profile.runningFor(session)?.browser.traits.isDisposable;
    if (hasSlot && idleFor(session.lastUsed, settings['grid.idleMinutes'])) {
      if ((await tabsToKeep(op, session)).length > 0) session.touch();
      else await profile.freeSlot(op, session, 'This session was idle, so its browser went back to the grid.');
    }
    for (const owned of session.tabs.values()) {
      const isIdle = session.calls.size === 0 && idleFor(owned.lastUsed, settings['claims.idleMinutes']);
      if (!owned.claimed || !isIdle || owned.awaitsPerson?.()) continue;
      session.notify(`Tab ${owned.tab.id} was idle, and has been given back: tab claim ${owned.tab.id}`);
      await profile.runningFor(session)?.pages.release(op, owned);
    }
  }
  profile.sessions.unloadEnded();
}

/** Removes unused scratch files, and the records of sessions long ended. Downloads and named outputs stay. */
export async function removeLeftovers({ paths, sessions }: Profile, settings: Settings): Promise<void> {
  await new WrittenFiles(paths).removeScratch(Date.now() - settings['files.keepDays'] * DAY_MS);
  for (const { name, ended, lastUsed, isolated, remote } of sessions.records()) {
    if (!ended || Date.now() - lastUsed <= KEPT_RECORD_MS || sessions.isLoaded(name)) continue;
    removeIfEmpty(filesFolderOf(paths, settings, name));
    const folder = stateFolderOf(paths, name);
    // Without its record, such a session would come back with the profile's own logins.
    const kept = isolated || remote ? RECORD_FILE : undefined;
    for (const entry of kept ? listIfPresent(folder) : ['']) if (entry !== kept) removeTree(path.join(folder, entry));
  }
}
