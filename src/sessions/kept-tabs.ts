// The tabs that are not closed in passing: those that wait for a person, or warn of unsaved work.
import { warnsOfUnsavedWork } from '../engine/unsaved-work.ts';
import type { Operation } from '../protocol/operation.ts';
import { Refusal } from '../protocol/refusal.ts';
import { counted, quoted } from '../view/line.ts';
import type { Pages } from './pages.ts';
import type { OwnedTab, Session } from './session.ts';

const MOST_NAMED = 5;

export interface KeptTab {
  id: string;
  /** Undefined for a tab that nobody owns. */
  session?: Session;
  /** Completes "The tab …". */
  reason: string;
}

export const UNSAVED = 'warns of unsaved work';

/** Why a tab must stay open, if it must. */
async function reasonToKeep(op: Operation, owned: OwnedTab): Promise<string | undefined> {
  if (owned.awaitsPerson?.()) return 'waits for the person';
  return (await warnsOfUnsavedWork(op, owned.tab)) ? UNSAVED : undefined;
}

/** Without `withBorrowed`, a borrowed tab counts only while it waits for the person, since giving it back loses nothing. */
export async function tabsToKeep(op: Operation, session: Session, { withBorrowed = true } = {}): Promise<KeptTab[]> {
  const asked = [...session.tabs.values()].filter((owned) => withBorrowed || !owned.claimed || owned.awaitsPerson?.());
  const reasons = await Promise.all(asked.map((owned) => reasonToKeep(op, owned)));
  return asked.flatMap(({ tab: { id } }, index) => (reasons[index] ? { id, session, reason: reasons[index] } : []));
}

/** Closes or gives back all of a session's tabs but the kept ones, which other sessions may claim from now on. */
export async function leaveBehind(op: Operation, pages: Pages, session: Session, kept: KeptTab[]): Promise<void> {
  const all = [...session.tabs.values()];
  for (const owned of all) owned.leftBehind = kept.some(({ id }) => id === owned.tab.id);
  const others = all.filter(({ leftBehind }) => !leftBehind);
  await Promise.all(others.map((owned) => pages.giveUp(op, owned)));
  if (others.length > 0) session.notify(`${counted(others.length, 'tab')} of this session closed while it was away.`);
  // The pages are not asked again before another idle period has passed.
  session.touch();
}

/** Refuses a session's closing of a tab that it has borrowed with unsaved work, or in which a person is awaited. */
export async function assertClosable(op: Operation, owned: OwnedTab): Promise<void> {
  const { claimed, tab } = owned;
  const reason = claimed || owned.awaitsPerson?.() ? await reasonToKeep(op, owned) : undefined;
  const next = `${claimed ? 'tab release, to give it back' : 'handoff, to wait for them'}; or tab close ${tab.id} --force`;
  if (reason) throw keptRefusal([{ id: tab.id, reason }], 'Nothing was closed.', next);
}

/** The refusal of something that would close kept tabs. It names nothing of their pages, which may be another session's. */
export function keptRefusal(kept: KeptTab[], outcome: string, next: string): Refusal {
  const named = kept
    .slice(0, MOST_NAMED)
    .map(({ id, session, reason }) => `Tab ${id}${session ? ` of session ${quoted(session.name)}` : ''} ${reason}.`);
  const more = kept.length > MOST_NAMED ? [`The same goes for ${counted(kept.length - MOST_NAMED, 'more tab')}.`] : [];
  return new Refusal('denied', [...named, ...more, outcome].join(' '), next);
}
