// A widget's popups: those that it names in ARIA, and what has come into sight beside it since it was operated.
import { areaOf, distanceBetween, heightOf } from '../../geometry/rects.ts';
import { rectOf, viewport } from '../dom/geometry.ts';
import { styleOf } from '../dom/style.ts';
import { childNodesOf, contains, isElement, referencedBy, selfAndAncestors } from '../dom/tree.ts';
import { isVisible } from '../rendering/visibility.ts';
import { DIALOGS } from '../semantics/roles.ts';
import { doc } from '../state/document-state.ts';
import { LISTS, liesIn, partsIn } from './anatomy.ts';
import { piecesIn } from './committed.ts';

/** How far from its widget a popup without a role may be. */
const REACH_PIXELS = 80;
const MESSAGES = '[role=alert], [role=status], [role=tooltip], [role=log]';
const CONTENTS = `${LISTS}, [role=option], [role=grid]`;

const isOrHolds = (element: Element, selector: string): boolean =>
  element.matches(selector) || partsIn(element, selector).length > 0;

/** Visits what shows, from the top down, and goes into an element only if `visit` says so. It reads few styles. */
function eachShowing(element: Element, visit: (element: Element) => boolean): void {
  if (element.checkVisibility({ opacityProperty: true })) {
    const rect = rectOf(element);
    const hasPlace = areaOf(rect) > 1 && rect.right + scrollX > 0;
    if (!hasPlace && styleOf(element).overflow !== 'visible' && !element.matches('html, body')) return;
    if (hasPlace && element.checkVisibility({ visibilityProperty: true }) && !visit(element)) return;
  } else if (styleOf(element).display !== 'contents') return;
  if (element.localName === 'svg') return;
  for (const child of childNodesOf(element)) if (isElement(child)) eachShowing(child, visit);
}

/** Notes what shows now. None of it is a popup that the widget opens afterwards. */
export function markShowing(): void {
  const { operation } = doc;
  operation.showing = new WeakSet();
  operation.showingCount = 0;
  operation.popups = [];
  eachShowing(document.documentElement, (element) => {
    operation.showing.add(element);
    operation.showingCount++;
    return true;
  });
}

/** The layer that lifts an element out of the flow in which the root lies. */
function layerOf(element: Element, root: Element): Element | undefined {
  return selfAndAncestors(element)
    .filter((step) => !contains(step, root))
    .find((step) => /absolute|fixed/.test(styleOf(step).position));
}

/** The lists that the widget names, each with the layer around it, where its search box and buttons are. */
function declaredBy(control: Element, root: Element): Element[] {
  const owners = [control, root, ...partsIn(root, '[aria-controls], [aria-owns]')];
  const named = owners.flatMap((owner) => [
    ...referencedBy(owner, 'aria-controls'),
    ...referencedBy(owner, 'aria-owns'),
  ]);
  return named
    .filter((list) => !contains(list, control))
    .flatMap((list) => [layerOf(list, root), list].find((box) => box && isVisible(box)) ?? []);
}

export const isExpanded = (control: Element, root: Element): boolean =>
  control.ariaExpanded === 'true' || root.ariaExpanded === 'true';

function isPopup(element: Element, root: Element, known: Element[]): boolean {
  const hasContents = isOrHolds(element, CONTENTS);
  const hasInput = isOrHolds(element, 'input');
  if (element.matches(MESSAGES) && !hasContents && !hasInput && !isOrHolds(element, 'li, td')) return false;
  const texts = piecesIn(element).length;
  // Chips appear within the root too, but only after a choice, and on few lines.
  const isSheet = heightOf(rectOf(element)) > 30 && (hasInput || ((hasContents || known.length === 0) && texts > 1));
  if ((contains(root, element) && liesIn(element, root) && !isSheet) || (!hasInput && texts === 0)) return false;
  const isNear = [root, ...known].some(
    (anchor) => Math.abs(distanceBetween(rectOf(element), rectOf(anchor))) <= REACH_PIXELS,
  );
  const isModal = isOrHolds(element, DIALOGS) || areaOf(rectOf(element)) > areaOf(viewport()) * 0.8;
  if (known.length === 0) return isNear || hasContents || isModal;
  // What comes later is a submenu. A dialog is the app's answer to the choice, and not ours to close.
  return isNear && (!isModal || isOrHolds(element, '[role=menu]')) && (hasContents || !!layerOf(element, root));
}

/** Finds the popups that show now, and says whether less shows than at the mark. */
export function findPopups(control: Element, root: Element): { popups: Element[]; shrank: boolean } {
  const { operation } = doc;
  const appeared: Element[] = [];
  let kept = 0;
  eachShowing(document.documentElement, (element) => {
    if (operation.showing.has(element)) kept++;
    else if (!contains(element, root)) {
      appeared.push(element);
      return false;
    }
    return true;
  });
  const known = operation.popups;
  const isKnown = (element: Element): boolean => known.some((popup) => contains(popup, element));
  const found = [
    ...known.filter((popup) => isVisible(popup) && (operation.showing.has(popup) || appeared.includes(popup))),
    ...appeared.slice(0, 200).filter((element) => !isKnown(element) && isPopup(element, root, known)),
    ...declaredBy(control, root),
  ];
  if (found.length === 0 && isExpanded(control, root))
    found.push(...partsIn(document.documentElement, LISTS).filter((list) => isVisible(list) && layerOf(list, root)));
  const popups = [...new Set(found)].filter(
    (popup) => !found.some((other) => other !== popup && contains(other, popup)),
  );
  for (const popup of popups) operation.operated.add(popup);
  operation.popups = [...new Set([...known, ...popups])];
  return { popups, shrank: kept < operation.showingCount - 1 };
}
