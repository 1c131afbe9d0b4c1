import type { RefOf } from '../view/line.ts';

const MOST_REFS = 100_000;

/** A tab's refs. One is given only when a handle is first printed, so that they stay short. */
export class Refs {
  private readonly byHandle = new Map<number, number>();
  private readonly byRef = new Map<number, number>();

  constructor(private readonly nextRef: () => number) {}

  readonly of: RefOf = (handle) => {
    let ref = this.byHandle.get(handle);
    if (ref === undefined) {
      ref = this.nextRef();
      this.byHandle.set(handle, ref);
      this.byRef.set(ref, handle);
      if (this.byRef.size > MOST_REFS) this.forgetOldest();
    }
    return `e${ref}`;
  };

  handleOf(ref: number): number | undefined {
    return this.byRef.get(ref);
  }

  /** The element was rendered anew: its ref passes to the new one, and the old handle is known no more. */
  pass(ref: number, handle: number): void {
    this.byHandle.delete(this.byRef.get(ref) ?? 0);
    this.byRef.set(ref, handle);
    if (!this.byHandle.has(handle)) this.byHandle.set(handle, ref);
  }

  /** For when the main document has gone, and every element with it. */
  clear(): void {
    this.byHandle.clear();
    this.byRef.clear();
  }

  /** Half at a time, since finding a map's first entry gets slower with each one that was deleted before it. */
  private forgetOldest(): void {
    for (const [ref, handle] of this.byRef) {
      if (this.byRef.size <= MOST_REFS / 2) return;
      this.byRef.delete(ref);
      this.byHandle.delete(handle);
    }
  }
}
