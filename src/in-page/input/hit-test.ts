// Whether a point really reaches an element, and what is in the way if not.

import { areaOf, centreOf, heightOf, overlap, widthOf } from '../../geometry/rects.ts';
import type { Obstacle } from '../../protocol/page-api.ts';
import type { Point } from '../../protocol/page-tree.ts';
import { shortened } from '../../text/shorten.ts';
import { rectOf, viewport } from '../dom/geometry.ts';
import { styleOf } from '../dom/style.ts';
import { tidy } from '../dom/text.ts';
import { classOf, closest, contains, elementAt, labelsOf, selectAll, selfAndAncestors } from '../dom/tree.ts';
import { guessStates } from '../naming/guesses.ts';
import { Describer } from '../refs/describe.ts';
import { surfaceOf } from '../rendering/surface.ts';
import { isRendered } from '../rendering/visibility.ts';
import { listens } from '../semantics/affordance.ts';
import { CONTROLS, DIALOGS, roleOf } from '../semantics/roles.ts';
import { doc } from '../state/document-state.ts';
import { isPainted } from '../widgets/anatomy.ts';

const OVERLAY_CLASS = /load|spinner|busy|mask|overlay|backdrop|veil|disabled|block/i;
const CLOSING_WORDS = [
  /^(close|dismiss|[×✕✖x])$/i,
  /\b(close|dismiss|no,? thanks|not now|later|skip|cancel|reject|decline|got it|ok)\b/i,
];

/** What a press lands on. `part` is another control inside the element, which would take the click for itself. */
export type Hit = 'element' | 'part' | 'other';

export function judgeHit(element: Element, hit: Element | undefined): Hit {
  if (!hit) return 'other';
  const receiver = [element, ...labelsOf(element), surfaceOf(element)].find((candidate) => contains(candidate, hit));
  if (!receiver) return isSameWidget(element, hit) || isHeardThrough(element, hit) ? 'element' : 'other';
  const between = selfAndAncestors(hit);
  const isOwn = (part: Element): boolean =>
    part === element || (element instanceof HTMLLabelElement && part === element.control);
  // A part that listens and makes up most of the element is where its presses are meant to go.
  const isMinor = (part: Element): boolean => areaOf(rectOf(part)) < areaOf(rectOf(element)) / 2;
  // What is drawn on a cell, as an event is on its day, is heard by the grid as a thing of its own.
  const isEntry = (part: Element): boolean =>
    element.matches('td, [role=gridcell]') && isPainted(styleOf(part).backgroundColor);
  const takesClicks = (part: Element): boolean =>
    !isOwn(part) && (part.matches(CONTROLS) || ((listens(part) || isEntry(part)) && isMinor(part)));
  return between.slice(0, between.indexOf(receiver)).some(takesClicks) ? 'part' : 'element';
}

/** Whether `hit` is the widget's own text layer or shape, lying over the part that we know it by. That is no cover. */
function isSameWidget(element: Element, hit: Element): boolean {
  const widget = selfAndAncestors(element)
    .slice(1, 4)
    .find((ancestor) => contains(ancestor, hit));
  if (!widget || widget === document.body || widget === document.documentElement) return false;
  const [own, whole] = [rectOf(element), rectOf(widget)];
  const isField = element.matches('input, textarea, [role=combobox]');
  const isSnug = heightOf(whole) <= heightOf(own) * 1.5 + 24 && (isField || widthOf(whole) <= widthOf(own) * 1.5 + 24);
  const layers = selfAndAncestors(hit).slice(0, selfAndAncestors(hit).indexOf(widget));
  if (
    !isSnug ||
    layers.some((layer) => layer.matches(CONTROLS) || OVERLAY_CLASS.test(classOf(layer)) || isFixed(layer))
  )
    return false;
  // The press must get to someone: an element that listens for itself hears nothing through a layer that does not.
  const hearsAlone = listens(element) || element.matches('a[href], button, input[type=submit], input[type=button]');
  return !hearsAlone || layers.some(listens) || (!listens(element) && listens(widget));
}

/** Whether an element leaves its presses to the box around it, as a card's words or a row's tick do. */
function isHeardThrough(element: Element, hit: Element): boolean {
  if (!contains(hit, element) || hit.matches('html, body') || styleOf(element).pointerEvents !== 'none') return false;
  // A link or a button that is deaf has been turned off, and the row around it does something else.
  const isPassive =
    !closest(element, CONTROLS) || element.matches('input, [role=checkbox], [role=radio], [role=switch]');
  return (isPassive || hit.matches(CONTROLS)) && !guessStates(element).includes('disabled');
}

/** Why an element that takes no pointer events cannot be pressed. `hit` is what the press would reach. */
export function deafnessOf(element: Element, hit: Element): Obstacle {
  if (guessStates(element).includes('disabled')) return { obstacle: 'disabled' };
  // A popup can make the whole page deaf, in place of putting a backdrop over it.
  const isLive = (popup: Element): boolean => isRendered(popup) && styleOf(popup).pointerEvents !== 'none';
  const isPageDeaf = document.body && styleOf(document.body).pointerEvents === 'none';
  const popup = isPageDeaf && selectAll(document, `${DIALOGS}, [role=menu], [role=listbox]`).findLast(isLive);
  if (popup) return coveredBy(popup, element);
  return { obstacle: 'passes_through', behind: new Describer().describe(hit) };
}

/** A quiet place beside a cover that the pointer rests on, or beside a tip that it keeps up. */
export function pointBeside(hit: Element, element: Element): Point | undefined {
  const layer = layerOf(hit, element);
  if (!layer.matches(':hover') && !closest(hit, '[role=tooltip]')) return undefined;
  const { left, top, right, bottom } = rectOf(layer);
  const { x, y } = centreOf(rectOf(element));
  const around = (gap: number): Point[] => [
    { x, y: top - gap },
    { x: left - gap, y },
    { x, y: bottom + gap },
    { x: right + gap, y },
  ];
  return [24, 80].flatMap(around).find((point) => {
    const there = elementAt(point.x, point.y);
    return there && !contains(layer, there) && !closest(there, CONTROLS) && styleOf(there).cursor !== 'pointer';
  });
}

const isFixed = (element: Element): boolean => styleOf(element).position === 'fixed';

/** The whole layer that `hit` belongs to. */
function layerOf(hit: Element, element: Element): Element {
  const apart = selfAndAncestors(hit).filter((ancestor) => !contains(ancestor, element));
  const isLifted = (layer: Element): boolean => styleOf(layer).position !== 'static';
  return apart.find((layer) => layer.matches(DIALOGS)) ?? apart.findLast(isFixed) ?? apart.find(isLifted) ?? hit;
}

/** Whether `hit` belongs to a backdrop, from under which no scrolling gets the element. */
export function fillsTheScreen(hit: Element, element: Element): boolean {
  const layer = layerOf(hit, element);
  return (
    layer.matches(':modal') || (isFixed(layer) && areaOf(overlap(rectOf(layer), viewport())) > areaOf(viewport()) * 0.8)
  );
}

export function coveredBy(hit: Element, element: Element): Obstacle {
  const layer = layerOf(hit, element);
  const isBackdrop = !layer.matches(DIALOGS) && fillsTheScreen(hit, element);
  const dialogs = isBackdrop
    ? selectAll(document, DIALOGS).filter((dialog) => isRendered(dialog) && !contains(dialog, element))
    : [];
  const cover = dialogs.at(-1) ?? layer;
  const describer = new Describer();
  const node = describer.describe(cover);
  node.name ||= shortened(tidy(cover instanceof HTMLElement ? cover.innerText : ''), 60) || undefined;
  const buttons = selectAll(cover, `${CONTROLS}, [class*=close]`)
    .filter((control) => isRendered(control) && !control.matches('input:not([type=button]), select, textarea'))
    .slice(0, 40)
    .map((control) => describer.describe(control, roleOf(control) ?? 'clickable'));
  const closer = CLOSING_WORDS.flatMap((words) => buttons.find(({ name = '' }) => words.test(name)) ?? [])[0];
  return { obstacle: 'covered', cover: node, closer };
}

/** The modal dialog, or the inert region, that keeps an element from taking the focus. */
export function blockerOf(element: Element): Obstacle | undefined {
  const dialogs = doc.hasShadowRoots ? selectAll(document, 'dialog') : doc.landmarks.all();
  const modal = dialogs.findLast((dialog) => dialog.matches('dialog:modal'));
  if (modal && !contains(modal, element)) return coveredBy(modal, element);
  return closest(element, '[inert]') ? { obstacle: 'disabled' } : undefined;
}
