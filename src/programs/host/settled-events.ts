import type { Event } from '../../protocol/receipt.ts';
import type { Session } from '../../sessions/session.ts';
import { counted, quoted, shortened } from '../../view/line.ts';

/**
 * Takes back the events that a program has overtaken. Each of them asks the reader for something, such as answering a
 * dialog or selecting a tab, that the program has done.
 */
export function dropSettledEvents(session: Session, answeredChoosers: number): void {
  const events = session.events.take();
  const tabs = [...session.tabs.values()].map(({ tab }) => tab);
  const passing = new Set(
    events.flatMap((event) => (event.type === 'tab_opened' && !session.tabs.has(event.tab.id) ? event.tab.id : [])),
  );
  let choosers = answeredChoosers;
  const current = (event: Event): Event | undefined => {
    if (event.type === 'tab_opened' || event.type === 'tab_closed')
      return passing.has(event.tab.id) ? undefined : event;
    if (event.type === 'file_chooser') return choosers-- > 0 ? undefined : event;
    if (event.type !== 'dialog' || tabs.some(({ dialog }) => dialog === event)) return event;
    return { type: 'notice', text: `${event.kind} dialog ${quoted(shortened(event.message, 200))} was answered` };
  };
  for (const event of events.flatMap((given) => current(given) ?? [])) session.report(event);
  if (passing.size > 0) session.notify(`${counted(passing.size, 'tab')} opened and closed`);
}
