// Snapshots, and the cursors that continue them.

import type { Operation } from '../protocol/operation.ts';
import { eachNode, type PageNode } from '../protocol/page-tree.ts';
import { Refusal } from '../protocol/refusal.ts';
import { meaningOf } from '../text/meaning.ts';
import { shortened } from '../text/shorten.ts';
import { roomIn } from '../view/budget.ts';
import { tabText } from '../view/events.ts';
import { plain } from '../view/line.ts';
import { compact, controlsOnly, foldFamiliar, toDepth, without, wordingOf } from '../view/passes/filters.ts';
import { renderSnapshot } from '../view/render/snapshot.ts';
import type { Located } from './locate.ts';
import { type Reading, readPage } from './reading.ts';
import type { Tab } from './tab.ts';

export interface LookOptions {
  scope?: Located;
  interactive?: boolean;
  compact?: boolean;
  depth?: number;
  urls?: boolean;
  boxes?: boolean;
  /** Fold the site's menus and footers, where they were read on an earlier page. */
  foldsFamiliar?: boolean;
}

interface Cursor {
  options: LookOptions;
  walks: Reading['walks'];
  /** What was printed for each key, on all pages so far. */
  printed: Map<number, string>;
}

/** An allowance that folds nothing, and still leaves out what is hidden. */
export const WHOLE_PAGE = 1e9;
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

function outOfDate(name: string): Refusal {
  return new Refusal('cursor_stale', `The cursor ${plain(name.slice(0, 20))} is out of date.`, 'snapshot');
}

/** The line that names a page, with what is wrong with it. */
export function headerOf(tab: Tab): string {
  const { failure } = tab.state;
  return `page ${tabText(tab.info)}${failure ? `\n! ${plain(shortened(failure, 80))}` : ''}`;
}

export async function look(op: Operation, tab: Tab, budget: number, options: LookOptions = {}): Promise<string> {
  const isBudgeted = Number.isFinite(budget);
  const allowance = options.depth ? WHOLE_PAGE : roomIn(budget) * (options.compact ? 3 : 1);
  const isBaseline = isBudgeted && !options.scope && !options.depth;
  const isPlain = !options.scope && !options.urls && !options.boxes && !options.interactive;
  const known = isPlain ? await tab.lastSnapshot.unchanged(op, allowance) : undefined;
  const reading = known ?? (await read(op, tab, options, isBudgeted ? allowance : undefined, isBaseline));
  if (isBaseline) {
    if (!known) tab.lastSnapshot.adopt(reading, isPlain ? allowance : undefined);
    tab.state.title = shortened(reading.title, 500);
    tab.lastSnapshot.url = tab.state.url;
  }
  const nodes = filtered(tab, reading.nodes, options, isBudgeted);
  return print(tab, nodes, budget, { options, walks: reading.walks, printed: new Map() });
}

/** The next page of a snapshot. Together its pages hold every line once. */
export async function lookFurther(op: Operation, tab: Tab, budget: number, name: string): Promise<string> {
  const cursor = tab.cursors.get(name);
  if ([...cursor.walks.keys()].some((world) => world.gone)) throw outOfDate(name);
  const reading = await read(op, tab, cursor.options, WHOLE_PAGE, false).catch((error) => {
    throw error instanceof Refusal && error.code === 'ref_stale' ? outOfDate(name) : error;
  });
  const nodes = filtered(tab, reading.nodes, { ...cursor.options, foldsFamiliar: false }, true);
  const printed = new Map<number, string>();
  eachNode(nodes, (node) => {
    const wording = cursor.printed.get(node.key);
    if (wording !== undefined && meaningOf(wording) === meaningOf(wordingOf(node))) printed.set(node.key, wording);
  });
  // On a page that stood still, a line can only differ where the first walk cut it short. It is printed again, whole.
  const stoodStill = [...cursor.walks].every(
    ([world, { progress }]) => reading.walks.get(world)?.progress.changes === progress.changes,
  );
  if (!stoodStill && printed.size < cursor.printed.size) throw outOfDate(name);
  return print(tab, nodes, budget, { options: cursor.options, walks: reading.walks, printed }, true);
}

async function read(op: Operation, tab: Tab, options: LookOptions, allowance: number | undefined, remember: boolean) {
  const { scope, urls, boxes, interactive } = options;
  const reading = await readPage(op, tab.frames, {
    scope,
    urls,
    boxes,
    controlsOnly: interactive,
    allowance,
    remember,
  });
  if (reading.world.owner) return reading;
  tab.state.title = shortened(reading.title, 500);
  // Of a tab that was taken over while it was leaving, the browser gave the address that it never reached.
  if (tab.state.navigations === 0 && /^https?:/.test(reading.url)) tab.state.url = reading.url;
  return reading;
}

function filtered(tab: Tab, all: PageNode[], options: LookOptions, isBudgeted: boolean): PageNode[] {
  let nodes = isBudgeted ? without(all, 'hidden', 'inert') : all;
  if (options.foldsFamiliar) nodes = foldFamiliar(nodes, tab.lastSnapshot.wasRead);
  if (options.interactive) nodes = controlsOnly(nodes);
  if (options.compact) nodes = compact(nodes);
  return options.depth ? toDepth(nodes, options.depth) : nodes;
}

function print(tab: Tab, nodes: PageNode[], budget: number, cursor: Cursor, continues = false): string {
  const { text, shown, complete } = renderSnapshot(nodes, {
    header: continues ? `page ${tab.id}, continued` : headerOf(tab),
    budget,
    refOf: tab.refs.of,
    cursor: tab.cursors.nextName,
    inOrder: continues || cursor.options.scope !== undefined,
    alreadyShown: continues ? new Set(cursor.printed.keys()) : undefined,
  });
  if (Number.isFinite(budget)) tab.lastSnapshot.notePrinted(shown);
  if (complete) return text;
  for (const node of shown) cursor.printed.set(node.key, wordingOf(node));
  tab.cursors.add(cursor);
  return text;
}
