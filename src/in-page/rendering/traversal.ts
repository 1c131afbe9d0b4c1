// The one traversal of the page, which snapshots, names, records, Markdown, rows and searches all use.
// It follows the flat tree, through shadow roots and slots.
import { childNodesOf, isElement, isText } from '../dom/tree.ts';
import { Box } from './box.ts';
import { type Level, showsText } from './visibility.ts';

/** Elements that hold no content of the page, whatever their style says. */
// biome-ignore format: a list of words
const NON_CONTENT_TAGS = new Set([
  'head', 'script', 'style', 'template', 'noscript', 'datalist', 'title', 'desc', 'metadata', 'defs', 'symbol',
  'clipPath', 'mask', 'marker', 'pattern', 'filter',
]);
/** Elements that draw themselves. Their children are a fallback or a default value. */
const REPLACED_TAGS = new Set(['textarea', 'iframe', 'canvas', 'video', 'audio', 'progress', 'meter']);

/** Readers recurse, so at this depth a branch with more than `TALL` further levels is given as a flat list. */
const DEEPEST = 200;
const TALL = 30;

type Admits = (node: Text | Element) => boolean;

export type Child = Text | Box;

export const isBox = (child: Child): child is Box => child instanceof Box;

/**
 * A box's children at this level, in reading order. A box that cannot be seen is given too, since its children may be:
 * `showsBox` tells. `admits` is asked before a child's style is read, so that passing one over costs next to nothing.
 */
export function childrenOf(parent: Box, level: Level, admits?: Admits): Iterable<Child> {
  if (parent.isFlattened) return childrenAmong(parent.childNodes.filter(isText), parent, level, admits);
  if (parent.depth > 0 && parent.depth % DEEPEST === 0) return flattened(parent, level, admits);
  return childrenAmong(parent.childNodes, parent, level, admits);
}

/** A box's children, with those of each tall one after it. That one keeps only its own texts. */
function* flattened(parent: Box, level: Level, admits?: Admits): Iterable<Child> {
  const tall = tallElementsIn(parent.element);
  const open = [childrenAmong(parent.childNodes, parent, level, admits)[Symbol.iterator]()];
  while (open.length > 0) {
    const next = (open.at(-1) as Iterator<Child>).next();
    if (next.done) {
      open.pop();
      continue;
    }
    const child = next.value;
    if (isBox(child)) Object.assign(child, { depth: parent.depth + 1, isFlattened: tall.has(child.element) });
    yield child;
    if (isBox(child) && child.isFlattened)
      open.push(childrenAmong(child.childNodes.filter(isElement), child, level, admits)[Symbol.iterator]());
  }
}

function tallElementsIn(root: Element): Set<Element> {
  const entries = [{ element: root, parent: -1, height: 0 }];
  for (const [parent, { element }] of entries.entries())
    for (const child of childNodesOf(element))
      if (isElement(child)) entries.push({ element: child, parent, height: 0 });
  for (const { parent, height } of entries.toReversed()) {
    const above = entries[parent];
    if (above) above.height = Math.max(above.height, height + 1);
  }
  return new Set(entries.filter(({ height }) => height > TALL).map(({ element }) => element));
}

/** The same for some of a box's children, such as those of one section. */
export function* childrenAmong(nodes: Node[], parent: Box, level: Level, admits?: Admits): Iterable<Child> {
  const tag = parent.element.localName;
  if (nodes.length === 0 || REPLACED_TAGS.has(tag)) return;
  const heedsStyle = level !== 'dom';
  if (heedsStyle && parent.skipsContents) return;
  const isClosed = heedsStyle && tag === 'details' && !parent.element.hasAttribute('open');
  for (const node of nodes) {
    if (isClosed && node.nodeName !== 'SUMMARY') continue;
    if (isText(node)) {
      if (showsText(parent, node, level) && (!admits || admits(node))) yield node;
    } else if (isElement(node) && !NON_CONTENT_TAGS.has(node.localName) && (!admits || admits(node))) {
      const box = parent.layout.boxOf(node, parent);
      box.depth = parent.depth + 1;
      if (!heedsStyle || box.display !== 'none') yield box;
    }
  }
}
