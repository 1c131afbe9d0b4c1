import { areaOf, heightOf, showsIn, widthOf } from '../../geometry/rects.ts';
import { rectOf } from '../dom/geometry.ts';
import { imageOf } from '../dom/image-maps.ts';
import { styleOf } from '../dom/style.ts';
import { labelsOf, selfAndAncestors } from '../dom/tree.ts';
import { rootOf, SEARCH_BOXES } from '../widgets/anatomy.ts';
import type { Box } from './box.ts';
import { isRendered, type Level, showsBox } from './visibility.ts';

const STYLED_BY_LABEL = 'input:is([type=checkbox], [type=radio], [type=file])';
const DRAWN_BY_TWIN = 'input:is([type=checkbox], [type=radio], [type=range]):not([aria-hidden=true])';
const TERMINAL_WORDS = /terminal|console|shell|\btty\b/i;

function isHiddenInput(input: Element): boolean {
  const rect = rectOf(input);
  if (!isRendered(input) || !showsIn(rect, { ...rect, left: -scrollX }) || widthOf(rect) <= 2) return true;
  const wrapper = input.parentElement;
  if (wrapper && areaOf(rectOf(wrapper)) <= 4 && styleOf(wrapper).overflow === 'hidden') return true;
  const { opacity, clip, clipPath, position, zIndex, pointerEvents } = styleOf(input);
  const isClipped = position === 'absolute' && (clip !== 'auto' || clipPath !== 'none');
  return isClipped || (opacity === '0' && (Number(zIndex) < 0 || pointerEvents === 'none'));
}

/** The small box around a hidden input that draws its tick or its thumb. */
function twinOf(input: Element): Element | undefined {
  if (!input.matches(DRAWN_BY_TWIN) || !isRendered(input)) return undefined;
  const twin = selfAndAncestors(input)
    .slice(1, 4)
    .find((step) => areaOf(rectOf(step)) > 16);
  const isSmall = twin && heightOf(rectOf(twin)) <= 64 && widthOf(rectOf(twin)) <= 120;
  return isSmall && !twin.matches('button, [role]:not([role=presentation], [role=none])') ? twin : undefined;
}

/** Whether an input is there only to take the keys for the widget around it. */
function isUnseen(input: Element): boolean {
  return isRendered(input) && (styleOf(input).opacity === '0' || isHiddenInput(input));
}

/** The screen of a terminal, if the element is the unseen text area that takes its keys. */
export function screenOf(input: Element): Element | undefined {
  if (input.localName !== 'textarea' || !TERMINAL_WORDS.test(input.ariaLabel ?? '') || !isRendered(input))
    return undefined;
  if (styleOf(input).opacity !== '0' && areaOf(rectOf(input)) > 4) return undefined;
  return selfAndAncestors(input)
    .slice(1, 5)
    .find((step) => step !== document.body && widthOf(rectOf(step)) > 80 && heightOf(rectOf(step)) > 30);
}

/** What a person sees of a control and points at: what is drawn in place of a hidden input, or else the control itself. */
export function surfaceOf(control: Element): Element {
  if (control.localName === 'area') return imageOf(control as HTMLAreaElement) ?? control;
  if (control.localName !== 'input') return screenOf(control) ?? control;
  if (control.matches(SEARCH_BOXES) && isUnseen(control)) return rootOf(control);
  if (!control.matches(`${STYLED_BY_LABEL}, ${DRAWN_BY_TWIN}`) || !isHiddenInput(control)) return control;
  const label = control.matches(STYLED_BY_LABEL) ? labelsOf(control).find(isRendered) : undefined;
  return label ?? twinOf(control) ?? control;
}

/** Whether a control shows, by itself or through the label that stands in for it. */
export function showsControl(box: Box, level: Level): boolean {
  const surface = surfaceOf(box.element);
  return showsBox(surface === box.element ? box : box.layout.boxOf(surface), level);
}
