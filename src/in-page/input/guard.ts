// The rules by which the input guard judges a gesture's events as they arrive.

import { activeElement, contains, elementAt } from '../dom/tree.ts';
import { keepsItsRecord, resolve, unchangedElement } from '../refs/resolve.ts';
import { doc } from '../state/document-state.ts';
import type { GuardRule } from '../state/input-guard.ts';
import { judgeHit } from './hit-test.ts';

function arm(input: GuardRule['input'], until: string, judge: GuardRule['judge']): void {
  doc.listen();
  doc.guard.arm({ input, until, judge });
}

/** Lets a press through only if it reaches the element, and that is still what its handle stands for. */
export function guardPointer(handle: number, element: Element, until: string): void {
  const markup = element.outerHTML;
  // The pointer's arrival can show more of an element's words, such as a tip. That makes it no other.
  const isUnchanged = (): boolean =>
    unchangedElement(handle) === element || (element.outerHTML === markup && keepsItsRecord(handle, element));
  arm('pointer', until, (event, before) => {
    const { clientX, clientY } = event as MouseEvent;
    // An event's target is exact, but stops at a closed shadow root.
    const [target] = event.composedPath();
    const hit = target instanceof Element && !contains(target, element) ? target : elementAt(clientX, clientY);
    const reaches = judgeHit(element, hit) !== 'other';
    if (before === 'unseen') return reaches && isUnchanged() ? 'delivered' : 'blocked';
    const isSecondPress = event.type === 'pointerdown';
    if (event.type !== 'click' && !isSecondPress) return before;
    if (reaches) return keepsItsRecord(handle, element, true) ? 'delivered' : 'stopped';
    // A first click that removes its row brings the next row under the pointer.
    if (isSecondPress && !element.isConnected && resolve(handle).is === 'stale') return 'stopped';
    // The press may rightly have opened something over the element.
    return 'split';
  });
}

/** Blocks all presses. Those that are meant for a child frame never pass through its parent. */
export function guardFrame(until: string): void {
  arm('pointer', until, () => 'blocked');
}

/** Lets the next key or text through only if the field has the focus. */
export function guardText(field: Element): void {
  arm('text', 'first', () => {
    const active = activeElement() ?? document.body;
    return contains(field, active) || ((active as HTMLElement).isContentEditable && contains(active, field))
      ? 'delivered'
      : 'blocked';
  });
}
