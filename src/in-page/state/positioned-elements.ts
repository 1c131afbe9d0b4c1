import { styleOf } from '../dom/style.ts';
import { eachElement, isElement, shadowOf } from '../dom/tree.ts';

const MOST_DIRTY = 200;

/**
 * The elements that can be on screen while their parents are far from it, and that a budgeted walk would so pass by.
 * Reading every element's position is the cost that a budget avoids, so it is done once and then kept up to date.
 */
export class PositionedElements {
  private known: Set<Element> | undefined;
  /** The window's width and the number of style sheets, with either of which any position may change. */
  private layout = '';
  private readonly dirty = new Set<Element>();

  /** `onHost` hears of each element that has a shadow root, or looks as if it had. */
  constructor(private readonly onHost: (element: Element) => void) {}

  onMutations(records: MutationRecord[]): void {
    for (const { target, addedNodes, attributeName } of records) {
      if (!this.known) return;
      if (attributeName && isElement(target)) this.dirty.add(target);
      for (const node of addedNodes) if (isElement(node)) this.dirty.add(node);
      if (this.dirty.size > MOST_DIRTY || target.nodeName === 'STYLE') this.invalidate();
    }
  }

  invalidate(): void {
    this.known = undefined;
    this.dirty.clear();
  }

  all(): Element[] {
    const layout = `${innerWidth} ${document.styleSheets.length}`;
    if (layout !== this.layout) this.invalidate();
    this.layout = layout;
    const scopes = this.known ? [...this.dirty].filter((element) => element.isConnected) : [document.documentElement];
    const found = this.known ?? new Set();
    const check = (element: Element): void => {
      if (shadowOf(element) || !element.firstChild || element.localName.includes('-')) this.onHost(element);
      if (isPositioned(styleOf(element))) found.add(element);
      else found.delete(element);
    };
    for (const scope of scopes) {
      if (scopes.some((other) => other !== scope && other.contains(scope))) continue;
      check(scope);
      eachElement(scope, check);
    }
    for (const element of found) if (!element.isConnected) found.delete(element);
    this.dirty.clear();
    this.known = found;
    return [...found];
  }
}

function isPositioned(style: CSSStyleDeclaration): boolean {
  const { position } = style;
  return position === 'fixed' || position === 'absolute' || (position === 'relative' && style.top !== '0px');
}
