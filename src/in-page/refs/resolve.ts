import type { Resolution } from '../../protocol/page-api.ts';
import type { PageNode } from '../../protocol/page-tree.ts';
import { GENERIC_ROLES, type Role } from '../../protocol/roles.ts';
import { sameMeaning } from '../../text/meaning.ts';
import { elementsWhere } from '../dom/tree.ts';
import { nameOf } from '../naming/names.ts';
import { surfaceOf } from '../rendering/surface.ts';
import { isRendered } from '../rendering/visibility.ts';
import { NAMED_ONLY, roleOf } from '../semantics/roles.ts';
import { doc } from '../state/document-state.ts';
import type { HandleEntry, RecordReading } from '../state/handle-table.ts';
import { Describer } from './describe.ts';
import { fits, hadDuplicate } from './handles.ts';

/** The element's role now. A generic one stays, since it depends on listeners and styles, which are no part of it. */
function roleNow(element: Element, seen: HandleEntry): Role {
  return GENERIC_ROLES.has(seen.role) && !element.hasAttribute('role') ? seen.role : (roleOf(element) ?? 'generic');
}

/** The element behind a handle, if it is still what it was. */
export function unchangedElement(handle: number, describer = new Describer()): Element | undefined {
  const seen = doc.handles.get(handle);
  const element = seen?.element.deref();
  if (!seen || !element?.isConnected) return undefined;
  return fits(seen, element, describer.identify(element, roleNow(element, seen)), describer.records)
    ? element
    : undefined;
}

/** A list or a region that still has its own name. A drag moves the texts by which its record was known. */
export function namedContainer(handle: number): Element | undefined {
  const seen = doc.handles.get(handle);
  const element = seen?.element.deref();
  if (!seen || !element?.isConnected || !NAMED_ONLY.has(seen.role) || !seen.name) return undefined;
  return nameOf(element, seen.role) === seen.name ? element : undefined;
}

/**
 * Whether the element is still in the record that it was seen in, whatever it is called by now. With `mayGrow`, words
 * may have been added to that, as a press adds a popup's or a hint for screen readers.
 */
export function keepsItsRecord(handle: number, element: Element, mayGrow = false): boolean {
  const seen = doc.handles.get(handle);
  if (!seen) return false;
  const describer = new Describer();
  const { record } = describer.identify(element, roleNow(element, seen));
  if (describer.records.isSame(seen.record, record, false)) return true;
  return mayGrow && hasGrown(seen.record, record);
}

function hasGrown(seen: RecordReading | undefined, now: RecordReading | undefined): boolean {
  if (!seen || !now) return !seen;
  const rest = [...now.texts];
  const keepsAll = seen.texts.every((text) => rest.splice(0, rest.indexOf(text) + 1).length > 0);
  return keepsAll && hasGrown(seen.outer, now.outer);
}

export function resolve(handle: number): Resolution {
  const seen = doc.handles.get(handle);
  if (!seen) return { is: 'stale', candidates: [] };
  const describer = new Describer();
  const describe = (element: Element): PageNode => describer.describe(element, roleNow(element, seen));
  const same = unchangedElement(handle, describer);
  if (same) return { is: 'same', node: describe(same) };

  const element = seen.element.deref();
  const found = lookalikes(seen, describer);
  // In a list that is new, an item that stands apart from the others is known for one only once those have been read.
  const matches = found.length === 0 && seen.record ? lookalikes(seen, new Describer()) : found;
  const [match] = matches;
  // Only a new element can be the old one rendered again. One that stood beside it is something else.
  const isRerendered =
    match && matches.length === 1 && !element?.isConnected && doc.changes.wasAddedSince(match, seen.seenAt);
  if (isRerendered && !hadDuplicate(seen)) return { is: 'rerendered', node: describe(match) };
  return {
    is: 'stale',
    was: { key: 0, role: seen.role, name: seen.name, record: seen.recordLabel },
    now: element?.isConnected ? describe(element) : undefined,
    // Where twins could not be told apart, or one reads differently, the one that is left may be another record's.
    candidates: (hadDuplicate(seen) ? [] : matches.slice(0, 5).map(describe)).filter(({ record = '' }) =>
      sameMeaning(seen.recordLabel ?? '', record),
    ),
  };
}

function lookalikes(seen: HandleEntry, describer: Describer): Element[] {
  const isGeneric = GENERIC_ROLES.has(seen.role);
  return elementsWhere(document, (element) => {
    if (isGeneric ? element.localName !== seen.tag : roleOf(element) !== seen.role) return false;
    if (!isRendered(surfaceOf(element))) return false;
    return fits(seen, element, describer.identify(element, roleNow(element, seen)), describer.records, true);
  }).filter((element, _, all) => !isGeneric || !all.some((other) => other !== element && element.contains(other)));
}
