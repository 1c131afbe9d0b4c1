import type { Event, Outcome, TabInfo } from '../../protocol/receipt.ts';
import type { Step } from '../../protocol/step.ts';
import { entriesOf } from '../replay/commands.ts';
import type { Entry } from '../replay/entry.ts';
import { appendEntry } from '../replay/log.ts';
import type { Call } from './call.ts';
import { maskedJson } from './masked-json.ts';

/** A batch hands on the steps of its commands. */
const kept = new WeakSet<Step>();

/** A step that cannot be written down is still done, and its caller must hear that. */
export function keepEntry(call: Call, entry: Entry): void {
  const { session, profile } = call.runtime;
  try {
    appendEntry(session, JSON.parse(maskedJson(JSON.stringify(entry), call.mask)));
  } catch (error) {
    profile.logFault(error);
  }
}

/** Runs a command's handler, and keeps what it did for `export`. `subject` gives the tab that it is about. */
export async function keepingSteps(
  call: Call,
  subject: () => TabInfo | undefined,
  handler: () => Promise<Outcome & { steps?: Step[] }>,
): Promise<Outcome> {
  const before = subject();
  const earlier = new Set(queuedEvents(call));
  const outcome = await handler();
  const steps = (outcome.steps ?? []).filter(isNew);
  const tab = steps.length > 0 ? (before?.id ?? subject()?.id) : undefined;
  if (tab === undefined) return outcome;
  const entries = steps.flatMap((step) => entriesOf(step, { tab, url: before?.url }));
  const events = queuedEvents(call).filter((event) => !earlier.has(event));
  for (const entry of [...entries, ...events.flatMap((event) => sequelsOf(event, tab))]) keepEntry(call, entry);
  return outcome;
}

function isNew(step: Step): boolean {
  return !kept.has(step) && Boolean(kept.add(step));
}

function queuedEvents({ runtime: { session } }: Call): Event[] {
  const events = session.events.take();
  for (const event of events) session.events.add(event);
  return events;
}

function sequelsOf(event: Event, tab: string): Entry[] {
  if (event.type === 'tab_opened') return [{ type: 'popup', tab: event.tab.id }];
  return event.type === 'download' && event.state === 'saved' ? [{ type: 'download', tab }] : [];
}
