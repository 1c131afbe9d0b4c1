// Headings, landmarks, dialogs and alerts. Searching a long page for them takes as long as a whole look, so they are kept.
import { isElement } from '../dom/tree.ts';
import { watch } from './change-log.ts';

export const OUTLINE =
  'h1, h2, h3, h4, main, nav, aside, body > footer, [role=main], [role=navigation], [role=contentinfo]';
const SIGNPOSTS = `${OUTLINE}, dialog, [role=dialog], [role=alertdialog], [role=alert]`;

let known: Element[] | undefined;

const holdsOne = (node: Node): boolean =>
  isElement(node) && (node.matches(SIGNPOSTS) || node.querySelector(SIGNPOSTS) !== null);

watch.subscribe((records) => {
  const mayAddOne = ({ attributeName, addedNodes }: MutationRecord): boolean =>
    attributeName === 'role' || [...addedNodes].some(holdsOne);
  if (known && (records.length > 100 || records.some(mayAddOne))) known = undefined;
});

/** In document order. */
export function signposts(): Element[] {
  known = known?.filter((element) => element.isConnected) ?? [...document.querySelectorAll(SIGNPOSTS)];
  return known;
}
