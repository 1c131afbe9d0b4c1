// A line in a diagram is known by the two things that it joins.
import type { Point } from '../protocol/page-tree.ts';
import { areaOf, rectOf } from './geometry.ts';
import { wordsIn } from './names.ts';
import { isLine, pointAt } from './strokes.ts';

/** An arrow's head or a port may lie between a line's end and its node. */
const GAP_PIXELS = 12;
const MOST_GROUPS = 400;
const LONGEST_END = 40;

export function wireName(element: Element): string {
  if (!isLine(element)) return '';
  const nodes = [...(element.ownerSVGElement?.querySelectorAll('g:has(text, foreignObject)') ?? [])]
    .slice(0, MOST_GROUPS)
    .filter((group) => !group.contains(element))
    .map((group) => ({ group, rect: rectOf(group) }))
    .sort((a, b) => areaOf(a.rect) - areaOf(b.rect));
  const nodeAt = ({ x, y }: Point): Element | undefined =>
    nodes.find(({ rect }) => Math.max(rect.left - x, x - rect.right, rect.top - y, y - rect.bottom) <= GAP_PIXELS)
      ?.group;
  const [from, to] = [nodeAt(pointAt(element, 0)), nodeAt(pointAt(element, 1))];
  // A loose end lies in the layer that holds all nodes.
  if (!from || !to || from.contains(to) || to.contains(from)) return '';
  const ends = [from, to].map((node) => wordsIn(node).slice(0, LONGEST_END));
  return ends.includes('') ? '' : `line from ${ends.join(' to ')}`;
}
