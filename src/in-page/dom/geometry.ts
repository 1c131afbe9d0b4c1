import type { Rect } from '../../protocol/page-tree.ts';
import { strokeReachOf } from './strokes.ts';

export function viewport(): Rect {
  return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
}

export function rectOf(source: Element | Range): Rect {
  const { left, top, right, bottom, width, height } = source.getBoundingClientRect();
  // A level or upright line has no area but its stroke.
  const reach = Math.min(width, height) <= 1 && source instanceof SVGElement ? strokeReachOf(source) : 0;
  return { left: left - reach, top: top - reach, right: right + reach, bottom: bottom + reach };
}

/** The range that all measuring shares. Until it is collected, each range has to follow every change of the page. */
let range: Range | undefined;

/** The box around a text node, or around the contents of an element that has no box of its own. */
export function contentRectOf(node: Node): Rect {
  range ??= new Range();
  range.selectNodeContents(node);
  return rectOf(range);
}
