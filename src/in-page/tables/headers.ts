// Which rows of a table are its head, and what they call each column.
import { classOf } from '../dom/tree.ts';
import type { Box } from '../rendering/box.ts';
import { cellTextOf, TICK_BOXES } from './cell-text.ts';
import { isCell, isRow, type Slots, sectionOf, Table } from './table.ts';

const TEXT_FIELDS = 'input:not([type=checkbox], [type=radio], [type=hidden], [type=button], [type=submit]), select';
const FILTER_WORDS = /filter|search/i;
const MOST_HEAD_ROWS = 12;

const heads = new WeakMap<Table, Head>();

/** A table's leading rows that hold no data: its headers, and its filters. */
export class Head {
  readonly rows = new Set<Box>();
  private readonly titled: Slots[] = [];
  private readonly titles = new Map<Box, string>();
  private readonly names: string[] = [];

  private constructor(table: Table) {
    for (const { parts, slots } of leadingRowsOf(table)) {
      const cells = [...new Set(slots.flatMap((slot) => (slot && !slot.fromAbove ? slot.cell : [])))];
      const isInHead = sectionOf(parts[0]) === 'thead';
      const isHeaders = isInHead || cells.every((cell) => isHeader(cell) || isBlank(cell));
      const isFilter = this.titled.length > 0 && isFilterRow(parts[0], cells, isHeaders);
      if (!isFilter && (!isHeaders || this.isSubheading(cells, slots, isInHead))) break;
      for (const part of parts) this.rows.add(part);
      if (!isFilter && cells.some((cell) => !isBlank(cell))) this.titled.push(slots);
    }
  }

  static of(table: Table): Head {
    const head = heads.get(table) ?? new Head(table);
    heads.set(table, head);
    return head;
  }

  get hasTitles(): boolean {
    return this.titled.length > 0;
  }

  /** The titles above a column, from the top down. It is empty where there are none. */
  nameOf(column: number): string {
    this.names[column] ??= [
      ...new Set(this.titled.flatMap((slots) => (slots[column] && this.titleOf(slots[column].cell)) || [])),
    ].join(' ');
    return this.names[column];
  }

  /** Whether a row is one title across a table that has its headers already, and so opens a group of rows. */
  private isSubheading(cells: Box[], slots: Slots, isInHead: boolean): boolean {
    return (
      !isInHead &&
      this.hasTitles &&
      cells.length === 1 &&
      slots.every((slot) => slot?.cell === cells[0]) &&
      slots.length > 1
    );
  }

  /** A header names its column even where only a screen reader gets it. */
  private titleOf(cell: Box): string {
    if (!this.titles.has(cell)) {
      const isDrawn = !cell.element.closest('canvas');
      const title = isDrawn ? cellTextOf(cell, 'uncropped') || cellTextOf(cell, 'rendered') : cellTextOf(cell, 'dom');
      const isState = /^(true|false|mixed)$/.test(title) && cell.element.querySelector(TICK_BOXES);
      this.titles.set(cell, isState ? '' : title);
    }
    return this.titles.get(cell) ?? '';
  }
}

/** The first rows. Only a table whose order is not the document's is read whole for them. */
function leadingRowsOf(table: Table): Table['rows'] {
  const rows: Table['rows'] = [];
  for (const part of table.rowParts()) {
    const isMisplaced =
      rows.length === 0 && sectionOf(part) !== 'thead' && (table.box.element as HTMLTableElement).tHead;
    if (isMisplaced || part.element.hasAttribute('aria-rowindex')) return table.rows.slice(0, MOST_HEAD_ROWS);
    if (sectionOf(part) === 'tfoot') continue;
    if (rows.push({ parts: [part], slots: table.slotsOf(part) }) === MOST_HEAD_ROWS) break;
  }
  return rows;
}

function isHeader({ element }: Box): boolean {
  const role = element.getAttribute('role');
  return role
    ? role === 'columnheader'
    : element.localName === 'th' && !/^row/.test(element.getAttribute('scope') ?? '');
}

const isBlank = ({ element }: Box): boolean =>
  !element.textContent?.trim() && !element.querySelector('input, select, textarea, img, svg, [aria-label], [title]');

/** Whether a row under the headers has fields and no words of its own, and is in the head or says that it filters. */
function isFilterRow(row: Box, cells: Box[], isHeaders: boolean): boolean {
  const fields = cells.flatMap(({ element }) => [...element.querySelectorAll(TEXT_FIELDS)]);
  const lengthOf = (element: Element): number => element.textContent?.replace(/\s/g, '').length ?? 0;
  const sum = (elements: Element[]): number => elements.reduce((total, element) => total + lengthOf(element), 0);
  if (fields.length === 0) return false;
  const hasOnlyFields = sum(cells.map(({ element }) => element)) === sum(fields);
  const hints = fields.flatMap((field) =>
    ['type', 'placeholder', 'aria-label'].map((name) => field.getAttribute(name)),
  );
  const saysSo = FILTER_WORDS.test(hints.join());
  return FILTER_WORDS.test(classOf(row.element)) || (isHeaders ? hasOnlyFields || saysSo : hasOnlyFields && saysSo);
}

/** The name of the column that a box is in, if it is in a table with headers. It is empty under a blank one. */
export function columnNameOf(inner: Box): string | undefined {
  let cell: Box | undefined = inner;
  while (cell && !isCell(cell)) cell = cell.parent;
  let row = cell?.parent;
  while (row && !isRow(row)) row = row.parent;
  const table = row && Table.around(row);
  if (!row || !table || !Head.of(table).hasTitles) return undefined;
  const slots = table.slotsOf(row);
  const columns = [...slots.keys()].filter((column) => slots[column]?.cell === cell);
  const names = new Set(columns.map((column) => Head.of(table).nameOf(column)));
  return names.size === 1 ? [...names].join() : '';
}
