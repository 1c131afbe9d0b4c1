import { Refusal } from '../../protocol/refusal.ts';

/** The elements that hold a frame, by their keys. */
export class FrameOwners {
  private readonly owners = new Map<number, { element: WeakRef<Element>; seenAt: number }>();

  /** Notes an owner at this count of changes. Returns the count at which it was noted before, if it was. */
  note(key: number, owner: Element, changes: number): number | undefined {
    const before = this.owners.get(key)?.seenAt;
    for (const [other, { element }] of this.owners) if (!element.deref()?.isConnected) this.owners.delete(other);
    this.owners.set(key, { element: new WeakRef(owner), seenAt: changes });
    return before;
  }

  get(key: number): Element {
    const element = this.owners.get(key)?.element.deref();
    if (!element?.isConnected)
      throw new Refusal('ref_stale', 'The frame that held the element has left the page.', 'snapshot');
    return element;
  }
}
