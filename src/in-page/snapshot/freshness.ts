// What can change a walk without a new style or layout, which the browser counts for us.
import { activeElement, keyOf, selectAll } from '../dom/tree.ts';
import { watch } from '../state/change-log.ts';

let stamped: { walk: number; stamp: string } | undefined;

function stampNow(): string {
  const selector = 'input, textarea, select';
  const fields = watch.hasShadowRoots ? selectAll(document, selector) : [...document.querySelectorAll(selector)];
  const states = fields.map((field) => {
    const { value, checked, indeterminate, selectedOptions } = field as HTMLInputElement & HTMLSelectElement;
    return [value, checked, indeterminate, selectedOptions?.length, field.matches(':user-invalid')];
  });
  const focused = activeElement();
  return JSON.stringify([watch.progress, scrollX, scrollY, focused && keyOf(focused), states]);
}

export function stamp(walk: number): void {
  stamped = { walk, stamp: stampNow() };
}

/** Brings style and layout up to date, so that the browser's counts are too. */
export function layOut(): void {
  document.documentElement?.getBoundingClientRect();
}

export function standsAsAt(walk: number): boolean {
  layOut();
  return stamped?.walk === walk && stamped.stamp === stampNow();
}
