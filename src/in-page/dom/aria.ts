import { INTERNALS_ANSWER_EVENT, INTERNALS_QUESTION_EVENT } from '../../protocol/hooks.ts';

/** An ARIA attribute such as `role`, or else what a custom element has declared in its place from within. */
export function ariaOf(element: Element, name: string): string | null {
  return element.getAttribute(name) ?? (element.localName.includes('-') ? declaredWithin(element, name) : null);
}

/** The hook in the page's world answers during the question. The page could too, so the answer may be anything. */
function declaredWithin(element: Element, name: string): string | null {
  let value: unknown;
  const hear = (event: Event): void => {
    try {
      value = new Map(JSON.parse((event as CustomEvent<string>).detail)).get(name);
    } catch {
      value = undefined;
    }
  };
  element.addEventListener(INTERNALS_ANSWER_EVENT, hear);
  element.dispatchEvent(new Event(INTERNALS_QUESTION_EVENT));
  element.removeEventListener(INTERNALS_ANSWER_EVENT, hear);
  return typeof value === 'string' ? value : null;
}
