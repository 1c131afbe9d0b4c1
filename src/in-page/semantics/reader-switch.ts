// An app that draws on a canvas may build its accessibility tree only when asked, by a button that no pointer can reach.

import { areaOf, overlap } from '../../geometry/rects.ts';
import type { Role } from '../../protocol/roles.ts';
import { rectOf, viewport } from '../dom/geometry.ts';
import { styleOf } from '../dom/style.ts';
import { selectAll } from '../dom/tree.ts';

/** Whether an element is a speck of a button, for screen readers alone, on a page that is mostly a canvas. */
export function isReaderSwitch(element: Element, role: Role | undefined): boolean {
  if (role !== 'button' || styleOf(element).position === 'static') return false;
  const area = areaOf(rectOf(element));
  // A button keeps its padding and border, however small it is made.
  const isSpeck = area <= 4 || (area < 200 && areaOf(overlap(rectOf(element), viewport())) === 0);
  const fillsScreen = (canvas: Element): boolean =>
    areaOf(overlap(rectOf(canvas), viewport())) > areaOf(viewport()) / 3;
  return area > 0 && isSpeck && selectAll(document, 'canvas').some(fillsScreen);
}
