// The one traversal of the page, which snapshots, names, records, Markdown, rows and searches all use.
// It follows the flat tree, through shadow roots and slots.
import { isElement, isText } from '../dom/tree.ts';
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

export type Child = Text | Box;

export const isBox = (child: Child): child is Box => child instanceof Box;

/**
 * A box's children at this level, in reading order. A box that cannot be seen is given too, since its children may be:
 * `showsBox` tells. `admits` is asked before a child's style is read, so that passing one over costs next to nothing.
 */
export function childrenOf(parent: Box, level: Level, admits?: (node: Text | Element) => boolean): Iterable<Child> {
  return childrenAmong(parent.childNodes, parent, level, admits);
}

/** The same for some of a box's children, such as those of one section. */
export function* childrenAmong(
  nodes: Node[],
  parent: Box,
  level: Level,
  admits?: (node: Text | Element) => boolean,
): Iterable<Child> {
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
      if (!heedsStyle || box.display !== 'none') yield box;
    }
  }
}
