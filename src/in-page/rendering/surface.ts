import { showsIn, widthOf } from '../../geometry/rects.ts';
import { rectOf } from '../dom/geometry.ts';
import { imageOf } from '../dom/image-maps.ts';
import { styleOf } from '../dom/style.ts';
import { labelsOf } from '../dom/tree.ts';
import type { Box } from './box.ts';
import { isRendered, type Level, showsBox } from './visibility.ts';

const STYLED_BY_LABEL = 'input:is([type=checkbox], [type=radio], [type=file])';

function isHiddenInput(input: Element): boolean {
  const rect = rectOf(input);
  if (!isRendered(input) || !showsIn(rect, { ...rect, left: -scrollX }) || widthOf(rect) <= 2) return true;
  const { opacity, clip, clipPath, position, zIndex, pointerEvents } = styleOf(input);
  const isClipped = position === 'absolute' && (clip !== 'auto' || clipPath !== 'none');
  return isClipped || (opacity === '0' && (Number(zIndex) < 0 || pointerEvents === 'none'));
}

/** What a person sees of a control and points at: its label where that stands in for a hidden input, else itself. */
export function surfaceOf(control: Element): Element {
  if (control.localName === 'area') return imageOf(control as HTMLAreaElement) ?? control;
  if (control.localName !== 'input' || !control.matches(STYLED_BY_LABEL) || !isHiddenInput(control)) return control;
  return labelsOf(control).find(isRendered) ?? control;
}

/** Whether a control shows, by itself or through the label that stands in for it. */
export function showsControl(box: Box, level: Level): boolean {
  const surface = surfaceOf(box.element);
  return showsBox(surface === box.element ? box : box.layout.boxOf(surface), level);
}
