// How much of a grid is drawn, by what it declares.
import type { State } from '../../protocol/roles.ts';
import type { Box } from '../rendering/box.ts';
import { countIn, Table } from './table.ts';

/** How a grid that draws only some of its rows or columns says so: `drawn rows=21/143`. */
export function drawnPartsOf(grid: Box): State[] {
  const [rows = 0, columns = 0] = ['aria-rowcount', 'aria-colcount'].map((name) => countIn(grid.element, name));
  if (rows <= 0 && columns <= 0) return [];
  const table = Table.of(grid);
  const parts: State[] = [];
  if (table.rows.length < rows) parts.push(`drawn rows=${table.rows.length}/${rows}`);
  if (table.rows.length > 0 && table.columns.length < columns)
    parts.push(`drawn columns=${table.columns.length}/${columns}`);
  return parts;
}

/** The table that a canvas keeps for those who cannot see it. */
export function fallbackTableOf(canvas: Element): Element | undefined {
  return (canvas.localName === 'canvas' && canvas.querySelector('table, [role=table], [role=grid]')) || undefined;
}
