// Masks the parts of a receipt that can hold a page's words. Codes, ids and paths stay, since callers go by them.
import { z } from 'zod';
import type { Mask } from '../policy/mask.ts';
import type { Event, TabInfo } from '../protocol/receipt.ts';
import type { RefusalDetails } from '../protocol/refusal.ts';
import type { Outcome, Part } from './outcome.ts';

const OUR_OWN_FIELDS = new Set(['type', 'kind', 'state', 'path', 'mimeType', 'method']);
/** The fields of a view's data by which a renderer tells cases apart. Their words are ours, whatever a password is. */
const DISCRIMINANTS = new Set(['type', 'kind', 'role', 'states', 'result', 'reason', 'action']);

/** `result` is the declared type of the outcome's value. */
export function maskedOutcome(mask: Mask | undefined, outcome: Outcome<unknown>, result?: z.ZodType): Outcome<unknown> {
  if (!mask) return outcome;
  const masked = (part: Part): Part =>
    typeof part === 'string'
      ? part
      : { ...part, data: part.isJson ? mask.value(part.data) : maskedData(mask, part.data) };
  const { text, value, refusal } = outcome;
  const { hits } = mask;
  const parts = [text].flat().map(masked);
  return {
    ...outcome,
    text: parts,
    wasMasked: mask.hits > hits,
    value: maskedValue(mask, value, result),
    refusal: refusal && maskedRefusal(mask, refusal),
  };
}

/** Declared field names, choices and numbers are tabyard's own, and stay, so that the value keeps its type. */
function maskedValue(mask: Mask, value: unknown, type: z.core.$ZodType | undefined): unknown {
  if (value === undefined || value === null) return value;
  if (type instanceof z.ZodOptional || type instanceof z.ZodNullable) return maskedValue(mask, value, type.unwrap());
  if (type instanceof z.ZodNumber || type instanceof z.ZodEnum) return value;
  if (type instanceof z.ZodArray) return (value as unknown[]).map((item) => maskedValue(mask, item, type.element));
  if (!(type instanceof z.ZodObject)) return mask.value(value);
  const fields = Object.entries(value).map(([name, field]) => [name, maskedValue(mask, field, type.shape[name])]);
  return Object.fromEntries(fields);
}

export function maskedRefusal(mask: Mask | undefined, refusal: RefusalDetails): RefusalDetails {
  return mask
    ? { ...refusal, message: mask.text(refusal.message), next: refusal.next && mask.text(refusal.next) }
    : refusal;
}

/** A copy of arrays and plain objects with their strings masked. An object that occurs twice is copied once. */
export function maskedData<Data>(mask: Mask | undefined, data: Data): Data {
  if (!mask) return data;
  const copies = new Map<object, unknown>();
  const masked = (value: unknown): unknown => {
    if (typeof value === 'string') return mask.text(value);
    if (Array.isArray(value)) return value.map(masked);
    if (typeof value !== 'object' || value === null || Buffer.isBuffer(value)) return value;
    if (!copies.has(value)) {
      const fields = Object.entries(value).map(([name, field]) => [
        name,
        DISCRIMINANTS.has(name) ? field : masked(field),
      ]);
      copies.set(value, Object.fromEntries(fields));
    }
    return copies.get(value);
  };
  return masked(data) as Data;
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
