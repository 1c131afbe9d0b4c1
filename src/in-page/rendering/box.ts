import { distanceBetween, EVERYWHERE, NOWHERE, overlap, showsIn } from '../../geometry/rects.ts';
import type { Rect } from '../../protocol/page-tree.ts';
import { contentRectOf, rectOf, viewport } from '../dom/geometry.ts';
import { isLine, strokeReachOf } from '../dom/strokes.ts';
import { styleOf } from '../dom/style.ts';
import { lineageOf } from '../dom/tree.ts';

/** What an element's ancestors do to it. */
export interface Place {
  /** What lies outside this cannot be seen, however one scrolls. */
  clip: Rect;
  /** The same for absolutely positioned elements, which escape their unpositioned ancestors. */
  absoluteClip: Rect;
  /** The window through which it is seen: the viewport, or the box that it scrolls in. */
  view: Rect;
  /** How far that window itself is from the screen. */
  offset: number;
  screen: Rect;
  transparent: boolean;
  inert: boolean;
  floating: boolean;
}

/** An element as it is laid out. */
export class Box {
  /** Where its children are. */
  inside: Place;
  scrolls = false;

  constructor(
    readonly element: Element,
    readonly style: CSSStyleDeclaration,
    readonly display: string,
    /** Where the element is. */
    public place: Place,
    /** An inline element cannot clip, and may make do with its parent's box. */
    readonly lender?: Box,
  ) {
    this.inside = place;
  }

  private measured: Rect | undefined;

  /** Most elements only hold others, and are never measured. */
  get rect(): Rect {
    this.measured ??= this.lender?.rect ?? (this.display === 'contents' ? contentRectOf : rectOf)(this.element);
    return this.measured;
  }
}

/** An absolutely positioned element this far beside the page is hiding, though a scroll bar could reach it. */
const ASIDE_PIXELS = 600;
/** A see-through line that reaches less far to each side is one that the page has hidden. */
const HIT_LINE_REACH_PIXELS = 4;

/** The place of the root element. `screen` is the part of this frame that is on screen. */
export function rootPlace(screen: Rect = viewport()): Place {
  const root = document.documentElement;
  const style = styleOf(root);
  const { overflowX } = style.overflowX === 'visible' && document.body ? styleOf(document.body) : style;
  const width = /hidden|clip/.test(overflowX) ? innerWidth : Math.max(innerWidth, root.scrollWidth);
  const spanOf = (reach: number): Rect => {
    const left = style.direction === 'rtl' ? innerWidth - reach - scrollX : -scrollX;
    return { left, right: left + reach, top: -scrollY, bottom: EVERYWHERE.bottom };
  };
  const absoluteClip = spanOf(Math.min(width, Math.max(innerWidth, document.body?.offsetWidth ?? 0) + ASIDE_PIXELS));
  const inert = document.querySelector('dialog:modal') !== null;
  return {
    clip: spanOf(width),
    absoluteClip,
    view: screen,
    offset: 0,
    screen,
    transparent: false,
    inert,
    floating: false,
  };
}

export function distanceOf(rect: Rect, place: Place): number {
  const within = distanceBetween(rect, place.view);
  return place.offset === 0 ? within : place.offset + Math.sign(place.offset) * Math.abs(within);
}

export function isVisibleAt(rect: Rect, place: Place): boolean {
  return !place.transparent && showsIn(rect, place.clip);
}

/** Lays an element out in its parent's place. An inline one borrows the box of `parent`, if that is given. */
export function boxOf(element: Element, style: CSSStyleDeclaration, display: string, outer: Place, parent?: Box): Box {
  const isInline = display === 'inline' || display === 'contents';
  const box = new Box(element, style, display, outer, isInline ? parent : undefined);
  const position = isInline ? 'static' : style.position;
  let place = outer;
  if (position === 'absolute') place = { ...place, clip: place.absoluteClip };
  if (position === 'fixed') place = fixedPlace(element, box.rect, place);
  if (style.opacity === '0' && !staysUsable(element, style, box.rect, place)) place = { ...place, transparent: true };
  if (element.hasAttribute('inert')) place = { ...place, inert: true };
  else if (place.inert && element.matches('dialog:modal')) place = { ...place, inert: false };
  if (position === 'absolute' && isClippedAway(style)) place = { ...place, clip: NOWHERE };

  box.place = box.inside = place;
  if (!isInline && style.overflow !== 'visible' && !scrollsTheViewport(element)) confine(box);
  if (position !== 'static' && box.inside.absoluteClip !== box.inside.clip) {
    box.inside = { ...box.inside, absoluteClip: box.inside.clip };
  }
  return box;
}

/** An element's box, worked out from the root down. */
export function locate(element: Element, root: Place = rootPlace()): Box {
  let box: Box | undefined;
  for (const step of lineageOf(element).reverse()) {
    const style = styleOf(step);
    box = boxOf(step, style, style.display, box?.inside ?? root);
  }
  return box as Box;
}

function fixedPlace(element: Element, rect: Rect, outer: Place): Place {
  // Under a transformed ancestor, a fixed element scrolls with the page after all.
  const isHeld = (element as Partial<HTMLElement>).offsetParent && !showsIn(rect, viewport());
  if (isHeld) return outer;
  const transparent = outer.transparent && !element.matches(':modal, :popover-open');
  return { ...outer, clip: viewport(), view: outer.screen, offset: 0, transparent, floating: true };
}

/**
 * A see-through field lies over its styled stand-in, and a wide see-through line over a wire too thin to press.
 * A see-through section off screen fades in on arrival.
 */
function staysUsable(element: Element, style: CSSStyleDeclaration, rect: Rect, place: Place): boolean {
  if (element.matches('input:is([type=checkbox], [type=radio], [type=file], [type=range], [role=combobox]), select'))
    return true;
  if (isLine(element)) return style.pointerEvents !== 'none' && strokeReachOf(element) >= HIT_LINE_REACH_PIXELS;
  return distanceOf(rect, place) !== 0 && style.position !== 'absolute' && style.transitionDuration !== '0s';
}

function isClippedAway({ clip, clipPath }: CSSStyleDeclaration): boolean {
  return /^rect\([01]px, [01]px, [01]px, [01]px\)$/.test(clip) || /^inset\((50|100)%\)$/.test(clipPath);
}

/** The root's overflow, or else the body's, belongs to the viewport. */
function scrollsTheViewport(element: Element): boolean {
  if (element === document.documentElement) return true;
  return element === document.body && styleOf(document.documentElement).overflow === 'visible';
}

function confine(box: Box): void {
  const { element, style, rect, place } = box;
  const { overflowX, overflowY } = style;
  const scrollsX = /auto|scroll/.test(overflowX) && element.scrollWidth > element.clientWidth + 1;
  const scrollsY = /auto|scroll/.test(overflowY) && element.scrollHeight > element.clientHeight + 1;
  const open = {
    left: overflowX === 'visible' ? EVERYWHERE.left : rect.left,
    right: overflowX === 'visible' ? EVERYWHERE.right : rect.right,
    top: overflowY === 'visible' ? EVERYWHERE.top : rect.top,
    bottom: overflowY === 'visible' ? EVERYWHERE.bottom : rect.bottom,
  };
  box.inside = { ...place, clip: overlap(place.clip, open) };
  if (!(scrollsX || scrollsY) || !showsIn(rect, place.clip)) return;
  box.scrolls = true;
  if (scrollsX) Object.assign(box.inside.clip, { left: EVERYWHERE.left, right: EVERYWHERE.right });
  if (scrollsY) Object.assign(box.inside.clip, { top: rect.top - element.scrollHeight, bottom: EVERYWHERE.bottom });
  box.inside.offset = distanceOf(rect, place);
  box.inside.view = box.inside.offset === 0 ? overlap(place.view, rect) : rect;
}
