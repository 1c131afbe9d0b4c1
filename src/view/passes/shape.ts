import { hasState, isControl, type PageNode } from '../../protocol/page-tree.ts';
import { CELL_ROLES, roleSet } from '../../protocol/roles.ts';
import { estimateTokens } from '../../text/tokens.ts';
import { foldRow } from './rows.ts';

/** Rewrites one list of siblings, whose own children have been rewritten already. */
type Pass = (siblings: PageNode[], parent: PageNode | undefined) => PageNode[];

const PASSES: Pass[] = [dropRepeatedText, foldRows, leadListItems, dropWrappers, splitLongText];

/** Controls that carry their own words, where a field takes those of the text beside it. */
const SELF_LABELLED_ROLES = roleSet('button', 'link');
/** Lines whose first words become their value. */
const LED_BY_TEXT_ROLES = roleSet('listitem', 'alert', 'status');
/** Lines that say something even without a name or children. */
const STANDALONE_ROLES = roleSet('text', 'fold', 'iframe', 'pdf', 'canvas', 'progressbar', 'img', 'video');

/** Turns a walk's tree into the lines that a model reads. It takes the tree over. */
export function shape(nodes: PageNode[], parent?: PageNode): PageNode[] {
  for (const node of nodes) if (node.children) node.children = shape(node.children, node);
  return PASSES.reduce((siblings, pass) => pass(siblings, parent), nodes);
}

const isText = (node: PageNode | undefined): node is PageNode => node?.role === 'text';
const sameVisibility = (a: PageNode, b: PageNode): boolean => hasState(a, 'hidden') === hasState(b, 'hidden');

/** Drops text that only repeats the name of its parent, or of the element beside it. */
function dropRepeatedText(siblings: PageNode[], parent: PageNode | undefined): PageNode[] {
  const [only] = siblings;
  if (parent?.role === 'heading' && siblings.length === 1 && only?.name === parent.name) parent.name = undefined;
  const isSameControl =
    parent?.name !== undefined && siblings.length === 1 && only?.role === parent.role && only.name === parent.name;
  if (isSameControl && isControl(parent) && !only.states) return only.children ?? [];
  return siblings.filter((node, index) => {
    const words = node.role === 'text' ? node.value : node.role === 'img' && !isControl(node) ? node.name : undefined;
    if (!words) return !(index === 0 && node.role === 'heading' && !node.children && node.name === parent?.name);
    const repeats = (other: PageNode | undefined): boolean =>
      other?.name !== undefined && (other.name === words || `${other.name}:` === words) && sameVisibility(node, other);
    // A button or link named like the text beside it is a coincidence, and both are on the page.
    const named = (other: PageNode | undefined): boolean =>
      repeats(other) && other?.role !== 'img' && (node.role === 'img' || !SELF_LABELLED_ROLES.has(other?.role));
    const isCaptioned = (other: PageNode | undefined): boolean =>
      node.role === 'img' && isText(other) && other.value === words && sameVisibility(node, other);
    if (isCaptioned(siblings[index + 1]) || isCaptioned(siblings[index - 1])) return false;
    return !(repeats(parent) || named(siblings[index + 1]) || named(siblings[index - 1]));
  });
}

/** Makes a row's cells its line, with the controls that were in them underneath. */
function foldRows(siblings: PageNode[]): PageNode[] {
  for (const row of siblings) {
    if (row.role === 'row' && row.children && !foldRow(row)) row.children = dropWrappers(row.children);
  }
  return siblings;
}

/** Makes a list item's first words its line. */
function leadListItems(siblings: PageNode[]): PageNode[] {
  for (const item of siblings) {
    const first = item.children?.[0];
    if (!LED_BY_TEXT_ROLES.has(item.role) || !isText(first) || !sameVisibility(first, item)) continue;
    item.value = first.value;
    item.children?.shift();
  }
  return siblings;
}

function isWrapper(node: PageNode): boolean {
  const children = node.children ?? [];
  if (isControl(node)) return false;
  if (CELL_ROLES.has(node.role)) return node.handle === undefined;
  if (node.value) return false;
  if (node.role === 'listitem') return children.length < 2 || children.every(({ role }) => role === 'link');
  if (node.role === 'row')
    return children.length < 2 || children.some(({ role }) => role === 'table' || role === 'row');
  return children.length === 0 && !node.name && !STANDALONE_ROLES.has(node.role);
}

/** Replaces each line that would say nothing of its own with its children. A row's cells stay until it is folded. */
function dropWrappers(siblings: PageNode[], parent?: PageNode): PageNode[] {
  if (parent?.role === 'row' || !siblings.some(isWrapper)) return siblings;
  return siblings.flatMap((node) => (isWrapper(node) ? (node.children ?? []) : node));
}

const PIECE_TOKENS = 150;
const isLongText = (node: PageNode): boolean =>
  isText(node) && (node.value?.length ?? 0) > PIECE_TOKENS * 2 && estimateTokens(node.value ?? '') > PIECE_TOKENS * 1.5;

/** Splits long text into lines, so that a budget can show some and leave the others for later. */
function splitLongText(siblings: PageNode[]): PageNode[] {
  if (!siblings.some(isLongText)) return siblings;
  return siblings.flatMap((node) => {
    if (!isLongText(node)) return node;
    const text = node.value ?? '';
    const pieces = piecesOf(text, Math.ceil((text.length * PIECE_TOKENS) / estimateTokens(text)));
    return pieces.map((value, index) => ({ ...node, key: node.key + index / pieces.length, value }));
  });
}

/** Cuts at a line's end if there is one, else between words, and never inside a character. */
function piecesOf(text: string, length: number): string[] {
  const pieces: string[] = [];
  let rest = text;
  while (rest.length > length * 1.5) {
    const head = rest.slice(0, length);
    const gap = [head.lastIndexOf('\n'), head.lastIndexOf(' ')].find((at) => at > length / 2);
    const end = gap ?? (/[\ud800-\udbff]$/.test(head) ? length - 1 : length);
    pieces.push(rest.slice(0, end));
    rest = rest.slice(gap === undefined ? end : end + 1);
  }
  return [...pieces, rest];
}
