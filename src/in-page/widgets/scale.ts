// Where a slider or a stepper stands on its scale.
import { heightOf, widthOf } from '../../geometry/rects.ts';
import type { Scale } from '../../protocol/widget-api.ts';
import { rectOf } from '../dom/geometry.ts';
import { selfAndAncestors } from '../dom/tree.ts';
import { elementOf } from '../refs/handles.ts';
import { drawsBox } from './anatomy.ts';
import { partNode } from './widget.ts';

export function scale(handle: number): Scale | undefined {
  const thumb = elementOf(handle);
  const native = thumb instanceof HTMLInputElement ? thumb : undefined;
  const numberIn = (text: string | null | undefined): number | undefined =>
    text && Number.isFinite(Number(text)) ? Number(text) : undefined;
  const now = numberIn(native?.value) ?? numberIn(thumb.ariaValueNow);
  if (now === undefined) return undefined;
  const rect = rectOf(thumb);
  const bars = selfAndAncestors(thumb)
    .slice(0, 4)
    .map((step) => ({ step, width: widthOf(rectOf(step)), height: heightOf(rectOf(step)) }));
  // The filled part of a bar is a bar too, so the outermost counts.
  const bar = bars.findLast(({ step, width, height }) => width > 80 && height <= 32 && drawsBox(step));
  return {
    track: bar && { node: partNode(bar.step), width: bar.width, height: bar.height },
    now,
    min: numberIn(native?.min) ?? numberIn(thumb.ariaValueMin),
    max: numberIn(native?.max) ?? numberIn(thumb.ariaValueMax),
    text: thumb.ariaValueText ?? undefined,
    vertical: thumb.ariaOrientation === 'vertical' || heightOf(rect) > widthOf(rect) * 4,
  };
}
