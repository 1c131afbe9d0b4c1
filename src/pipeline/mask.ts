// Masks the parts of a receipt that can hold a page's words. Codes, ids and paths stay, since callers go by them.
import type { Mask } from '../policy/mask.ts';
import type { Event, Outcome, TabInfo } from '../protocol/receipt.ts';

const OUR_OWN_FIELDS = new Set(['type', 'kind', 'state', 'path', 'mimeType', 'method']);

export function maskedOutcome(mask: Mask | undefined, outcome: Outcome): Outcome {
  if (!mask) return outcome;
  const { text, value, refusal } = outcome;
  return {
    ...outcome,
    text: mask.text(text),
    value: mask.value(value),
    refusal: refusal && {
      ...refusal,
      message: mask.text(refusal.message),
      next: refusal.next && mask.text(refusal.next),
    },
  };
}

export function maskedTab(mask: Mask | undefined, tab: TabInfo | undefined): TabInfo | undefined {
  return mask && tab ? { ...tab, url: mask.text(tab.url), title: mask.text(tab.title) } : tab;
}

export function maskedEvents(mask: Mask | undefined, events: Event[]): Event[] {
  if (!mask) return events;
  const masked = (field: string, value: unknown): unknown => {
    if (field === 'tab') return maskedTab(mask, value as TabInfo);
    return OUR_OWN_FIELDS.has(field) || typeof value === 'number' ? value : mask.value(value);
  };
  return events.map(
    (event) =>
      Object.fromEntries(Object.entries(event).map(([field, value]) => [field, masked(field, value)])) as Event,
  );
}
