import { childElementsOf } from './dom.ts';

/** Frameworks number their ids anew with each render. */
const GENERATED = /\d{3}|^[:«_]|[:-]r\w{1,3}[:_]|[-_]\d+$/;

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
