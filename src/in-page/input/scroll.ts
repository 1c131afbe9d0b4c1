import type { PageApi } from '../../protocol/page-api.ts';
import { styleOf } from '../dom/style.ts';
import { elementAt, selfAndAncestors } from '../dom/tree.ts';
import { elementOf } from '../refs/handles.ts';
import { surfaceOf } from '../rendering/surface.ts';
import { isRendered } from '../rendering/visibility.ts';
import { runsCallbacks } from '../state/clock.ts';
import { doc } from '../state/document-state.ts';

type Axis = 'x' | 'y';

const rangeOf = (box: Element, axis: Axis): number =>
  axis === 'y' ? box.scrollHeight - box.clientHeight : box.scrollWidth - box.clientWidth;

function scrollsAlong(box: Element, axis: Axis): boolean {
  const style = styleOf(box);
  return (
    rangeOf(box, axis) > 1 &&
    /auto|scroll/.test(axis === 'y' ? style.overflowY : style.overflowX) &&
    box !== document.documentElement
  );
}

/** The box that scrolls around an element. Without one, the page, or the box that a wheel would turn in mid-screen. */
function boxToScroll(element: Element | undefined, axis: Axis): Element {
  const page = document.scrollingElement ?? document.documentElement;
  const centre = elementAt(innerWidth / 2, innerHeight / 2);
  const isOverlaid = centre && selfAndAncestors(centre).some((step) => styleOf(step).position === 'fixed');
  const start = element ?? (rangeOf(page, axis) <= 1 || isOverlaid ? centre : undefined);
  const inner = element && [...element.querySelectorAll('*')].slice(0, 30);
  const ancestors = start ? selfAndAncestors(start) : [];
  return (
    [...ancestors.slice(0, 1), ...(inner ?? []), ...ancestors.slice(1)].find((box) => scrollsAlong(box, axis)) ?? page
  );
}

export const scroll: PageApi['scroll'] = (handle, { axis, amount, unit }) => {
  const box = boxToScroll(handle === undefined ? undefined : elementOf(handle), axis);
  const positionOf = (): number => Math.round(Math.abs(axis === 'y' ? box.scrollTop : box.scrollLeft));
  const before = positionOf();
  // A little of the last screen stays in view, under whatever sticks to the top.
  const pixels = unit === 'pages' ? amount * (axis === 'y' ? box.clientHeight : box.clientWidth) * 0.9 : amount;
  box.scrollBy({ [axis === 'y' ? 'top' : 'left']: pixels, behavior: 'instant' });
  doc.changes.noteScroll();
  return { position: positionOf(), limit: Math.max(0, rangeOf(box, axis)), moved: Math.abs(positionOf() - before) };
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
