// What counts as visible. Every reader of the page decides by these rules, at the level that its job needs.
import { areaOf, showsIn } from '../../geometry/rects.ts';
import type { Rect } from '../../protocol/page-tree.ts';
import { contentRectOf } from '../dom/geometry.ts';
import { styleOf } from '../dom/style.ts';
import { parentOf } from '../dom/tree.ts';
import { type Box, boxOf } from './box.ts';
import { hidesOnPurpose, type Place } from './place.ts';

/**
 * How much of the page a reader takes in. Each level holds less than the one before.
 *
 * - `dom`: all content, whatever its style. For what must not change with a hover, and to find hidden targets.
 * - `rendered`: what the browser lays out and paints, if only for a screen reader. For accessible names.
 * - `uncropped`: what is visible, or would be if the boxes around it were larger. For data, where a gap would mislead.
 * - `visible`: what a person can see, or scroll to.
 */
export type Level = 'dom' | 'rendered' | 'uncropped' | 'visible';

/** Whether the browser lays out and paints the element. This asks about one element what a traversal finds for all. */
export function isRendered(element: Element): boolean {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  const parent = element.isConnected && styleOf(element).display === 'contents' && parentOf(element);
  return parent ? isRendered(parent) : false;
}

/** Whether a person can see the element, or scroll to it. */
export function isVisible(element: Element): boolean {
  return isRendered(element) && showsBox(boxOf(element), 'visible');
}

/** Whether something with these bounds can be seen in this place. */
export function isVisibleAt(rect: Rect, place: Place): boolean {
  return !place.transparent && showsIn(rect, place.clip);
}

/** Whether a child that a traversal gave shows by itself, as a picture or a field does. Its own children may differ. */
export function showsBox(box: Box, level: Level): boolean {
  if (level === 'dom') return true;
  if (!box.paints || level === 'rendered') return box.paints;
  // A box without area may still show what overflows it.
  const [rect, place] = areaOf(box.rect) > 0 ? [box.rect, box.place] : [contentRectOf(box.element), box.inside];
  return isVisibleAt(rect, place) || (level === 'uncropped' && isCropped(box, rect));
}

/** Whether one of a box's own texts shows. */
export function showsText(box: Box, text: Text, level: Level): boolean {
  if (level === 'dom') return true;
  if (!box.paints || level === 'rendered') return box.paints;
  // A space may have no area, and still parts two words.
  if (!/\S/.test(text.data)) return true;
  const rect = (level === 'uncropped' && rowRectOf(box)) || (box.textRect ?? contentRectOf(text));
  return isVisibleAt(rect, box.inside) || (level === 'uncropped' && isCropped(box, rect));
}

/** The row's rectangle, for a text of a plain table cell. Where nothing counts as cropped, it spares measuring each cell. */
function rowRectOf(box: Box): Rect | undefined {
  const { display, parent: row } = box.block;
  return display === 'table-cell' && row?.inside === box.inside ? row.textRect : undefined;
}

/** Whether something in the box is out of sight only for want of room, as a carousel's later cards are. */
function isCropped(box: Box, rect: Rect): boolean {
  if (box.inside.transparent || areaOf(rect) <= 1) return false;
  for (let step: Box | undefined = box; step; step = step.parent) if (hidesOnPurpose(step)) return false;
  return true;
}
