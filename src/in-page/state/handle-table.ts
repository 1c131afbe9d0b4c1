import type { Role } from '../../protocol/roles.ts';

/** A record (a row, list item or card) as it read at one moment. */
export interface RecordReading {
  /** Its leading pieces of text, in order. */
  texts: string[];
  /** The texts of the siblings that were read with it, its own among them. */
  siblings: string[][];
  /** Whether it is a titled part of the page, which is known by its title alone. */
  titled: boolean;
  outer: RecordReading | undefined;
}

/** An element as it was when its handle was last given out. */
export interface HandleEntry {
  handle: number;
  element: WeakRef<Element>;
  tag: string;
  role: Role;
  name: string;
  record: RecordReading | undefined;
  /** The visible text that named its record. */
  recordLabel: string | undefined;
  /** The document's count of changes at that time. */
  seenAt: number;
}

const MOST_HANDLES = 100_000;

/** The handles that have been given out. The oldest go first. */
export class HandleTable {
  private readonly entries = new Map<number, HandleEntry>();
  private latest = new WeakMap<Element, HandleEntry>();
  private last = 0;

  restart(base: number): void {
    this.entries.clear();
    this.latest = new WeakMap();
    this.last = base;
  }

  /** Gives an element a new handle. Its earlier ones go on naming what it was then. */
  add(element: Element, seen: Omit<HandleEntry, 'handle' | 'element' | 'tag'>): number {
    const entry = { handle: ++this.last, element: new WeakRef(element), tag: element.localName, ...seen };
    this.latest.set(element, entry);
    this.entries.set(entry.handle, entry);
    this.entries.delete(this.last - MOST_HANDLES);
    return entry.handle;
  }

  get(handle: number): HandleEntry | undefined {
    return this.entries.get(handle);
  }

  latestOf(element: Element): HandleEntry | undefined {
    return this.latest.get(element);
  }

  all(): Iterable<HandleEntry> {
    return this.entries.values();
  }
}
