// Keeps a search from telling a right guess at a secret from a wrong one. To it, a page holds no secret.
import { elementsWhere } from '../dom/tree.ts';
import { isSecret } from '../widgets/values.ts';

/** The daemon masks nothing shorter. */
const SHORTEST = 3;
/** In a selector as the browser writes it: a test of an attribute's value, or else a string, which is passed over. */
const VALUE_TEST = /\[((?:[^\]"\\]|\\.)+?)[~|^$*]?="(?:[^"\\]|\\.)*"(?: [is])?\]|"(?:[^"\\]|\\.)*"/g;

/** The secrets that may be in this document: those given, and what its secret fields hold. */
export function secretsWith(stored: string[]): string[] {
  const fields = elementsWhere(document, (element) => element.localName === 'input' && isSecret(element));
  const values = fields.flatMap((field) => [(field as HTMLInputElement).value, field.getAttribute('value') ?? '']);
  return [...new Set([...stored, ...values])].filter(({ length }) => length >= SHORTEST);
}

export function withoutSecrets(text: string, secrets: string[]): string {
  return secrets.reduce((masked, secret) => masked.replaceAll(secret, '***'), text);
}

/** A selector whose tests of a value fail on every attribute that holds a secret. It throws if it is not valid. */
export function blindToSecrets(selector: string, secrets: string[]): string {
  if (secrets.length === 0 || !selector.includes('=')) return selector;
  document.createDocumentFragment().querySelector(selector);
  // The browser's own spelling has no comments, escaped letters or bare values to get a test past us.
  const sheet = new CSSStyleSheet();
  sheet.insertRule(`${selector}{}`);
  return (sheet.cssRules[0] as CSSStyleRule).selectorText.replace(VALUE_TEST, (test, name?: string) =>
    name ? `${test}:not(${secrets.map((secret) => `[${name}*="${CSS.escape(secret)}"]`).join()})` : test,
  );
}
