// Runs of lines that a reply gives as one, where nobody has asked for the page. `snapshot` and `find` still have them.
import { hasState, nodesWhere, type PageNode } from '../../protocol/page-tree.ts';
import { DIALOG_ROLES, RECORD_ROLES, roleSet, type State } from '../../protocol/roles.ts';
import type { Change } from '../diff/diff.ts';
import { mention } from '../line.ts';
import { wordingOf } from './filters.ts';

/** The siblings from `start` that one line can stand for, with that line. */
type RunAt = (siblings: PageNode[], start: number) => { end: number; line: PageNode } | undefined;

const LEAST_TOOLS = 6;
const LEAST_SHAPES = 8;
const SHAPES_SHOWN = 2;
const LEAST_FAMILIAR_LINES = 5;
/** A page with fewer new lines than this is the same page again, which is opened to get its refs. */
const LEAST_NEW_LINES = 4;
const BOLD = /\b(bold|strong|fett|gras|negrit[ao]|grassetto|vet)\b/i;
const TOOL_ROLES = roleSet('button', 'clickable');
/** What a site's header, menu and footer are made of. Fields are not among it, since they are used by their refs. */
// biome-ignore format: a list of words
const MENU_ROLES = roleSet(
  'link', 'button', 'clickable', 'draggable', 'menuitem', 'tab', 'treeitem', 'listitem', 'heading', 'text', 'img',
);

function folded(nodes: PageNode[], runAt: RunAt, enters: (node: PageNode) => boolean = () => true): PageNode[] {
  const lines: PageNode[] = [];
  for (let index = 0; index < nodes.length; ) {
    const node = nodes[index] as PageNode;
    const run = runAt(nodes, index);
    if (run) lines.push(run.line);
    else lines.push(node.children && enters(node) ? { ...node, children: folded(node.children, runAt, enters) } : node);
    index = run?.end ?? index + 1;
  }
  return lines;
}

function endOf(siblings: PageNode[], start: number, belongs: (node: PageNode, index: number) => boolean): number {
  let end = start;
  while (end < siblings.length && belongs(siblings[end] as PageNode, end)) end++;
  return end;
}

/** The line for a run. It stands for no element, and so has no key. */
const lineFor = ({ distance, floating }: PageNode, state: State, value: string): PageNode => ({
  key: 0,
  role: 'group',
  states: [state],
  value,
  distance,
  floating,
});

/** An editor's buttons for formatting: those from "Bold" on, right before its text box. */
const toolsAt: RunAt = (siblings, start) => {
  const first = siblings[start] as PageNode;
  if (!TOOL_ROLES.has(first.role) || !BOLD.test(first.name ?? '')) return undefined;
  const isIdle = (node: PageNode): boolean => !hasState(node, 'pressed') && !hasState(node, 'focused');
  const end = endOf(siblings, start, (node) => TOOL_ROLES.has(node.role) && !node.children && isIdle(node));
  const isBeforeEditor = siblings.slice(end, end + 4).some(({ role }) => role === 'textbox' || role === 'iframe');
  if (end - start < LEAST_TOOLS || !isBeforeEditor) return undefined;
  return { end, line: lineFor(first, 'folded', `${end - start} buttons that format text; find gives one`) };
};

/** The shapes of a map or a chart, which nothing tells apart, after the first few. */
const shapesAt: RunAt = (siblings, start) => {
  const first = siblings[start] as PageNode;
  const isLike = ({ role, name, children, states = [] }: PageNode): boolean =>
    role === 'clickable' && name === first.name && !children && states.join() === (name ? 'guessed' : '');
  const before = siblings.slice(Math.max(0, start - SHAPES_SHOWN - 1), start).filter(isLike);
  if (before.length !== SHAPES_SHOWN || !siblings.slice(start - SHAPES_SHOWN, start).every(isLike)) return undefined;
  const end = endOf(siblings, start, isLike);
  if (end - start + SHAPES_SHOWN < LEAST_SHAPES) return undefined;
  return { end, line: lineFor(first, 'folded', `${end - start} more like these; snapshot lists them`) };
};

const minorRunAt: RunAt = (siblings, start) => toolsAt(siblings, start) ?? shapesAt(siblings, start);

/** Folds the runs that seldom matter: an editor's tools, and a drawing's shapes. */
export const foldMinorRuns = (nodes: PageNode[]): PageNode[] => folded(nodes, minorRunAt);

/** The same among the lines that an action has added. */
export function foldAddedRuns(changes: Change[]): Change[] {
  const result: Change[] = [];
  for (let index = 0; index < changes.length; ) {
    const first = changes[index] as Change;
    const added: PageNode[] = [];
    for (let next = first; next?.kind === 'added' && next.parent === first.parent; next = changes[++index] as Change)
      added.push(next.node);
    if (first.kind === 'added') for (const node of foldMinorRuns(added)) result.push({ ...first, node });
    else result.push(changes[index++] as Change);
  }
  return result;
}

/** How two lines that were read one after the other are remembered. */
export const pairOf = (before: PageNode, node: PageNode): string => `${wordingOf(before)}\n${wordingOf(node)}`;

/**
 * Folds what a site repeats around its pages, landmark or not: links and words that were read before in this same order.
 * The order matters, since a list of known links may be the answer to a search.
 */
export function foldFamiliarRuns(nodes: PageNode[], wasRead: (wording: string) => boolean): PageNode[] {
  const all = nodesWhere(nodes, ({ role }) => role !== 'fold');
  if (all.filter((line) => !line.distance && !wasRead(wordingOf(line))).length < LEAST_NEW_LINES) return nodes;
  const before = new Map(all.map((line, index) => [line, all[index - 1]]));
  const follows = (line: PageNode): boolean => wasRead(pairOf(before.get(line) ?? line, line));
  const isKnown = (line: PageNode): boolean =>
    MENU_ROLES.has(line.role) &&
    (line.states ?? []).every((state) => state === 'guessed' || state.startsWith('level=')) &&
    wasRead(wordingOf(line));
  const linesIn = (siblings: PageNode[]): PageNode[] => nodesWhere(siblings, () => true);
  const runAt: RunAt = (siblings, start) => {
    const first = siblings[start] as PageNode;
    const end = endOf(siblings, start, (node) =>
      linesIn([node]).every((line) => isKnown(line) && (line === first || follows(line))),
    );
    const lines = linesIn(siblings.slice(start, end));
    const named = lines.filter(({ name, handle }) => name && handle !== undefined);
    if (lines.length < LEAST_FAMILIAR_LINES || named.length < lines.length / 2) return undefined;
    const [from, to] = [named[0], named.at(-1)].map((line) => mention(line as PageNode));
    return { end, line: lineFor(first, 'unchanged', `${lines.length} lines, ${from} to ${to}`) };
  };
  return folded(nodes, runAt, ({ role }) => role !== 'main' && !DIALOG_ROLES.has(role) && !RECORD_ROLES.has(role));
}
