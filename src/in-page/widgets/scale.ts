// Where a slider or a stepper stands on its scale.
import { heightOf, widthOf } from '../../geometry/rects.ts';
import type { Scale } from '../../protocol/widget-api.ts';
import { rectOf } from '../dom/geometry.ts';
import { elementOf } from '../refs/handles.ts';

export function scale(handle: number): Scale | undefined {
  const thumb = elementOf(handle);
  const native = thumb instanceof HTMLInputElement ? thumb : undefined;
  const numberIn = (text: string | null | undefined): number | undefined =>
    text && Number.isFinite(Number(text)) ? Number(text) : undefined;
  const now = numberIn(native?.value) ?? numberIn(thumb.ariaValueNow);
  if (now === undefined) return undefined;
  const rect = rectOf(thumb);
  return {
    now,
    min: numberIn(native?.min) ?? numberIn(thumb.ariaValueMin),
    max: numberIn(native?.max) ?? numberIn(thumb.ariaValueMax),
    text: thumb.ariaValueText ?? undefined,
    vertical: thumb.ariaOrientation === 'vertical' || heightOf(rect) > widthOf(rect) * 4,
  };
}
