import type { Point, Rect } from '../protocol/page-tree.ts';

const FAR = Number.POSITIVE_INFINITY;
export const EVERYWHERE: Rect = { left: -FAR, top: -FAR, right: FAR, bottom: FAR };
export const NOWHERE: Rect = { left: FAR, top: FAR, right: -FAR, bottom: -FAR };

export const widthOf = (rect: Rect): number => rect.right - rect.left;
export const heightOf = (rect: Rect): number => rect.bottom - rect.top;
export const areaOf = (rect: Rect): number => Math.max(0, widthOf(rect)) * Math.max(0, heightOf(rect));
export const centreOf = (rect: Rect): Point => ({ x: (rect.left + rect.right) / 2, y: (rect.top + rect.bottom) / 2 });

export function cornersOf({ left, top, right, bottom }: Rect): Point[] {
  return [left, right].flatMap((x) => [top, bottom].map((y) => ({ x, y })));
}

export function boundsOf(points: Point[]): Rect {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}

export function overlap(a: Rect, b: Rect): Rect {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/** Whether more than a hairline of `rect` lies within `clip`. One pixel is the usual way to hide text from sight. */
export function showsIn(rect: Rect, clip: Rect): boolean {
  const width = Math.min(rect.right, clip.right) - Math.max(rect.left, clip.left);
  return width > 1 && Math.min(rect.bottom, clip.bottom) - Math.max(rect.top, clip.top) > 1;
}

export function encloses(outer: Rect, inner: Rect): boolean {
  return (
    outer.left <= inner.left && outer.top <= inner.top && outer.right >= inner.right && outer.bottom >= inner.bottom
  );
}

/** Zero where they touch; negative where `rect` lies above. */
export function distanceBetween(rect: Rect, view: Rect): number {
  if (rect.bottom < view.top) return Math.floor(rect.bottom - view.top);
  return Math.ceil(Math.max(0, rect.top - view.bottom, rect.left - view.right, view.left - rect.right));
}
