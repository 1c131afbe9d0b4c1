// What a page says in passing: messages that are gone before anyone looks, and fields that hold a form back.

import type { Remarks } from '../../protocol/page-api.ts';
import { isElement, isRendered, styleOf, tidy } from '../dom/tree.ts';
import { Describer } from '../refs/describe.ts';
import { MESSAGES, watch } from '../state/change-log.ts';
import { isSecret } from '../widgets/values.ts';
import { BUSY_WORDS } from './quiet.ts';

const MOST_REMARKS = 8;
const LONGEST_MESSAGE = 300;
const messages = new Map<string, HTMLElement>();
const invalid = new Map<Element, string>();

watch.subscribe((records) => {
  const holders = new Set<Element | null | undefined>();
  for (const { target, addedNodes, removedNodes } of records.slice(0, 50)) {
    if (addedNodes.length > 0 || removedNodes.length === 0) {
      holders.add((isElement(target) ? target : target.parentElement)?.closest(MESSAGES));
    }
    for (const node of [...addedNodes].slice(0, 5).filter(isElement)) {
      holders.add(node.matches(MESSAGES) || isPopUp(node) ? node : node.querySelector(MESSAGES));
    }
  }
  for (const holder of holders) if (holder instanceof HTMLElement) note(holder);
});

watch.onRoot((root) => root.addEventListener('invalid', noteInvalid, true));

/** A toast that says nothing of itself still floats, near the top of the tree. */
function isPopUp(element: Element): boolean {
  return element.parentElement === document.body && styleOf(element).position === 'fixed';
}

function note(holder: HTMLElement): void {
  if ((holder.textContent?.length ?? 0) > LONGEST_MESSAGE * 3 || !isRendered(holder) || holder.offsetWidth <= 1) return;
  const text = tidy(holder.innerText);
  if (!text || text.length > LONGEST_MESSAGE || BUSY_WORDS.test(text)) return;
  // A countdown is one message.
  for (const [earlier, element] of messages) {
    if (element === holder && earlier.replace(/\d+/g, '') === text.replace(/\d+/g, '')) messages.delete(earlier);
  }
  messages.set(text, holder);
  if (messages.size > MOST_REMARKS) messages.delete(messages.keys().next().value as string);
}

function noteInvalid({ target }: Event): void {
  const field = target as HTMLInputElement;
  if (invalid.size < MOST_REMARKS) invalid.set(field, field.validationMessage);
}

/** What is still on the page is left to the snapshot. */
export function takeRemarks(): Remarks {
  const isShown = (text: string, holder: HTMLElement): boolean =>
    holder.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
    tidy(holder.innerText).includes(text);
  const gone = [...messages].filter(([text, holder]) => !isShown(text, holder)).map(([text]) => text);
  const describer = new Describer();
  const remarks = {
    messages: gone.filter((text) => !gone.some((other) => other !== text && other.includes(text))),
    invalid: [...invalid]
      .filter(([field]) => field.isConnected && field.matches(':invalid'))
      .map(([field, message]) => {
        const { value } = field as HTMLInputElement;
        return {
          field: describer.describe(field),
          message: isSecret(field) && value ? message.replaceAll(value, '••••') : message,
        };
      }),
  };
  messages.clear();
  invalid.clear();
  return remarks;
}
