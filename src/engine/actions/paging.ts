// The ways to a list's further rows: its next page, or its next screen. Each either gets them, finds the list's end, or
// throws a refusal that says why there may be more.

import { parseTarget } from '../../parsers/target.ts';
import { hasState } from '../../protocol/page-tree.ts';
import type { Row } from '../../protocol/reading-api.ts';
import { isRefusal, Refusal } from '../../protocol/refusal.ts';
import { eventText } from '../../view/events.ts';
import { plain, quoted, shortened } from '../../view/line.ts';
import type { Action } from '../action.ts';
import { type Located, locate, matchesOf, NoMatch, PartMatch, relocate } from '../locate.ts';
import { type SettleOptions, settle } from '../settle.ts';
import { REPLY_MARGIN_MS } from '../state.ts';
import { sendClick } from './pointer.ts';

/** What holds the rows, through re-renders and navigations. */
export interface List {
  find(): Promise<Located | undefined>;
  read(): Promise<Row[]>;
}

export interface Paging {
  /** The rows that are drawn after the next step from `drawn`. Nothing at the list's end. */
  advance(drawn: Row[]): Promise<Row[] | undefined>;
  /** Why rows may be missing from a step that did not end the reading. */
  doubt?: string;
}

/** Kept back from the call's time, so that the rows so far are not lost to a time-out. */
const RESERVE_MS = 5000;
/** How long a page that shows no sign of work may take to turn. A timer or a socket may be at it. */
const TURN_MS = 5000;
/** How long a list's end must stay its end. A control is often disabled for a moment after its page has been drawn. */
const END_MS = { control: 600, scroll: 1500 };

/** How long a screen in the middle of a list may load. What takes longer may be a request that is meant to stay open. */
const SCREEN_MS = 10_000;

const SWEEP_PAGES = 0.75;
const MOST_SWEEP_STEPS = 200;

export const contentOf = (rows: Row[]): string => JSON.stringify(rows.map(({ cells }) => cells));

/** Rows that stand in for those to come are one line, or all alike. */
const looksLoaded = (rows: Row[]): boolean => new Set(rows.map((row) => contentOf([row]))).size > 1;

const TIME_IS_UP = 'the time is up; raise --timeout.';
const stop = (cause: string): Refusal => new Refusal('timeout', cause);

/** Follows what one step starts, for as long as the call's time allows. */
class Loading {
  private readonly deadline: number;
  private failedBefore: unknown;
  private documentBefore = 0;

  constructor(private readonly action: Action) {
    const { remainingMs } = action.op;
    this.deadline = performance.now() + remainingMs - Math.min(RESERVE_MS, remainingMs / 3);
  }

  private get leftMs(): number {
    return this.deadline - performance.now();
  }

  /** The request that has failed since the step began, in a receipt's words. */
  get failure(): string | undefined {
    const { failedRequest } = this.action.tab;
    return failedRequest && failedRequest !== this.failedBefore ? eventText(failedRequest).slice(2) : undefined;
  }

  begin(): void {
    const { tab } = this.action;
    if (this.leftMs <= 0) throw stop(TIME_IS_UP);
    this.failedBefore = tab.failedRequest;
    this.documentBefore = tab.state.navigations;
    tab.activity.beginAction();
  }

  /**
   * Waits until the page has no request, navigation or sign of loading left. Since some pages never rest, `isEnough` is
   * asked every few seconds.
   */
  async finished(options: SettleOptions, isEnough?: () => Promise<boolean>): Promise<void> {
    const { op, tab } = this.action;
    // Settling keeps a margin of its own, without which an idle page would seem to load once little time is left.
    const allowedMs = (): number => Math.max(1, Math.min(this.leftMs + 3 * REPLY_MARGIN_MS, op.remainingMs * 0.9));
    while (!(await op.attempt(allowedMs(), (inner) => settle(inner, tab, options)))) {
      if (this.leftMs <= 0) throw stop('the next rows were still loading when the time was up; raise --timeout.');
      if (!tab.state.pending && (await isEnough?.())) break;
      await op.pause(10);
    }
    const { state } = tab;
    if (state.isHeld) throw state.obstruction();
    if (state.failure && state.navigations > this.documentBefore)
      throw stop(`the next page failed: ${plain(shortened(state.failure, 80))}.`);
    if (!tab.lastSnapshot.isCurrent) await tab.lastSnapshot.rebase(op);
  }

  /** Waits for a sign that the list goes on. Only a wait of the whole `ms` shows that it does not. */
  async unlessEnded<T>(ms: number, ask: () => Promise<T | undefined>): Promise<T | undefined> {
    const hasTime = this.leftMs >= ms;
    const answer = await this.until(ms, ask);
    if (answer === undefined && !hasTime) throw stop(TIME_IS_UP);
    return answer;
  }

  /** Asks until there is an answer, for `ms` and the time that a navigation takes. */
  async until<T>(ms: number, ask: () => Promise<T | undefined>): Promise<T | undefined> {
    const waits = this.action.patience(Math.min(ms, this.leftMs));
    const { state } = this.action.tab;
    for (let answer = await ask(); ; answer = await ask()) {
      if (answer !== undefined || !(await waits())) return answer;
      if (state.pending) await this.finished({ lingers: false }, async () => true);
    }
  }
}

/** Turns the pages with the control that `written` names. */
export async function pager(action: Action, list: List, written: string): Promise<Paging> {
  const { op, tab } = action;
  const loading = new Loading(action);
  const isRef = parseTarget(written).kind === 'ref';
  const named = (): Promise<Located | undefined> =>
    locate(op, tab, written, 'whole').catch((error) => {
      if (error instanceof NoMatch && !(error instanceof PartMatch)) return undefined;
      throw error;
    });
  const first = await named();
  if (!first) {
    // A list that fits on one page has no such control, and neither has one whose control was named wrongly.
    const doubt = `nothing matches ${quoted(shortened(written, 100))}, so only this page was read.`;
    return { advance: async () => undefined, doubt };
  }
  const { role, name = '' } = first.node;
  let control = first;
  /** The same element, its successor, or whatever the target names now. */
  const current = async (): Promise<Located | undefined> => {
    const { world, handle } = control;
    const same = await relocate(op, tab, control).catch((error) => {
      if (!isRefusal(error, 'ref_stale')) throw error;
    });
    if (same) return same;
    const [sameName] = name ? await matchesOf(op, tab, { kind: 'role', role, name: { text: name, exact: true } }) : [];
    const found = sameName ?? (isRef ? undefined : await named());
    if (found || world.gone || !(await world.call(op, 'isVisible', handle).catch(() => false))) return found;
    throw stop('the control for the next page has changed its name; give it as a CSS selector.');
  };
  const usable = async (): Promise<Located | undefined> => {
    const found = await current();
    const isUsable =
      found && !hasState(found.node, 'disabled') && (await found.world.call(op, 'isVisible', found.handle));
    return isUsable ? found : undefined;
  };
  let hasGrown = false;
  const paging: Paging = {
    async advance(drawn) {
      const next = await loading.unlessEnded(END_MS.control, usable);
      if (!next) return undefined;
      control = next;
      loading.begin();
      await sendClick(action, control);
      const turned = async (): Promise<Row[] | undefined> => {
        const rows = await list.read();
        return rows.length > 0 && contentOf(rows) !== contentOf(drawn) ? rows : undefined;
      };
      const loaded = async (): Promise<Row[] | undefined> => {
        await loading.finished({ lingers: false, world: control.world }, async () => {
          const rows = (await turned()) ?? [];
          // A list that grows may have put up one row that says so.
          return looksLoaded(rows) && rows.length !== drawn.length + 1;
        });
        return turned();
      };
      let rows = await loaded();
      if (!rows || !looksLoaded(rows)) {
        const first = contentOf(rows ?? drawn);
        const moves = async () => contentOf((await turned()) ?? drawn) !== first || !tab.activity.isIdle || undefined;
        if (await loading.until(rows || loading.failure ? END_MS.control : TURN_MS, moves)) rows = await loaded();
      }
      const { failure } = loading;
      if (rows) {
        // The few rows may be the page's words for the failure.
        if (failure && rows.length < Math.max(2, drawn.length)) paging.doubt = `a page came with ${failure}.`;
        hasGrown = rows.length > drawn.length && contentOf(rows.slice(0, drawn.length)) === contentOf(drawn);
        return rows;
      }
      if (failure) throw stop(`the next page failed: ${failure}.`);
      if ((await list.read()).length === 0) throw stop('the next page showed no rows in the same place.');
      // A "load more" control may find out only now that there is no more.
      if (hasGrown && !(await usable())) return undefined;
      throw stop('the rows stayed the same after the last click: it is the last page, a like one, or a slow one.');
    },
  };
  return paging;
}

/** Scrolls on by a screen at a time. It begins at the top, since rows above the present place are not drawn either. */
export async function scroller(action: Action, list: List): Promise<Paging> {
  const loading = new Loading(action);
  const scrollBy = async (amount: number): Promise<boolean> => {
    const element = await list.find();
    if (!element) throw stop('the list has left the page.');
    const { world, handle } = element;
    const by = { axis: 'y', amount, unit: 'pages' } as const;
    const { moved, position, limit } = await action.sendDirect((op) => world.call(op, 'scroll', handle, by));
    await world.call(action.op, 'nextFrame');
    // It is at its end that a list loads more.
    const isAtEnd = amount > 0 && position >= limit;
    const began = performance.now();
    await loading.finished({ lingers: isAtEnd, world }, async () => {
      if (isAtEnd) return moved > 0 && action.tab.activity.isIdle;
      if (action.tab.activity.isIdle) return true;
      if (performance.now() - began < SCREEN_MS) return false;
      paging.doubt = 'a screen was read while it was still loading.';
      return true;
    });
    return moved > 0;
  };
  const paging: Paging = {
    async advance(drawn) {
      const earlierFailure = loading.failure;
      loading.begin();
      const more = async (): Promise<Row[] | undefined> => {
        const moved = await scrollBy(1);
        const rows = await list.read();
        return moved || contentOf(rows) !== contentOf(drawn) ? rows : undefined;
      };
      const rows = await loading.unlessEnded(END_MS.scroll, more);
      const failure = loading.failure ?? earlierFailure;
      if (!rows && failure) throw stop(`the next rows failed: ${failure}.`);
      return rows;
    },
  };
  loading.begin();
  await scrollBy(-1e6);
  return paging;
}

/** Scrolls a grid from its left edge to its right, and reads it at each stop. */
export async function sweep(action: Action, list: List, read: () => Promise<Row[]>): Promise<Row[][]> {
  const element = await list.find();
  if (!element) return [];
  const { world, handle } = element;
  const scrollBy = (amount: number) =>
    action.sendDirect((op) => world.call(op, 'scroll', handle, { axis: 'x', amount, unit: 'pages' }));
  const readings: Row[][] = [];
  const step = async (amount: number): Promise<boolean> => {
    if ((await scrollBy(amount)).moved === 0) return false;
    await world.call(action.op, 'nextFrame');
    await settle(action.op, action.tab, { lingers: false, world });
    readings.push(await read());
    return true;
  };
  // Pinned columns hide a part of each screen, so the steps overlap.
  await step(-1e6);
  while (readings.length < MOST_SWEEP_STEPS && (await step(SWEEP_PAGES)));
  return readings;
}
