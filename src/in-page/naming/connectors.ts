// Names a connector, which is a line in a diagram, by the two nodes that it joins.

import { areaOf } from '../../geometry/rects.ts';
import type { Point, Rect } from '../../protocol/page-tree.ts';
import { shortened } from '../../text/shorten.ts';
import { rectOf } from '../dom/geometry.ts';
import { isLine, pointAt } from '../dom/strokes.ts';
import { wordsIn } from './names.ts';

/** Matches a diagram's nodes, which are words on a shape. The labels of a chart's axis have none. */
const NODES = 'g:has(text, foreignObject):has(rect, circle, ellipse, polygon, image, foreignObject)';
/** How far a line may end from its node, since an arrow's head or a port may lie between. */
const GAP_PIXELS = 12;
const MOST_NODES = 1000;
const LONGEST_END = 40;

interface DrawnNode {
  group: Element;
  rect: Rect;
}

/** Measures each drawing's nodes once, so it is good for one moment only. */
export class ConnectorReader {
  private readonly nodes = new Map<Element, DrawnNode[]>();

  nameOf(line: Element): string {
    if (!isLine(line) || !line.ownerSVGElement) return '';
    const nodes = this.nodesIn(line.ownerSVGElement);
    const [from, to] = [0, 1]
      .map((share) => pointAt(line, share))
      .map((end) => nodes.find(({ group, rect }) => isNear(end, rect) && !group.contains(line))?.group);
    // A loose end lies in the layer that holds all nodes.
    if (!from || !to || from.contains(to) || to.contains(from)) return '';
    const ends = [from, to].map((node) => shortened(wordsIn(node), LONGEST_END));
    return ends.includes('') ? '' : `line from ${ends.join(' to ')}`;
  }

  /** A drawing's nodes, the smallest first. */
  private nodesIn(drawing: Element): DrawnNode[] {
    const nodes =
      this.nodes.get(drawing) ??
      [...drawing.querySelectorAll(NODES)]
        .slice(0, MOST_NODES)
        .map((group) => ({ group, rect: rectOf(group) }))
        .sort((a, b) => areaOf(a.rect) - areaOf(b.rect));
    this.nodes.set(drawing, nodes);
    return nodes;
  }
}

function isNear({ x, y }: Point, { left, top, right, bottom }: Rect): boolean {
  return Math.max(left - x, x - right, top - y, y - bottom) <= GAP_PIXELS;
}
