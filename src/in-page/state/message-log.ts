import { styleOf } from '../dom/style.ts';
import { tidy } from '../dom/text.ts';
import { isElement } from '../dom/tree.ts';
import { isRendered } from '../rendering/visibility.ts';

/** Matches the elements in which pages put toasts, alerts and errors. */
export const MESSAGES =
  '[role=alert], [role=status], [aria-live]:not([aria-live=off]), output, [class*=toast i], [class*=snack i], ' +
  '[class*=notif i], [class*=alert i], [class*=flash i], [class*=error i]';
/** Matches a text that only says that the page is at work. */
export const BUSY_WORDS = /^(?:(?:\p{L}+ing(?: \p{L}+){0,3}|please wait) ?(?:\.\.\.|…)|loading)$/iu;
/** Matches a dropdown's list, which is placed as a toast is and says nothing. */
const CHOICES = '[role=listbox], [role=menu], [role=option]';
const MOST_MESSAGES = 8;
const LONGEST_MESSAGE = 300;

/** The messages that the page has shown, if only for a moment, and the fields that have held a form back. */
export class MessageLog {
  private shown = new Map<string, HTMLElement>();
  private invalid = new Map<Element, string>();

  onMutations(records: MutationRecord[]): void {
    const holders = new Set<Element | null | undefined>();
    for (const { target, addedNodes, removedNodes } of records.slice(0, 50)) {
      if (addedNodes.length > 0 || removedNodes.length === 0) {
        holders.add((isElement(target) ? target : target.parentElement)?.closest(MESSAGES));
      }
      for (const node of [...addedNodes].slice(0, 5).filter(isElement)) {
        holders.add(node.matches(MESSAGES) || isToast(node) ? node : node.querySelector(MESSAGES));
      }
    }
    for (const holder of holders) if (holder instanceof HTMLElement) this.note(holder);
  }

  noteInvalid({ target }: Event): void {
    const field = target as HTMLInputElement;
    if (this.invalid.size < MOST_MESSAGES) this.invalid.set(field, field.validationMessage);
  }

  /** Empties the log. Gives each text with the element that showed it, and each field with the browser's message. */
  take(): { shown: Map<string, HTMLElement>; invalid: Map<Element, string> } {
    const { shown, invalid } = this;
    this.shown = new Map();
    this.invalid = new Map();
    return { shown, invalid };
  }

  private note(holder: HTMLElement): void {
    if ((holder.textContent?.length ?? 0) > LONGEST_MESSAGE * 3) return;
    if (!isRendered(holder) || holder.offsetWidth <= 1) return;
    if (holder.matches(CHOICES) || holder.querySelector(CHOICES)) return;
    const text = tidy(holder.innerText);
    if (!text || text.length > LONGEST_MESSAGE || BUSY_WORDS.test(text)) return;
    // A countdown is one message.
    for (const [earlier, element] of this.shown) {
      if (element === holder && earlier.replace(/\d+/g, '') === text.replace(/\d+/g, '')) this.shown.delete(earlier);
    }
    this.shown.set(text, holder);
    if (this.shown.size > MOST_MESSAGES) this.shown.delete(this.shown.keys().next().value as string);
  }
}

/** Whether an element is placed as toasts are, even those with no role or class: fixed, at the top of the tree. */
function isToast(element: Element): boolean {
  return element.parentElement === document.body && styleOf(element).position === 'fixed';
}
