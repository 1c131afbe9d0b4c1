import type { Progress } from '../../protocol/page-api.ts';
import { isElement, lineageOf } from '../dom/tree.ts';
import { isCursorChange } from '../overlays/cursor.ts';

type Subscriber = (records: MutationRecord[]) => void;

const EVERYTHING = { subtree: true, childList: true, attributes: true, characterData: true };
const MOST_TOUCHED = 300;
/** Attributes that pages toggle all the time, far from anything that was done. */
const COSMETIC = /^(class|style|src|srcset|tabindex|data-.*)$/;
export const MESSAGES =
  '[role=alert], [role=status], [aria-live]:not([aria-live=off]), output, [class*=toast i], [class*=snack i], ' +
  '[class*=notif i], [class*=alert i], [class*=flash i], [class*=error i]';

/** Follows a document's changes from the first time that it is looked at. */
class Watch {
  /** How many batches of changes there have been. */
  changes = 0;
  hasShadowRoots = false;
  private scrolls = 0;
  private scrolledAt = Number.NEGATIVE_INFINITY;
  private readonly observer = new MutationObserver((records) => this.take(records));
  private readonly observed = new WeakSet<Node>();
  private readonly addedAt = new WeakMap<Node, number>();
  private readonly touchedAt = new Map<Node, number>();
  private readonly subscribers = new Set<Subscriber>();
  private readonly rootSubscribers: ((root: Node) => void)[] = [];

  get progress(): Progress {
    return { changes: this.changes, scrolls: this.scrolls };
  }

  /** Changes and most events stay inside a shadow root, so each one that is found is watched by itself. */
  observe(root: Document | ShadowRoot): void {
    if (this.observed.has(root)) return;
    this.observed.add(root);
    this.hasShadowRoots ||= root !== document;
    this.observer.observe(root, EVERYTHING);
    root.addEventListener('scroll', () => this.noteScroll(), { capture: true, passive: true });
    for (const subscriber of this.rootSubscribers) subscriber(root);
  }

  onRoot(subscriber: (root: Node) => void): void {
    this.rootSubscribers.push(subscriber);
  }

  subscribe(subscriber: Subscriber): () => void {
    this.subscribers.add(subscriber);
    return () => this.subscribers.delete(subscriber);
  }

  catchUp(): void {
    this.observe(document);
    this.take(this.observer.takeRecords());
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
    return lineageOf(element).some((step) => this.wasInsertedSince(step, changes));
  }

  /** The nodes most recently added or changed in a way that a person could care about. */
  touchedSince(changes: number): Node[] {
    return [...this.touchedAt].flatMap(([node, at]) => (at > changes && node.isConnected ? node : []));
  }

  private take(records: MutationRecord[]): void {
    if (records.every(isCursorChange)) return;
    this.changes++;
    for (const [index, { type, target, addedNodes, attributeName }] of records.entries()) {
      if (type === 'childList') {
        for (const node of addedNodes) this.addedAt.set(node, this.changes);
        // A long run of new rows is found through its parent, so a few of them will do.
        if (addedNodes.length <= 5) for (const node of addedNodes) this.touch(node);
      } else if (
        !COSMETIC.test(attributeName ?? '') ||
        (index < 100 && isElement(target) && target.matches(MESSAGES))
      ) {
        this.touch(target);
      }
    }
    for (const subscriber of this.subscribers) subscriber(records);
  }

  private touch(node: Node): void {
    this.touchedAt.delete(node);
    this.touchedAt.set(node, this.changes);
    if (this.touchedAt.size > MOST_TOUCHED) this.touchedAt.delete(this.touchedAt.keys().next().value as Node);
  }
}

export const watch = new Watch();
