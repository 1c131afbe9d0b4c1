// Views of a page: its header, a snapshot, and what has changed. Printing a line gives it its ref, and notes it as read.
import type { EarlierChanges, PageChanges } from '../engine/changes.ts';
import { openCursor, type PageInfo, type Snapshot } from '../engine/snapshot.ts';
import type { Tab } from '../engine/tab.ts';
import { nodesWhere, type PageNode } from '../protocol/page-tree.ts';
import { tabText } from '../view/events.ts';
import { plain, shortened } from '../view/line.ts';
import { renderChanges, renderRevealed } from '../view/render/changes.ts';
import { renderSnapshot } from '../view/render/snapshot.ts';
import { type Output, type Part, type View, view } from './outcome.ts';

/** Of the budget, the most that changes from before an action may take. */
const EARLIER_SHARE = 0.25;

/** The line that names a page, and a warning if the page failed to load. */
export function headerText(page: PageInfo, out: Output): string {
  return `page ${tabText(page)}${page.failure ? `\n${out.warn(plain(shortened(page.failure, 80)))}` : ''}`;
}

/** `limit` gives the snapshot's budget from what the receipt has left. */
export function snapshotView(tab: Tab, snapshot: Snapshot, limit = (left: number) => left): View {
  const { cursor, continues } = snapshot;
  return view({ page: snapshot.page, nodes: snapshot.nodes }, ({ page, nodes }, out) => {
    const budget = Math.max(1, limit(out.budget));
    const { text, shown, complete } = renderSnapshot(nodes, {
      header: continues ? `page ${tab.id}, continued` : headerText(page, out),
      budget,
      refOf: tab.refs.of,
      cursor: tab.cursors.nextName,
      inOrder: continues || cursor.options.scope !== undefined,
      alreadyShown: continues ? new Set(cursor.printed.keys()) : undefined,
    });
    const printed = nodes === snapshot.nodes ? shown : unmasked(shown, snapshot.nodes);
    if (Number.isFinite(budget)) tab.lastSnapshot.notePrinted(printed);
    if (!complete) openCursor(tab, snapshot, printed);
    return text;
  });
}

export function earlierView(tab: Tab, changes: EarlierChanges): View {
  return view(changes, (earlier, out) =>
    earlier.kind === 'navigated'
      ? `earlier: the tab went on to ${headerText(earlier.page, out)}`
      : `earlier:\n${renderChanges(earlier.news, out.budget * EARLIER_SHARE, tab.refs.of).text}`,
  );
}

/** `reserve` is the tokens that are kept for the lines after these. */
export function changesViews(tab: Tab, changes: PageChanges, reserve = 0): Part[] {
  const limit = (left: number): number => Math.max(1, left - reserve);
  if (changes.kind === 'new page') return [snapshotView(tab, changes.snapshot, limit)];
  const { page, news, revealed } = changes;
  const revealedView = view(revealed, (nodes, out) => {
    const { text, shown } = renderRevealed(nodes, limit(out.budget), tab.refs.of);
    tab.lastSnapshot.notePrinted(nodes === revealed ? shown : unmasked(shown, revealed));
    return text;
  });
  return [
    page ? view(page, headerText) : '',
    news.length > 0 ? view(news, (masked, out) => renderChanges(masked, limit(out.budget), tab.refs.of).text) : '',
    revealed.length > 0 ? revealedView : '',
  ];
}

/** The page's own lines for those of a masked copy, since the next comparison is with the page. */
function unmasked(shown: PageNode[], originals: PageNode[]): PageNode[] {
  const keys = new Set(shown.map(({ key }) => key));
  return nodesWhere(originals, ({ key, role }) => keys.has(key) && role !== 'fold');
}
