import { isElement } from '../dom/tree.ts';

/** Matches the headings and landmarks that make up a page's outline. */
export const OUTLINE =
  'h1, h2, h3, h4, main, nav, aside, body > footer, [role=main], [role=navigation], [role=contentinfo]';
const INDEXED = `${OUTLINE}, dialog, [role=dialog], [role=alertdialog], [role=alert]`;

const holdsOne = (node: Node): boolean =>
  isElement(node) && (node.matches(INDEXED) || node.querySelector(INDEXED) !== null);

/** The landmarks, headings, dialogs and alerts. Searching a long page for them takes as long as a whole snapshot. */
export class LandmarkIndex {
  private known: Element[] | undefined;

  onMutations(records: MutationRecord[]): void {
    const mayAddOne = ({ attributeName, addedNodes }: MutationRecord): boolean =>
      attributeName === 'role' || [...addedNodes].some(holdsOne);
    if (this.known && (records.length > 100 || records.some(mayAddOne))) this.known = undefined;
  }

  /** All of them, in document order. */
  all(): Element[] {
    this.known = this.known?.filter((element) => element.isConnected) ?? [...document.querySelectorAll(INDEXED)];
    return this.known;
  }
}
