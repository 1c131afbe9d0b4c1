import type { PageApi } from '../../protocol/page-api.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { elementOf } from '../refs/handles.ts';
import { roleOf } from '../semantics/roles.ts';
import { isSecret, rawValueOf, shownValueOf } from '../widgets/values.ts';

const LONGEST = 10_000_000;

export const property: PageApi['property'] = (handle, kind, name = '') => {
  const element = elementOf(handle);
  if (kind === 'value' || (kind === 'attr' && /^value$/i.test(name) && isSecret(element))) {
    if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ value }) => value).join(', ');
    return isSecret(element) || !element.matches('input')
      ? shownValueOf(element, roleOf(element))
      : rawValueOf(element);
  }
  if (kind === 'attr') return element.getAttribute(name);
  const text =
    kind === 'html' ? htmlOf(element) : element instanceof HTMLElement ? element.innerText : element.textContent;
  if (text && text.length > LONGEST) {
    const cause = `The ${kind} has ${text.length} characters, and may have ${LONGEST}.`;
    throw new Refusal('too_large', cause, 'get a smaller element');
  }
  return text;
};

/** The element's HTML without the `value` attributes of secret fields, into which frameworks copy a password. */
function htmlOf(element: Element): string {
  const fieldsOf = (root: Element): Element[] => [root, ...root.querySelectorAll('input')];
  // A copy in a document of its own loads no pictures and makes no custom elements.
  const copy = document.implementation.createHTMLDocument().importNode(element, true);
  const copies = fieldsOf(copy);
  for (const [index, field] of fieldsOf(element).entries())
    if (isSecret(field)) copies[index]?.removeAttribute('value');
  return copy.outerHTML;
}
