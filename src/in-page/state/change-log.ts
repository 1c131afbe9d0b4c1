import type { Progress } from '../../protocol/page-api.ts';
import { isElement, selfAndAncestors } from '../dom/tree.ts';
import { MESSAGES } from './message-log.ts';

const MOST_TOUCHED = 300;
/** Attributes that pages toggle all the time, far from anything that was done. */
const COSMETIC = /^(class|style|src|srcset|tabindex|data-.*)$/;

/** What has been added, changed and scrolled, and when. Its time is the count of batches of mutations. */
export class ChangeLog {
  count = 0;
  private scrolls = 0;
  private scrolledAt = Number.NEGATIVE_INFINITY;
  private readonly addedAt = new WeakMap<Node, number>();
  private readonly touchedAt = new Map<Node, number>();

  get progress(): Progress {
    return { changes: this.count, scrolls: this.scrolls };
  }

  noteScroll(): void {
    this.scrolls++;
    this.scrolledAt = performance.now();
  }

  scrolledWithin(ms: number): boolean {
    return performance.now() - this.scrolledAt < ms;
  }

  wasInsertedSince(node: Node, changes: number): boolean {
    return (this.addedAt.get(node) ?? 0) > changes;
  }

  /** Whether the element came into the page since then, by itself or inside another. */
  wasAddedSince(element: Element, changes: number): boolean {
    return selfAndAncestors(element).some((step) => this.wasInsertedSince(step, changes));
  }

  /** The nodes most recently added or changed in a way that a person could care about. */
  touchedSince(changes: number): Node[] {
    return [...this.touchedAt].flatMap(([node, at]) => (at > changes && node.isConnected ? node : []));
  }

  onMutations(records: MutationRecord[]): void {
    this.count++;
    for (const [index, { type, target, addedNodes, attributeName }] of records.entries()) {
      if (type === 'childList') {
        for (const node of addedNodes) this.addedAt.set(node, this.count);
        // A long run of new rows is found through its parent, so a few of them will do.
        if (addedNodes.length <= 5) for (const node of addedNodes) this.touch(node);
      } else if (
        !COSMETIC.test(attributeName ?? '') ||
        (index < 100 && isElement(target) && target.matches(MESSAGES))
      ) {
        this.touch(target);
      }
    }
  }

  private touch(node: Node): void {
    this.touchedAt.delete(node);
    this.touchedAt.set(node, this.count);
    if (this.touchedAt.size > MOST_TOUCHED) this.touchedAt.delete(this.touchedAt.keys().next().value as Node);
  }
}
