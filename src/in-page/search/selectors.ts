// Selectors by which other tools can find an element.

import type { PageApi } from '../../protocol/page-api.ts';
import { childElementsOf, classOf } from '../dom/tree.ts';
import { nameOf, saidOnce } from '../naming/names.ts';
import { elementOf } from '../refs/handles.ts';
import { RecordReader } from '../refs/records.ts';
import { isRendered } from '../rendering/visibility.ts';
import { doc } from '../state/document-state.ts';

/** Matches the ids that frameworks number anew with each render. */
const GENERATED = /\d{3}|^[:«_]|[:-]r\w{1,3}[:_]|[-_]\d+$/;

export const addressOf: PageApi['addressOf'] = (handle) => {
  const element = elementOf(handle);
  const { name = '', role = 'generic' } = doc.handles.get(handle) ?? {};
  const records = new RecordReader();
  const record = records.labelled(element, records.recordOf(element), name)?.element;
  const root = element.getRootNode() as Document | ShadowRoot;
  const testId = element.getAttribute('data-testid');
  const isOwnId = testId && root.querySelectorAll(`[data-testid="${CSS.escape(testId)}"]`).length === 1;
  const { textContent } = element;
  const twin = [...(record ?? root).querySelectorAll(CSS.escape(element.localName))].some(
    (other) =>
      other !== element && other.textContent === textContent && isRendered(other) && nameOf(other, role) === name,
  );
  return {
    css: cssOf(element),
    testId: isOwnId ? testId : undefined,
    recordCss: record && kindOf(record),
    twin: twin || undefined,
    // Other tools go by the browser's name, where a snapshot says a doubled one once.
    ...(saidOnce(name, element) !== name && { name: nameOf(element, role) }),
  };
};

function kindOf(record: Element): string {
  const role = record.getAttribute('role');
  if (role) return `[role="${CSS.escape(role)}"]`;
  const [first] = /^(tr|li|article)$/.test(record.localName) ? [] : classOf(record).trim().split(/\s+/);
  return CSS.escape(record.localName) + (first ? `.${CSS.escape(first)}` : '');
}

/** A selector that finds this element alone, by way of the nearest ancestor that has a name of its own. */
export function cssOf(element: Element): string {
  const root = element.getRootNode() as Document | ShadowRoot;
  const parts: string[] = [];
  for (let step: Element | null = element; step; step = step.parentElement) {
    const own = uniqueSelectorOf(step, root);
    parts.unshift(own ?? placeOf(step));
    if (own) break;
  }
  const path = parts.join(' > ');
  return root instanceof ShadowRoot ? `${cssOf(root.host)} ${path}` : path;
}

function uniqueSelectorOf(element: Element, root: ParentNode): string | undefined {
  const [id, name] = [element.getAttribute('id'), element.getAttribute('name')];
  const candidates = [
    id && !GENERATED.test(id) ? `#${CSS.escape(id)}` : [],
    name ? `${CSS.escape(element.localName)}[name="${CSS.escape(name)}"]` : [],
    element === document.body ? 'body' : [],
  ];
  return candidates.flat().find((selector) => root.querySelectorAll(selector).length === 1);
}

function placeOf(element: Element): string {
  const tag = CSS.escape(element.localName);
  const alike = childElementsOf(element.parentNode ?? element).filter((other) => other.localName === element.localName);
  return alike.length > 1 ? `${tag}:nth-of-type(${alike.indexOf(element) + 1})` : tag;
}
