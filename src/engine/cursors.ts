import { Refusal } from '../protocol/refusal.ts';
import { plain } from '../view/line.ts';
import type { Reading, ReadOptions } from './reading.ts';

export interface SnapshotOptions {
  scope?: ReadOptions['scope'];
  interactive?: boolean;
  compact?: boolean;
  depth?: number;
  urls?: boolean;
  boxes?: boolean;
  /** Fold the site's menus and footers, where they were read on an earlier page, and runs that seldom matter. */
  foldsFamiliar?: boolean;
}

/** Where a snapshot that did not fit its budget goes on. */
export interface Cursor {
  options: SnapshotOptions;
  walks: Reading['walks'];
  /** What was printed for each key, on all pages so far. */
  printed: Map<number, string>;
}

const KEPT_CURSORS = 4;

/** A tab's open cursors. */
export class Cursors {
  private readonly open = new Map<string, Cursor>();
  private last = 0;

  get nextName(): string {
    return `c${this.last + 1}`;
  }

  add(cursor: Cursor): void {
    this.open.set(`c${++this.last}`, cursor);
    this.open.delete(`c${this.last - KEPT_CURSORS}`);
  }

  get(name: string): Cursor {
    const cursor = this.open.get(name);
    if (!cursor) throw outOfDate(name);
    return cursor;
  }

  clear(): void {
    this.open.clear();
  }
}

export function outOfDate(name: string): Refusal {
  return new Refusal('cursor_stale', `The cursor ${plain(name.slice(0, 20))} is out of date.`, 'snapshot');
}
