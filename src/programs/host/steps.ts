import type { CallPolicy } from '../../enforcement/call-policy.ts';
import type { Event, TabInfo } from '../../protocol/receipt.ts';
import { maskedData } from '../../render/mask.ts';
import type { Outcome } from '../../render/outcome.ts';
import type { Profile } from '../../sessions/profile.ts';
import type { Session } from '../../sessions/session.ts';
import { entriesOf } from '../replay/commands.ts';
import type { Entry } from '../replay/entry.ts';
import { appendEntry } from '../replay/log.ts';
import { maskedJson } from './masked-json.ts';

/** Whose steps are written down, and under which mask. */
interface StepLog {
  session: Session;
  profile: Profile;
  policy: CallPolicy;
}

/** A step that cannot be written down is still done, and its caller must hear that. */
export function keepEntry({ session, profile, policy }: StepLog, entry: Entry): void {
  try {
    appendEntry(session, JSON.parse(maskedJson(JSON.stringify(entry), (text) => policy.masked(text))));
  } catch (error) {
    profile.logFault(error);
  }
}

/** Runs a command's handler, and keeps what it did for `export`. `subject` gives the tab that it is about. */
export async function keepingSteps(
  log: StepLog,
  subject: () => TabInfo | undefined,
  handler: () => Promise<Outcome<unknown>>,
): Promise<Outcome<unknown>> {
  const before = subject();
  const earlier = new Set(queuedEvents(log.session));
  const outcome = await handler();
  // Masked before they become code, whose escapes the mask would not know.
  const steps = maskedData(log.policy.mask, outcome.steps ?? []);
  const tab = steps.length > 0 ? (before?.id ?? subject()?.id) : undefined;
  if (tab === undefined) return outcome;
  const entries = steps.flatMap((step) => entriesOf(step, { tab, url: before?.url }));
  const events = queuedEvents(log.session).filter((event) => !earlier.has(event));
  for (const entry of [...entries, ...events.flatMap((event) => sequelsOf(event, tab))]) keepEntry(log, entry);
  return outcome;
}

function queuedEvents(session: Session): Event[] {
  const events = session.events.take();
  for (const event of events) session.events.add(event);
  return events;
}

function sequelsOf(event: Event, tab: string): Entry[] {
  if (event.type === 'tab_opened') return [{ type: 'popup', tab: event.tab.id }];
  return event.type === 'download' && event.state === 'saved' ? [{ type: 'download', tab }] : [];
}
