// Where an element is, and what its ancestors do to it: clip it, scroll it, fade it out or make it inert.
import { distanceBetween, EVERYWHERE, heightOf, NOWHERE, overlap, showsIn, widthOf } from '../../geometry/rects.ts';
import type { Rect } from '../../protocol/page-tree.ts';
import { viewport } from '../dom/geometry.ts';
import { isLine, strokeReachOf } from '../dom/strokes.ts';
import { styleOf } from '../dom/style.ts';

/** What an element's ancestors do to it. */
export interface Place {
  /** The clip rectangle. What lies outside it cannot be seen, however one scrolls. */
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

/** An element with the facts that decide its place. */
interface Styled {
  element: Element;
  style: CSSStyleDeclaration;
  isInline: boolean;
  rect: Rect;
}

export interface Placement {
  /** Where the element is. */
  place: Place;
  /** Where its children are. */
  inside: Place;
  scrolls: boolean;
}

/** How far beside the page an absolutely positioned element counts as hidden, though a scroll bar could reach it. */
const ASIDE_PIXELS = 600;
/** How far to each side a transparent line must reach to be a click target, and not one that the page has hidden. */
const HIT_LINE_REACH_PIXELS = 4;

/** The place of the root element. `screen` is the part of this frame that is on screen. */
export function rootPlace(screen: Rect): Place {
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

/** Pixels from the screen: negative above it, zero on it. */
export function distanceOf(rect: Rect, place: Place): number {
  const within = distanceBetween(rect, place.view);
  return place.offset === 0 ? within : place.offset + Math.sign(place.offset) * Math.abs(within);
}

/** Places an element in `outer`, which is the inside of its parent. */
export function placementOf(box: Styled, outer: Place): Placement {
  const { element, style, isInline } = box;
  const position = isInline ? 'static' : style.position;
  let place = outer;
  if (position === 'absolute') place = { ...place, clip: place.absoluteClip };
  if (position === 'fixed') place = fixedPlace(element, box.rect, place);
  if (style.opacity === '0' && !staysUsable(element, style, box.rect, place)) place = { ...place, transparent: true };
  if (element.hasAttribute('inert')) place = { ...place, inert: true };
  else if (place.inert && element.matches('dialog:modal')) place = { ...place, inert: false };
  if (position === 'absolute' && isClippedAway(style)) place = { ...place, clip: NOWHERE };

  const placement = clipsContent(box) ? clipped(box, place) : { place, inside: place, scrolls: false };
  const { inside } = placement;
  if (position !== 'static' && inside.absoluteClip !== inside.clip)
    placement.inside = { ...inside, absoluteClip: inside.clip };
  return placement;
}

/** Whether the element is collapsed, clipped to nothing or put far off the page, which are the ways to hide content. */
export function hidesOnPurpose(box: Styled): boolean {
  const { style } = box;
  if (clipsContent(box) && Math.min(widthOf(box.rect), heightOf(box.rect)) <= 1) return true;
  if (box.isInline || style.position === 'static') return false;
  if (style.position === 'fixed') return !showsIn(box.rect, viewport());
  const offsets = [style.top, style.direction === 'rtl' ? style.right : style.left];
  const isAside = offsets.some((offset) => Number.parseFloat(offset) < -ASIDE_PIXELS);
  return style.position === 'absolute' && (isAside || isClippedAway(style));
}

function fixedPlace(element: Element, rect: Rect, outer: Place): Place {
  // Under a transformed ancestor, a fixed element scrolls with the page after all.
  const isHeld = (element as Partial<HTMLElement>).offsetParent && !showsIn(rect, viewport());
  if (isHeld) return outer;
  const transparent = outer.transparent && !element.matches(':modal, :popover-open');
  return { ...outer, clip: viewport(), view: outer.screen, offset: 0, transparent, floating: true };
}

/**
 * Whether a transparent element is there to be used: a field over its styled twin, a wide line over one too thin to
 * press, a section off screen that fades in on arrival, or one whose fade is about to begin.
 */
function staysUsable(element: Element, style: CSSStyleDeclaration, rect: Rect, place: Place): boolean {
  if (element.matches('input:is([type=checkbox], [type=radio], [type=file], [type=range], [role=combobox]), select'))
    return true;
  // A fade waits for the next frame, which a busy machine may draw seconds later.
  if (element.getAnimations().some(isUnbegunFade)) return true;
  if (isLine(element)) return style.pointerEvents !== 'none' && strokeReachOf(element) >= HIT_LINE_REACH_PIXELS;
  return distanceOf(rect, place) !== 0 && style.position !== 'absolute' && style.transitionDuration !== '0s';
}

function isUnbegunFade(animation: Animation): boolean {
  const isFade = animation instanceof CSSTransition && animation.transitionProperty === 'opacity';
  return isFade && animation.pending && animation.effect?.getTiming().delay === 0;
}

function isClippedAway({ clip, clipPath }: CSSStyleDeclaration): boolean {
  return /^rect\([01]px, [01]px, [01]px, [01]px\)$/.test(clip) || /^inset\((50|100)%\)$/.test(clipPath);
}

/** Whether an element confines its content. The root's overflow, or else the body's, belongs to the viewport. */
function clipsContent({ element, style, isInline }: Styled): boolean {
  if (isInline || style.overflow === 'visible' || element === document.documentElement) return false;
  return element !== document.body || styleOf(document.documentElement).overflow !== 'visible';
}

/** The placement of an element that confines its content. What it can be scrolled to counts as inside it. */
function clipped({ element, style, rect }: Styled, place: Place): Placement {
  const { overflowX, overflowY } = style;
  const scrollsX = /auto|scroll/.test(overflowX) && element.scrollWidth > element.clientWidth + 1;
  const scrollsY = /auto|scroll/.test(overflowY) && element.scrollHeight > element.clientHeight + 1;
  const open = {
    left: overflowX === 'visible' ? EVERYWHERE.left : rect.left,
    right: overflowX === 'visible' ? EVERYWHERE.right : rect.right,
    top: overflowY === 'visible' ? EVERYWHERE.top : rect.top,
    bottom: overflowY === 'visible' ? EVERYWHERE.bottom : rect.bottom,
  };
  const inside = { ...place, clip: overlap(place.clip, open) };
  if (!(scrollsX || scrollsY) || !showsIn(rect, place.clip)) return { place, inside, scrolls: false };
  if (scrollsX) Object.assign(inside.clip, { left: EVERYWHERE.left, right: EVERYWHERE.right });
  if (scrollsY) Object.assign(inside.clip, { top: rect.top - element.scrollHeight, bottom: EVERYWHERE.bottom });
  inside.offset = distanceOf(rect, place);
  inside.view = inside.offset === 0 ? overlap(place.view, rect) : rect;
  return { place, inside, scrolls: true };
}
