import { areaOf, overlap } from '../../geometry/rects.ts';
import type { Axis, PageApi } from '../../protocol/page-api.ts';
import type { PageNode } from '../../protocol/page-tree.ts';
import { rectOf, viewport } from '../dom/geometry.ts';
import { styleOf } from '../dom/style.ts';
import { elementAt, elementsWhere, selfAndAncestors } from '../dom/tree.ts';
import { slotOf } from '../frames/slots.ts';
import { Describer } from '../refs/describe.ts';
import { elementOf } from '../refs/handles.ts';
import { surfaceOf } from '../rendering/surface.ts';
import { isRendered, isVisible } from '../rendering/visibility.ts';
import { isFrame } from '../semantics/embedded.ts';
import { roleOf } from '../semantics/roles.ts';
import { runsCallbacks } from '../state/clock.ts';
import { doc } from '../state/document-state.ts';

/** A box that cuts its content off and is smaller than this is a cell or a row, and no list. */
const SMALLEST_LIST_PIXELS = 60;
const MOST_CLIPPERS = 5;

const pageBox = (): Element => document.scrollingElement ?? document.documentElement;
const sizeOf = (box: Element, axis: Axis): number => (axis === 'y' ? box.clientHeight : box.clientWidth);
const rangeOf = (box: Element, axis: Axis): number =>
  (axis === 'y' ? box.scrollHeight : box.scrollWidth) - sizeOf(box, axis);
const positionOf = (box: Element, axis: Axis): number => Math.round(axis === 'y' ? box.scrollTop : box.scrollLeft);
const overflowOf = (box: Element, axis: Axis): string => styleOf(box)[axis === 'y' ? 'overflowY' : 'overflowX'];
const described = (box: Element): PageNode => new Describer().describe(box, roleOf(box) ?? 'scrollable');

function scrollsAlong(box: Element, axis: Axis): boolean {
  return rangeOf(box, axis) > 1 && /auto|scroll/.test(overflowOf(box, axis)) && box !== document.documentElement;
}

/** Where a person would turn the wheel, if the page itself is not what they would scroll. */
function wheelPlace(axis: Axis): Element | undefined {
  const centre = elementAt(innerWidth / 2, innerHeight / 2);
  const around = centre ? selfAndAncestors(centre) : [];
  const isOverlaid = around.some((step) => styleOf(step).position === 'fixed');
  const shownArea = (element: Element): number => areaOf(overlap(rectOf(element), viewport()));
  // A frame as large as the screen leaves the page around it a few pixels to scroll.
  const isAllFrame = centre && isFrame(centre) && shownArea(centre) > areaOf(viewport()) / 2;
  if (rangeOf(pageBox(), axis) > (isAllFrame ? SMALLEST_LIST_PIXELS : 1) && !isOverlaid) return undefined;
  const moves = (element: Element): boolean => isFrame(element) || scrollsAlong(element, axis);
  if (isOverlaid || around.some(moves)) return centre;
  const others = elementsWhere(document, moves).filter(isVisible);
  return others.sort((a, b) => shownArea(b) - shownArea(a))[0] ?? centre;
}

/** The boxes around a grid's cells, which come after its headers. Its widest row is outside any pinned columns. */
function aroundCells(grid: Element): Element[] {
  const rows = [...grid.querySelectorAll('[role=row]:has(> [role=gridcell], > [role=cell])')].slice(0, 200);
  const [widest] = rows.sort((a, b) => b.childElementCount - a.childElementCount);
  const isGrid =
    grid.matches('[role=grid], [role=treegrid], [role=table]') ||
    (widest && areaOf(rectOf(widest.closest('[role$=grid], [role=table]') ?? widest)) > areaOf(rectOf(grid)) / 2);
  return widest && isGrid ? selfAndAncestors(widest).filter((box) => grid.contains(box)) : [];
}

/** The box that the browser scrolls at an element, with the elements on the way there. */
function boxToScroll(handle: number | undefined, axis: Axis): { box: Element; within: Element[] } {
  const start = handle === undefined ? wheelPlace(axis) : elementOf(handle);
  const inner =
    start && handle !== undefined ? [...aroundCells(start), ...[...start.querySelectorAll('*')].slice(0, 30)] : [];
  const ancestors = start ? selfAndAncestors(start) : [];
  const order = [...ancestors.slice(0, 1), ...inner, ...ancestors.slice(1)];
  const index = order.findIndex((box) => scrollsAlong(box, axis));
  const box = order[index] ?? pageBox();
  return { box, within: start?.contains(box) ? [] : order.slice(0, index < 0 ? undefined : index) };
}

export const scrollPlace: PageApi['scrollPlace'] = (handle, axis) => {
  const { box, within } = boxToScroll(handle, axis);
  const slot = within[0] && isFrame(within[0]) ? slotOf(within[0], viewport()) : undefined;
  const clips = (element: Element): boolean =>
    /hidden|clip/.test(overflowOf(element, axis)) && sizeOf(element, axis) >= SMALLEST_LIST_PIXELS;
  return {
    frames: slot ? [slot] : [],
    unprobed: doc.probes.pending,
    position: positionOf(box, axis),
    clippers: within
      .filter(clips)
      .slice(0, MOST_CLIPPERS)
      .map((element) => ({ node: described(element), size: sizeOf(element, axis) })),
  };
};

export const scrollMarks: PageApi['scrollMarks'] = (handles) =>
  handles.map((handle) => {
    const box = doc.handles.get(handle)?.element.deref();
    if (!box?.isConnected) return '';
    const { left, top } = rectOf(box);
    const parts = [...box.querySelectorAll('*')].slice(0, 100).map(rectOf);
    const places = parts.filter(areaOf).map((part) => `${Math.round(part.left - left)},${Math.round(part.top - top)}`);
    return `${box.scrollLeft},${box.scrollTop} ${places.join(' ')} ${box.textContent?.slice(0, 2000)}`;
  });

export const scroll: PageApi['scroll'] = (handle, { axis, amount, unit, from }) => {
  const { box } = boxToScroll(handle, axis);
  const before = from ?? positionOf(box, axis);
  // A little of the last screen stays in view, under whatever sticks to the top.
  const pixels = unit === 'pages' ? amount * sizeOf(box, axis) * 0.9 : amount;
  box.scrollTo({ [axis === 'y' ? 'top' : 'left']: before + pixels, behavior: 'instant' });
  doc.changes.noteScroll();
  const position = positionOf(box, axis);
  return {
    box: box === pageBox() || box === document.body ? undefined : described(box),
    position: Math.abs(position),
    limit: Math.max(0, rangeOf(box, axis)),
    moved: Math.abs(position - before),
  };
};

export async function scrollEnd(): Promise<void> {
  for (let frame = 0; frame < 60 && runsCallbacks() && (frame < 3 || doc.changes.scrolledWithin(50)); frame++)
    await doc.clock.nextFrame();
}

export function scrollIntoView(handle: number, ifNeeded = false): boolean {
  const element = surfaceOf(elementOf(handle));
  if (!isRendered(element)) return false;
  const block = ifNeeded ? 'nearest' : element.getBoundingClientRect().height > innerHeight * 0.8 ? 'start' : 'center';
  element.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
  doc.changes.noteScroll();
  return true;
}
