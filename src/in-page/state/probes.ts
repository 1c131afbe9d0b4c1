// Closed shadow roots and frames' ids are hidden from scripts. Elements that may have one wait here for the engine.
import { shadowOf } from '../dom/tree.ts';

const BLOCK_HOSTS = /^(div|section|article|aside|header|footer|main|nav|body)$/;
const MOST_AT_ONCE = 5000;

/** The height that an element had when it was probed. A host that gets its root later changes it. */
const probedAt = new WeakMap<Element, number>();
const frameIds = new WeakMap<Element, string>();
const waiting = new Set<Element>();
let handedOver: Element[] = [];

export function suspectRoot(element: Element): void {
  const tag = element.localName;
  const isBare = tag.includes('-') || (!element.firstChild && (tag === 'span' || tag === 'p' || BLOCK_HOSTS.test(tag)));
  if (!(isBare || BLOCK_HOSTS.test(tag)) || shadowOf(element)) return;
  const height = isBare ? ((element as Partial<HTMLElement>).offsetHeight ?? 0) : 0;
  if (probedAt.get(element) === height || waiting.size >= MOST_AT_ONCE) return;
  probedAt.set(element, height);
  waiting.add(element);
}

/** An element that is put back into the page holds a new frame, so the engine can ask for a fresh look. */
export function frameIdOf(element: Element, isNew: boolean): string | undefined {
  if (isNew) frameIds.delete(element);
  if (!frameIds.has(element)) waiting.add(element);
  return frameIds.get(element);
}

export const hasUnprobed = (): boolean => waiting.size > 0;

export function takeUnprobed(): Element[] {
  handedOver = [...waiting];
  waiting.clear();
  return handedOver;
}

/** For each element that was handed over, its frame's id or nothing. */
export function noteFrames(ids: (string | null)[]): void {
  ids.forEach((id, index) => {
    if (id) frameIds.set(handedOver[index] as Element, id);
  });
  handedOver = [];
}
