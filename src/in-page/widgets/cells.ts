// The cells of a grid that are targets by themselves: a calendar's days, and the cells that take the focus.
import { CONTROLS } from '../semantics/roles.ts';

const DAY = /^\d{4}-\d\d-\d\d$/;

/** The date that a calendar's cell stands for, if it says. The events in it are then known by that day. */
export function dayOf(cell: Element): string | undefined {
  const date = cell.getAttribute('data-date') ?? cell.getAttribute('title') ?? '';
  return DAY.test(date) ? date : undefined;
}

/**
 * Whether a cell gets a ref. In a whole page, a data grid's cells with words stay on their row's line, which is far
 * cheaper, and are named by those words. `inScope` is for a snapshot of a part of the page.
 */
export function isTargetCell(cell: Element, inScope: boolean): boolean {
  if (dayOf(cell)) return !cell.matches('th, [role=columnheader]');
  if (cell.role !== 'gridcell' || !cell.matches('[tabindex], [aria-selected]') || cell.querySelector(CONTROLS))
    return false;
  const text = cell.textContent?.trim() ?? '';
  return inScope || (/^\d\d?$/.test(text) && isInWeek(cell));
}

function isInWeek({ parentElement: row }: Element): boolean {
  const cells = [...(row?.children ?? [])];
  return (
    cells.length >= 7 && cells.length <= 8 && cells.every((cell) => /^\s*\d{0,2}\s*$/.test(cell.textContent ?? ''))
  );
}
