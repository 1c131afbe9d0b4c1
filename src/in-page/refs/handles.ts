// A handle names an element as it was seen: its role, its name and its record. When those change, it gets a new one.

import { Refusal } from '../../protocol/refusal.ts';
import { GENERIC_ROLES, type Role } from '../../protocol/roles.ts';
import { sameMeaning } from '../../text/meaning.ts';
import { watch } from '../state/change-log.ts';
import type { LiveRecord, RecordReader, RecordReading } from './records.ts';

export interface Identity {
  role: Role;
  name: string;
  record: LiveRecord | undefined;
}

export interface Sighting {
  handle: number;
  element: WeakRef<Element>;
  tag: string;
  role: Role;
  name: string;
  record: RecordReading | undefined;
  /** The document's count of changes when the element was last seen. */
  seenAt: number;
}

const MOST_SIGHTINGS = 100_000;
const sightings = new Map<number, Sighting>();
let latest = new WeakMap<Element, Sighting>();
let lastHandle = 0;

export function restartHandles(base: number): void {
  sightings.clear();
  latest = new WeakMap();
  lastHandle = base;
}

export function handleFor(element: Element, identity: Identity, records: RecordReader): number {
  const { role, name } = identity;
  const record = identity.record?.kept;
  const known = latest.get(element);
  if (known && fits(known, element, identity, records)) {
    known.name = name;
    known.record = record;
    known.seenAt = watch.changes;
    return known.handle;
  }
  const sighting = {
    handle: ++lastHandle,
    element: new WeakRef(element),
    tag: element.localName,
    role,
    name,
    record,
    seenAt: watch.changes,
  };
  latest.set(element, sighting);
  sightings.set(sighting.handle, sighting);
  sightings.delete(lastHandle - MOST_SIGHTINGS);
  return sighting.handle;
}

/** Whether `element`, now known as `identity`, is what was sighted. `strict` is for an element other than that one. */
export function fits(seen: Sighting, element: Element, now: Identity, records: RecordReader, strict = false): boolean {
  if (seen.role !== now.role && !(GENERIC_ROLES.has(seen.role) && GENERIC_ROLES.has(now.role))) return false;
  const sameName = sameMeaning(seen.name, now.name) || isWholeRecord(element, now);
  return sameName && records.isSame(seen.record, now.record, strict);
}

/** A chat in a list is named by its last message too, but known by its leading text as any record is. */
function isWholeRecord(element: Element, { role, record }: Identity): boolean {
  if (!record || record.titled || record.texts.length < 2 || role === 'button') return false;
  return (
    record.element === element || (record.element === element.parentElement && record.element.childElementCount === 1)
  );
}

export function sightingOf(handle: number): Sighting | undefined {
  return sightings.get(handle);
}

/** Other elements that could not have been told from this one when it was seen. */
export function hadTwin(seen: Sighting): boolean {
  const chainOf = (record: RecordReading | undefined): string =>
    record ? `${record.texts.join('\0')}\n${chainOf(record.outer)}` : '';
  const chain = chainOf(seen.record);
  for (const other of sightings.values()) {
    const isAlike =
      other !== seen && other.role === seen.role && other.name === seen.name && chainOf(other.record) === chain;
    const element = isAlike ? other.element.deref() : undefined;
    if (
      isAlike &&
      other.seenAt >= seen.seenAt &&
      !(element && watch.wasAddedSince(element, seen.seenAt)) &&
      element !== seen.element.deref()
    ) {
      return true;
    }
  }
  return false;
}

/** The element behind a handle, whatever it is called by now. */
export function elementOf(handle: number): Element {
  const element = sightings.get(handle)?.element.deref();
  if (!element?.isConnected) throw new Refusal('ref_stale', 'The element has left the page.', 'snapshot');
  return element;
}
