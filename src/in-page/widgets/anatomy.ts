// A widget's root and inputs, found from how they are drawn.
import { areaOf, heightOf, widthOf } from '../../geometry/rects.ts';
import { rectOf } from '../dom/geometry.ts';
import { styleOf } from '../dom/style.ts';
import { childElementsOf, childNodesOf, contains, isElement, parentOf, selfAndAncestors } from '../dom/tree.ts';
import { isRendered } from '../rendering/visibility.ts';

// biome-ignore format: a list of words
const OTHER_TYPES = [
  'hidden', 'password', 'checkbox', 'radio', 'file', 'range', 'color', 'button', 'submit', 'reset', 'image', 'date',
  'time', 'datetime-local', 'month', 'week',
];
/** Matches the inputs for a line of text, which is also what a browser makes of a type that it does not know. */
export const TEXT_INPUTS = `input:not(${OTHER_TYPES.map((type) => `[type=${type}]`).join(', ')})`;
/** Matches the inputs that say that they open a list. */
export const SEARCH_BOXES =
  'input:is([role=combobox], [aria-haspopup]:not([aria-haspopup=false]), [aria-autocomplete=list])';
const EDITABLE = '[contenteditable]:not([contenteditable=false])';
export const LISTS = '[role=listbox], [role=menu], [role=radiogroup], [role=tree]';
const FIELDS = 'input:not([type=hidden]), select, textarea, [role=combobox]';
/** Elements that lay fields out, and so are never a part of one. */
const LAYOUT = 'body, form, fieldset, dialog, main, section, td, th, [role=dialog]';
const MOST_LEVELS = 7;

/** The elements that match within a scope as it is drawn, which takes in those that are slotted into it. */
export function partsIn(scope: Element, selector: string, found: Element[] = []): Element[] {
  for (const child of childNodesOf(scope)) {
    if (!isElement(child)) continue;
    if (child.matches(selector)) found.push(child);
    partsIn(child, selector, found);
  }
  return found;
}

export const isPainted = (color: string): boolean => !/^rgba\(.*, 0\)$|\/ 0\)$/.test(color);

function hasOutline(style: CSSStyleDeclaration): boolean {
  const hasBorder = Number.parseFloat(style.borderBottomWidth) > 0 && isPainted(style.borderBottomColor);
  return hasBorder || style.boxShadow !== 'none';
}

/** Whether an element is set off by a border or a background of its own. */
export function drawsBox(element: Element): boolean {
  const style = styleOf(element);
  if (style.opacity === '0') return false;
  // An input has a background without anybody's wish.
  return hasOutline(style) || (element.localName !== 'input' && isPainted(style.backgroundColor));
}

/** The same, where a pseudo-element or a layer over the whole element may do the drawing. */
function drawsFrame(element: Element): boolean {
  const width = widthOf(rectOf(element));
  const isLayer = (child: Element): boolean =>
    styleOf(child).position === 'absolute' && widthOf(rectOf(child)) >= width - 4 && drawsBox(child);
  const isDrawn = (style: CSSStyleDeclaration): boolean => style.content !== 'none' && hasOutline(style);
  return (
    width > 20 &&
    (drawsBox(element) ||
      isDrawn(styleOf(element, '::before')) ||
      isDrawn(styleOf(element, '::after')) ||
      childElementsOf(element).some(isLayer))
  );
}

/** Whether a field shows by itself. A native one that a widget has replaced is still there, out of sight. */
function isStandalone(field: Element): boolean {
  return isRendered(field) && widthOf(rectOf(field)) > 2 && styleOf(field).opacity !== '0';
}

/** The box that a person takes for the field: the nearest one around the control that is framed, and fits it snugly. */
export function rootOf(control: Element): Element {
  let height = heightOf(rectOf(control));
  for (const step of selfAndAncestors(control).slice(0, MOST_LEVELS)) {
    if (step !== control) {
      const { cursor, flexWrap } = styleOf(step);
      // Chips wrap onto further lines.
      const mayWrap = cursor === 'text' || cursor === 'pointer' || flexWrap === 'wrap';
      const own = heightOf(rectOf(step));
      if (step.matches(LAYOUT) || own > (mayWrap ? 240 : Math.max(height + 28, 60))) break;
      height = Math.max(height, own);
    }
    if (!drawsFrame(step)) continue;
    const others = partsIn(step, FIELDS).filter(
      (field) => !contains(control, field) && !contains(field, control) && isStandalone(field),
    );
    // A range has two inputs in one frame. Fields with frames of their own are widgets of their own.
    return others.length <= 1 && !others.some((field) => liesIn(field, step) && drawsBox(field)) ? step : control;
  }
  return control;
}

/** The widget that a small button for clearing it, or for removing one of its chips, belongs to. */
export function widgetClearedBy(button: Element): Element | undefined {
  const words = `${button.ariaLabel} ${button.getAttribute('title')} ${button.textContent}`;
  if (!isIconSized(button) || !/clear|remove|deselect|[×✕]/i.test(words)) return undefined;
  const frames = selfAndAncestors(button).slice(1, MOST_LEVELS);
  const frame = frames.find((step) => widthOf(rectOf(step)) > 120 && drawsFrame(step));
  return frame && !frame.matches(LAYOUT) && heightOf(rectOf(frame)) < 120 ? frame : undefined;
}

/** Whether the middle of a part is within the box of another. */
export function liesIn(part: Element, whole: Element): boolean {
  const [inner, outer] = [rectOf(part), rectOf(whole)];
  const middle = (inner.top + inner.bottom) / 2;
  return middle >= outer.top && middle <= outer.bottom;
}

/** The text inputs in an element, or the element itself. An editable element of one line counts as one. */
export function inputsIn(scope: Element): Element[] {
  const selector = `${TEXT_INPUTS}, ${EDITABLE}`;
  const inputs = scope.matches(selector) ? [scope] : partsIn(scope, selector);
  return inputs.filter((input) => isRendered(input) && input.ariaHidden !== 'true' && heightOf(rectOf(input)) < 100);
}

/** The hidden native list that a widget stands in for. It is in the widget, or right beside it. */
export function backingListOf(root: Element): HTMLSelectElement | undefined {
  const isBacking = (element: Element | null): element is HTMLSelectElement =>
    element instanceof HTMLSelectElement && !isStandalone(element);
  const own = partsIn(root, 'select').find(isBacking);
  if (own) return own;
  for (const step of selfAndAncestors(root).slice(0, 3)) {
    if (step.matches(LAYOUT) || heightOf(rectOf(step)) > heightOf(rectOf(root)) + 28) break;
    const beside = [step.previousElementSibling, step.nextElementSibling].find(isBacking);
    if (beside) return beside;
  }
  return undefined;
}

/** The root with what stands right beside it, where some widgets put their chips. */
export function surroundingsOf(root: Element): Element {
  const around = selfAndAncestors(root).slice(0, 4);
  const isClose = (step: Element): boolean => step === root || heightOf(rectOf(step)) < heightOf(rectOf(root)) + 120;
  const hasFewParts = (step: Element): boolean => step !== document.body || step.querySelectorAll('*').length < 30;
  return around.findLast((step) => step !== document.documentElement && isClose(step) && hasFewParts(step)) ?? root;
}

/** Whether an element is a list that always shows, and not a field that opens one. */
export function isInlineList(element: Element): boolean {
  return element.matches(LISTS) && !element.matches('[aria-haspopup], [aria-expanded]');
}

/** The nearest element around `part`, or itself, in which `find` finds enough. */
export function nearestGroup<T>(part: Element, levels: number, least: number, find: (scope: Element) => T[]): T[] {
  let scope: Element | undefined = part;
  for (let level = 0; scope && scope !== document.documentElement && level <= levels; level++) {
    const found = find(scope);
    if (found.length >= least) return found;
    scope = parentOf(scope);
  }
  return [];
}

/** Whether an element is as small as an icon. */
export function isIconSized(element: Element, mostPixels = 48): boolean {
  const rect = rectOf(element);
  return areaOf(rect) > 16 && Math.max(widthOf(rect), heightOf(rect)) <= mostPixels;
}
