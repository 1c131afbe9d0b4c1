// Collecting a table's or a list's rows, over its pages or down its length.
import type { Row } from '../../protocol/page-api.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Action } from '../action.ts';
import { addressOf, type Located, matchesOf } from '../locate.ts';
import { contentOf, type List, pager, scroller } from './paging.ts';

export interface ExtractOptions {
  limit: number;
  urls?: boolean;
  /** The target of the control that shows the next page. */
  next?: string;
  scroll?: boolean;
  onProgress(rows: number, pages: number): void;
}

export interface Extraction {
  rows: Row[];
  pages: number;
  /** Why there may be more. */
  stopped?: string;
}

/** A grid's count of rows takes in its headers and footers. */
const MOST_HEADER_ROWS = 3;

export async function extract(action: Action, first: Located, options: ExtractOptions): Promise<Extraction> {
  const { op } = action;
  const { limit, next, scroll } = options;
  const list = new LastingList(action, first, (await addressOf(op, first)).css, options);
  const declared = Number(await first.world.call(op, 'property', first.handle, 'attr', 'aria-rowcount'));
  const scrolling = scroll ? await scroller(action, list) : undefined;
  let page = await list.read();
  if (page.length === 0) {
    throw new Refusal(
      'not_found',
      `${action.name(first)} holds no table and no list of like items.`,
      'name what holds the rows',
    );
  }
  const paging = next ? await pager(action, list, next) : scrolling;
  const found: Extraction = { rows: [...page], pages: 1 };
  const keysOf = (rows: Row[]): string[] =>
    scroll ? rows.map((row) => `${row.place} ${contentOf([row])}`) : [contentOf(rows)];
  const seen = new Set(keysOf(page));
  try {
    while (paging && found.rows.length <= limit) {
      options.onProgress(found.rows.length, found.pages);
      const drawn = await paging.advance(page);
      if (!drawn) break;
      page = drawn;
      const keys = keysOf(page);
      const fresh = page.filter((_, index) => !seen.has(keys[scroll ? index : 0] as string));
      if (fresh.length === 0 && !scroll) {
        found.stopped = 'the next page has the rows of an earlier one.';
        break;
      }
      // A "load more" control keeps the rows that were there.
      const kept = !scroll && contentOf(fresh.slice(0, found.rows.length)) === contentOf(found.rows);
      found.rows = kept ? fresh : [...found.rows, ...fresh];
      for (const key of keys) seen.add(key);
      found.pages++;
    }
  } catch (error) {
    op.throwIfStopped();
    if (!(error instanceof Refusal)) throw error;
    found.stopped = error.message;
  }
  found.stopped ??= paging?.doubt;
  if (declared > found.rows.length + MOST_HEADER_ROWS)
    found.stopped ??= `the grid says that it has ${declared} rows${paging ? '' : '; use --scroll or --next'}.`;
  if (found.rows.length <= limit) return found;
  return {
    ...found,
    rows: found.rows.slice(0, limit),
    stopped: `the limit of ${limit} rows is reached; raise --limit.`,
  };
}

/** An element through re-renders and navigations. Only reading follows from this, so its place in the page will do. */
class LastingList implements List {
  constructor(
    private readonly action: Action,
    private element: Located,
    private readonly css: string,
    private readonly options: ExtractOptions,
  ) {}

  /** One row more than the limit shows that there are more. */
  async read(): Promise<Row[]> {
    const { urls, limit } = this.options;
    const element = await this.find();
    return (await element?.world.call(this.action.op, 'rows', element.handle, { urls, limit: limit + 1 })) ?? [];
  }

  async find(): Promise<Located | undefined> {
    const { op, tab } = this.action;
    const { world, handle } = this.element;
    if (!world.gone && (await world.call(op, 'isVisible', handle).catch(() => false))) return this.element;
    const [again] = await matchesOf(op, tab, { kind: 'css', selector: this.css });
    this.element = again ?? this.element;
    return again;
  }
}
