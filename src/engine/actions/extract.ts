// Collecting a table's or a list's rows, over its pages or down its length.
import type { Row } from '../../protocol/page-api.ts';
import { hasState } from '../../protocol/page-tree.ts';
import { isRefusal, Refusal } from '../../protocol/refusal.ts';
import type { Action } from '../action.ts';
import { addressOf, type Located, locate, matchesOf, relocate } from '../locate.ts';
import { settle } from '../settle.ts';
import { sendClick } from './pointer.ts';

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

/** Kept back from the call's time, so that the rows so far are not lost to a time-out. */
const RESERVE_MS = 5000;

const contentOf = (rows: Row[]): string => JSON.stringify(rows.map(({ cells }) => cells));

export async function extract(action: Action, first: Located, options: ExtractOptions): Promise<Extraction> {
  const { op } = action;
  const { limit, urls } = options;
  const list = new Lasting(action, first, (await addressOf(op, first)).css);
  const read = async (): Promise<Row[]> => {
    const element = await list.find();
    return (await element?.world.call(op, 'rows', element.handle, { urls, limit: limit + 1 })) ?? [];
  };
  // Rows above the present place are not drawn either.
  if (options.scroll) await scrollBy(action, first, -1e6);
  let page = await read();
  if (page.length === 0) {
    throw new Refusal(
      'not_found',
      `${action.name(first)} holds no table and no list of like items.`,
      'name what holds the rows',
    );
  }
  const advance = options.next
    ? await pager(action, options.next)
    : options.scroll
      ? scroller(action, list)
      : undefined;
  const found: Extraction = { rows: [...page], pages: 1 };
  const keyOf = (row: Row): string => (options.scroll ? `${row.place} ${contentOf([row])}` : '');
  const seen = new Set(options.scroll ? page.map(keyOf) : [contentOf(page)]);
  try {
    while (advance && found.rows.length <= limit) {
      options.onProgress(found.rows.length, found.pages);
      if (op.remainingMs < RESERVE_MS) throw new Refusal('timeout', 'the time is up; raise --timeout.');
      const before = contentOf(page);
      if (!(await advance())) break;
      const waits = action.patience(options.scroll ? 0 : 2000);
      do page = await read();
      while ((page.length === 0 || contentOf(page) === before) && (await waits()));
      const fresh = options.scroll
        ? page.filter((row) => !seen.has(keyOf(row)))
        : seen.has(contentOf(page))
          ? []
          : page;
      if (fresh.length === 0 && !options.scroll) break;
      // A "load more" control keeps the rows that were there.
      const kept = !options.scroll && contentOf(fresh.slice(0, found.rows.length)) === contentOf(found.rows);
      found.rows = kept ? fresh : [...found.rows, ...fresh];
      for (const key of options.scroll ? fresh.map(keyOf) : [contentOf(page)]) seen.add(key);
      found.pages++;
    }
  } catch (error) {
    op.throwIfStopped();
    if (!(error instanceof Refusal)) throw error;
    found.stopped = error.message;
  }
  if (found.rows.length <= limit) return found;
  return {
    ...found,
    rows: found.rows.slice(0, limit),
    stopped: `the limit of ${limit} rows is reached; raise --limit.`,
  };
}

/** An element through re-renders and navigations. Only reading follows from this, so its place in the page will do. */
class Lasting {
  constructor(
    private readonly action: Action,
    private element: Located,
    private readonly css: string,
  ) {}

  async find(): Promise<Located | undefined> {
    const { op, tab } = this.action;
    const { world, handle } = this.element;
    if (!world.gone && (await world.call(op, 'isSeen', handle).catch(() => false))) return this.element;
    const [again] = await matchesOf(op, tab, { kind: 'css', selector: this.css });
    this.element = again ?? this.element;
    return again;
  }
}

/** Returns the way to turn the page, which answers false on the last one. */
async function pager(action: Action, written: string): Promise<() => Promise<boolean>> {
  const { op, tab } = action;
  let control = await locate(op, tab, written).catch((error) => {
    // A list that fits on one page has no such control, but a ref that is wrong must be said.
    if (isRefusal(error, 'not_found') && !/e\d+$/.test(written)) return undefined;
    throw error;
  });
  const { role = '', name = '' } = control?.node ?? {};
  const again = async (last: Located): Promise<Located | undefined> =>
    relocate(op, tab, last).catch(
      async () => (await matchesOf(op, tab, { kind: 'role', role, name: { text: name, exact: true } }))[0],
    );
  return async () => {
    control &&= await again(control);
    if (!control || hasState(control.node, 'disabled') || !(await control.world.call(op, 'isSeen', control.handle)))
      return false;
    tab.activity.beginAction();
    await sendClick(action, control);
    await settle(op, tab, { lingers: false, world: control.world });
    if (!tab.sight.isCurrent) await tab.sight.rebase(op);
    return true;
  };
}

/** Returns the way to scroll on, which answers false at the end, once nothing more has come. */
function scroller(action: Action, list: Lasting): () => Promise<boolean> {
  return async () => {
    const element = await list.find();
    return element !== undefined && scrollBy(action, element, 1);
  };
}

async function scrollBy(action: Action, { world, handle }: Located, screens: number): Promise<boolean> {
  const { op, tab } = action;
  tab.activity.beginAction();
  action.sent = true;
  const { moved, position, limit } = await world.call(op, 'scroll', handle, {
    axis: 'y',
    amount: screens,
    unit: 'pages',
  });
  await world.call(op, 'nextFrame');
  // It is at its end that a list loads more.
  await settle(op, tab, { lingers: position >= limit, world });
  return moved > 0;
}
