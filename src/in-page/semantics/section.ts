import { isElement } from '../dom/tree.ts';
import { headingLevelOf } from './states.ts';

const HEADINGS = 'h1, h2, h3, h4, h5, h6, [role=heading]';

/** The siblings that a snapshot scoped to this element covers: itself, or for a heading all up to its next peer. */
export function sectionOf(element: Element): Node[] {
  if (!element.matches(HEADINGS)) return [element];
  const level = headingLevelOf(element);
  const textLength = element.textContent?.trim().length ?? 0;
  let start = element;
  // Headings come in wrappers, beside an edit link or a toolbar.
  while (start.parentElement && start.parentElement !== document.body && isHeader(start.parentElement, textLength)) {
    start = start.parentElement;
  }
  const endsIt = (node: Node): boolean =>
    isElement(node) &&
    [node, ...node.querySelectorAll(HEADINGS)].some((part) => part.matches(HEADINGS) && headingLevelOf(part) <= level);
  const section: Node[] = [start];
  for (let node = start.nextSibling; node && !endsIt(node); node = node.nextSibling) section.push(node);
  return section;
}

function isHeader(wrapper: Element, headingLength: number): boolean {
  if (wrapper.matches('section, article, main') || wrapper.querySelectorAll(HEADINGS).length > 1) return false;
  return (
    wrapper.matches('header, hgroup') ||
    (wrapper.textContent?.replace(/\s+/g, ' ').trim().length ?? 0) <= headingLength + 12
  );
}
