// The last check, as the event arrives: if the page has shifted since aiming, the page never hears of the event.

import type { Verdict } from '../../protocol/page-api.ts';
import { activeElement, contains, elementAt } from '../dom/tree.ts';
import { keepsItsRecord, resolve, unchangedElement } from '../refs/resolve.ts';
import { watch } from '../state/change-log.ts';
import { runsCallbacks } from '../state/clock.ts';
import { followDrags } from '../state/native-drag.ts';
import { judgeHit } from './hit-test.ts';

interface Guard {
  events: readonly string[];
  /** The event that ends the gesture. */
  until: string;
  expires: number;
  verdict: Verdict;
  ended: boolean;
  judge(event: Event, isFirst: boolean): Verdict;
}

const POINTER_EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'dblclick',
  'auxclick',
  'contextmenu',
];
const TEXT_EVENTS = ['keydown', 'beforeinput'];
/** A guard that nobody lifts, because the daemon has died, must not go on swallowing the person's clicks. */
const LIFETIME_MS = 10_000;

let guard: Guard | undefined;

const swallows = (verdict: Verdict): boolean => verdict === 'blocked' || verdict === 'stopped';

function onEvent(event: Event): void {
  if (
    !guard ||
    guard.ended ||
    !event.isTrusted ||
    !guard.events.includes(event.type) ||
    performance.now() > guard.expires
  )
    return;
  watch.catchUp();
  if (!swallows(guard.verdict)) guard.verdict = guard.judge(event, guard.verdict === 'unseen');
  if (swallows(guard.verdict)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (event.type === guard.until || guard.until === 'first') guard.ended = true;
}

/** Listeners run in the order of their adding, so this is done before the page's scripts, and again after `document.open`. */
export function listenFirst(): void {
  for (const type of [...POINTER_EVENTS, ...TEXT_EVENTS]) addEventListener(type, onEvent, true);
  followDrags();
}

function set(events: readonly string[], until: string, judge: Guard['judge']): void {
  listenFirst();
  guard = {
    events,
    until,
    judge,
    verdict: 'unseen',
    ended: false,
    expires: performance.now() + LIFETIME_MS,
  };
}

export function guardPointer(handle: number, element: Element, until: string): void {
  const markup = element.outerHTML;
  // The pointer's arrival can show more of an element's words, such as a tip. That makes it no other.
  const isUnchanged = (): boolean =>
    unchangedElement(handle) === element || (element.outerHTML === markup && keepsItsRecord(handle, element));
  set(POINTER_EVENTS, until, (event, isFirst) => {
    const { clientX, clientY } = event as MouseEvent;
    // An event's target is exact, but stops at a closed shadow root.
    const [target] = event.composedPath();
    const hit = target instanceof Element && !contains(target, element) ? target : elementAt(clientX, clientY);
    const reaches = judgeHit(element, hit) !== 'other';
    if (isFirst) return reaches && isUnchanged() ? 'delivered' : 'blocked';
    const isSecondPress = event.type === 'pointerdown';
    if (event.type !== 'click' && !isSecondPress) return guard?.verdict ?? 'unseen';
    if (reaches) return keepsItsRecord(handle, element) ? 'delivered' : 'stopped';
    // A first click that removes its row brings the next row under the pointer.
    if (isSecondPress && !element.isConnected && resolve(handle).is === 'stale') return 'stopped';
    // The press may rightly have opened something over the element.
    return 'split';
  });
}

/** Input that is meant for a child frame never passes through its parent. Whatever comes here has gone astray. */
export function guardFrame(until: string): void {
  set(POINTER_EVENTS, until, () => 'blocked');
}

export function guardText(field: Element): void {
  set(TEXT_EVENTS, 'first', () => {
    const active = activeElement() ?? document.body;
    return contains(field, active) || ((active as HTMLElement).isContentEditable && contains(active, field))
      ? 'delivered'
      : 'blocked';
  });
}

export function liftGuard(): Verdict {
  const lifted = guard;
  guard = undefined;
  if (!runsCallbacks()) return 'unguarded';
  // An element that is replaced between press and release gets no click at all.
  const lostClick = lifted?.verdict === 'delivered' && !lifted.ended && lifted.until === 'click';
  return lostClick ? 'split' : (lifted?.verdict ?? 'unseen');
}
