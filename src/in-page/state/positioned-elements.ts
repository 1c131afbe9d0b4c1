// Elements that can be on screen while their parents are far from it. A budgeted walk would pass them by.
import { eachElement, isElement, shadowOf, styleOf } from '../dom/tree.ts';
import { watch } from './change-log.ts';
import { suspectRoot } from './probes.ts';

const MOST_DIRTY = 200;

let strays: Set<Element> | undefined;
let layout = '';
const dirty = new Set<Element>();

watch.subscribe((records) => {
  for (const { target, addedNodes, attributeName } of records) {
    if (!strays) return;
    if (attributeName && isElement(target)) dirty.add(target);
    for (const node of addedNodes) if (isElement(node)) dirty.add(node);
    if (dirty.size > MOST_DIRTY || target.nodeName === 'STYLE') forgetStrays();
  }
});

export function forgetStrays(): void {
  strays = undefined;
  dirty.clear();
}

/** Reading every element's position is the cost that a budget avoids, so it is done once and then kept up to date. */
export function strayElements(): Element[] {
  const current = `${innerWidth} ${document.styleSheets.length}`;
  if (current !== layout) forgetStrays();
  layout = current;
  const scopes = strays ? [...dirty].filter((element) => element.isConnected) : [document.documentElement];
  const found = strays ?? new Set();
  const check = (element: Element): void => {
    const root = shadowOf(element);
    if (root) watch.observe(root);
    if (!element.firstChild || element.localName.includes('-')) suspectRoot(element);
    const style = styleOf(element);
    const { position } = style;
    if (position === 'fixed' || position === 'absolute' || (position === 'relative' && style.top !== '0px'))
      found.add(element);
    else found.delete(element);
  };
  for (const scope of scopes) {
    if (scopes.some((other) => other !== scope && other.contains(scope))) continue;
    check(scope);
    eachElement(scope, check);
  }
  for (const element of found) if (!element.isConnected) found.delete(element);
  dirty.clear();
  strays = found;
  return [...found];
}
