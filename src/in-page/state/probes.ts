import { shadowOf } from '../dom/tree.ts';

const BLOCK_HOSTS = new Set(['div', 'section', 'article', 'aside', 'header', 'footer', 'main', 'nav', 'body']);
const MOST_AT_ONCE = 5000;

/** The elements that may hold a closed shadow root or a frame. Scripts can see neither, so the engine is asked. */
export class Probes {
  /** The height that an element had when it was probed. A host that gets its root later changes it. */
  private readonly probedAt = new WeakMap<Element, number>();
  private readonly frameIds = new WeakMap<Element, string>();
  private readonly waiting = new Set<Element>();
  private handedOver: Element[] = [];

  /** Whether any element waits for the engine. */
  get pending(): boolean {
    return this.waiting.size > 0;
  }

  /** Queues an element, if it is of a kind that often has a closed root. */
  suspectRoot(element: Element): void {
    const tag = element.localName;
    const isBare =
      tag.includes('-') || ((tag === 'span' || tag === 'p' || BLOCK_HOSTS.has(tag)) && !element.firstChild);
    if (!(isBare || BLOCK_HOSTS.has(tag)) || shadowOf(element)) return;
    const height = isBare ? ((element as Partial<HTMLElement>).offsetHeight ?? 0) : 0;
    if (this.probedAt.get(element) === height || this.waiting.size >= MOST_AT_ONCE) return;
    this.probedAt.set(element, height);
    this.waiting.add(element);
  }

  /** The id of the frame in an element, which is queued if that is unknown. One that `isNew` holds a new frame. */
  frameIdOf(element: Element, isNew: boolean): string | undefined {
    if (isNew) this.frameIds.delete(element);
    if (!this.frameIds.has(element)) this.waiting.add(element);
    return this.frameIds.get(element);
  }

  /** Hands the queued elements to the engine. */
  take(): Element[] {
    this.handedOver = [...this.waiting];
    this.waiting.clear();
    return this.handedOver;
  }

  /** Takes the engine's answer: for each element that was handed over, its frame's id or nothing. */
  noteFrames(ids: (string | null)[]): void {
    ids.forEach((id, index) => {
      if (id) this.frameIds.set(this.handedOver[index] as Element, id);
    });
    this.handedOver = [];
  }
}
