// What a receipt says of the page: the lines that changed, or a new snapshot where that says it better.
import type { Operation } from '../protocol/operation.ts';
import { nodesWhere, type PageNode } from '../protocol/page-tree.ts';
import { estimateTokens } from '../text/tokens.ts';
import type { Change } from '../view/diff/diff.ts';
import { mention } from '../view/line.ts';
import { onlyLines, without, wordingOf } from '../view/passes/filters.ts';
import { focusGainedIn, renderChanges, renderRevealed } from '../view/render/changes.ts';
import { doubtListeners } from './hidden-parts.ts';
import type { Comparison } from './last-snapshot.ts';
import { headerOf, look, WHOLE_PAGE } from './look.ts';
import type { Tab } from './tab.ts';

export interface Report {
  text: string;
  navigated: boolean;
  /** The element that took the focus, where no changed line shows that. */
  focused?: PageNode;
}

/** Of the budget, the most that changes from before an action may take. */
const EARLIER_SHARE = 0.25;
const LEAST_LINES_OF_A_NEW_PAGE = 20;

const allowanceFor = (budget: number): number => Math.min(budget, WHOLE_PAGE);
const linesIn = (nodes: PageNode[]): number => nodesWhere(nodes, () => true).length;

/** What the page did by itself since the last receipt. It also marks the start of an action in every frame. */
export async function reportEarlier(op: Operation, tab: Tab, budget: number): Promise<string> {
  const { lastSnapshot } = tab;
  if (!lastSnapshot.isCurrent) {
    const wasSeen = lastSnapshot.url !== '';
    await lastSnapshot.rebase(op);
    lastSnapshot.url = tab.state.url;
    await beginEverywhere(op, tab);
    return wasSeen ? `earlier: the tab went on to ${headerOf(tab)}` : '';
  }
  if (!(await beginEverywhere(op, tab)) && !lastSnapshot.hasLostFrame) return '';
  const comparison = await lastSnapshot.compare(op, allowanceFor(budget), true);
  if (comparison?.scrolled) await lastSnapshot.rebase(op);
  if (!comparison?.news.length) return '';
  lastSnapshot.noteReported(comparison.news);
  return `earlier:\n${renderChanges(comparison.news, budget * EARLIER_SHARE, tab.refs.of).text}`;
}

/** Says whether any frame has changed since the baseline. A frame that is hung or gone is left to the next reading. */
async function beginEverywhere(op: Operation, { lastSnapshot }: Tab): Promise<boolean> {
  const [main, ...frames] = lastSnapshot.worlds;
  const begin = async (world = main) =>
    world !== undefined && lastSnapshot.hasMoved(world, await world.call(op, 'begin'));
  const moved = await Promise.all([begin(main), ...frames.map((frame) => begin(frame).catch(() => true))]);
  return moved.includes(true);
}

export async function reportChanges(op: Operation, tab: Tab, budget: number): Promise<Report> {
  const { lastSnapshot, state } = tab;
  for (const world of lastSnapshot.worlds) doubtListeners(world);
  const comparison = await lastSnapshot.compare(op, allowanceFor(budget), false);
  if (!comparison || isNewPage(comparison)) {
    tab.cursors.clear();
    return { text: await look(op, tab, budget, { foldsFamiliar: true }), navigated: true };
  }
  const { news, changes, scrolled } = comparison;
  const navigated = state.url !== lastSnapshot.url;
  lastSnapshot.url = state.url;
  if (navigated) state.title = lastSnapshot.title;
  if (news.length > 0) tab.cursors.clear();
  lastSnapshot.noteReported(news);
  const parts = [navigated ? headerOf(tab) : '', renderChanges(news, budget, tab.refs.of).text];
  if (scrolled) parts.push(await reportRevealed(op, tab, comparison.before, budget - estimateTokens(parts.join('\n'))));
  return { text: parts.filter(Boolean).join('\n'), navigated, focused: focusGainedIn(changes) };
}

/** An app that swaps most of its content has gone to another page, though the document stays. */
function isNewPage({ news, before, after }: Comparison): boolean {
  const count = (pick: (change: Change) => PageNode | false): number => linesIn(news.flatMap((c) => pick(c) || []));
  const added = count((change) => change.kind === 'added' && change.node);
  const removed = count((change) => change.kind === 'removed' && change.before);
  return removed > LEAST_LINES_OF_A_NEW_PAGE && removed > linesIn(before) / 2 && added > linesIn(after) / 2;
}

/** The lines that scrolling has brought on screen, where the agent has not read them yet. */
async function reportRevealed(
  op: Operation,
  { lastSnapshot, refs }: Tab,
  before: PageNode[],
  budget: number,
): Promise<string> {
  const wasOnScreen = new Set(nodesWhere(before, (node) => !node.distance).map(({ key }) => key));
  await lastSnapshot.rebase(op);
  const isNew = (node: PageNode): boolean =>
    !node.distance && !wasOnScreen.has(node.key) && !lastSnapshot.wasPrinted(node);
  const { text, shown } = renderRevealed(onlyLines(without(lastSnapshot.nodes, 'inert'), isNew), budget, refs.of);
  lastSnapshot.notePrinted(shown);
  return text;
}

/** Hands the session what the frames said in passing. */
export async function reportRemarks(op: Operation, tab: Tab, before: PageNode[]): Promise<void> {
  const answers = await Promise.allSettled(tab.lastSnapshot.worlds.map((world) => world.call(op, 'end')));
  const remarks = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
  const messages = remarks.flatMap((remark) => remark.messages);
  // A message that the last receipt showed has not been missed.
  const known =
    messages.length > 0
      ? nodesWhere(before, () => true)
          .map(wordingOf)
          .join(' ')
      : '';
  const missed = messages.filter((text) => !text.split(' ').every((word) => known.includes(word)));
  const invalid = remarks.flatMap((remark) => remark.invalid);
  for (const text of missed) tab.report({ type: 'message', text });
  for (const { field, message } of invalid) {
    tab.report({ type: 'validation', field: mention(field, tab.refs.of), message });
  }
}
