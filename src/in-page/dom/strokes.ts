// Lines in a drawing, such as wires and a chart's curves. Their boxes leave the stroke out, and may be mostly empty.

import type { Point } from '../../protocol/page-tree.ts';
import { styleOf } from './style.ts';

const MOST_PARTS = 8;
/** The least width that a stroke is taken to have. A box of one pixel counts as hidden, but a line that thin shows. */
const THINNEST_PIXELS = 2;
/** Shares of a line's length, from its middle outwards. */
const SHARES = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9];

/** The element itself, or what is drawn in it if it is a group. */
function partsOf(element: Element): Element[] {
  const isGroup = element instanceof SVGGElement || element instanceof SVGAElement;
  return isGroup ? [...element.querySelectorAll(':not(g, title, desc)')] : [element];
}

function isStroked(shape: Element): shape is SVGGeometryElement {
  if (!(shape instanceof SVGGeometryElement)) return false;
  const { stroke, display } = styleOf(shape);
  if (stroke === 'none' || display === 'none') return false;
  const { width, height } = shape.getBBox();
  return width + height > 0;
}

/** How far the widest stroke reaches beyond the element's box, in pixels. */
export function strokeReachOf(element: Element): number {
  const widths = partsOf(element)
    .slice(0, MOST_PARTS)
    .filter(isStroked)
    .map((shape) => {
      const { strokeWidth, vectorEffect } = styleOf(shape);
      const { a, b } = (vectorEffect === 'none' && shape.getScreenCTM()) || { a: 1, b: 0 };
      return Math.max(THINNEST_PIXELS, Number.parseFloat(strokeWidth) * Math.hypot(a, b) || 0);
    });
  return Math.max(0, ...widths) / 2;
}

export function isLine(element: Element): element is SVGGeometryElement {
  return isStroked(element) && (element instanceof SVGLineElement || styleOf(element).fill === 'none');
}

/** Where in the viewport a line is, at this share of its length. */
export function pointAt(line: SVGGeometryElement, share: number): Point {
  const onPath = DOMPoint.fromPoint(line.getPointAtLength(line.getTotalLength() * share));
  const { x, y } = onPath.matrixTransform(line.getScreenCTM() ?? undefined);
  return { x, y };
}

/** Points on an element that is nothing but lines. None for any other. */
export function pointsAlong(element: Element): Point[] {
  const parts = partsOf(element);
  if (parts.length > MOST_PARTS || !parts.every(isLine)) return [];
  return SHARES.flatMap((share) => parts.map((line) => pointAt(line, share)));
}
