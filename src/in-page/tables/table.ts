// The one model of a table or an ARIA grid: which cell stands in which column of which row, as the browser lays them out.
import { isElement } from '../dom/tree.ts';
import type { Box } from '../rendering/box.ts';
import { childrenOf, isBox } from '../rendering/traversal.ts';
import type { Level } from '../rendering/visibility.ts';

export const TABLES = 'table, [role=table], [role=grid], [role=treegrid]';
/** Bounds on the places that a few cells can claim. */
const MOST_COLUMNS = 1000;
const MOST_SPANNED_PLACES = 1_000_000;

/** A cell in one of its places. */
export interface Slot {
  cell: Box;
  /** Whether the cell begins in an earlier column, and whether in an earlier row. */
  fromLeft: boolean;
  fromAbove: boolean;
}

/** A row's slots by their column, with holes where it has no cell. */
export type Slots = (Slot | undefined)[];

export interface TableRow {
  /** Its elements. A grid with pinned columns has several for one row. */
  parts: [Box, ...Box[]];
  slots: Slots;
}

const declaredRoleOf = ({ element }: Box): string => element.getAttribute('role') ?? '';
export const isTable = (box: Box): boolean =>
  box.element.localName === 'table' || /^(table|grid|treegrid)$/.test(declaredRoleOf(box));
export const isRow = (box: Box): boolean => box.element.localName === 'tr' || declaredRoleOf(box) === 'row';
export const isCell = (box: Box): boolean =>
  /^t[dh]$/.test(box.element.localName) || /^(cell|gridcell|columnheader|rowheader)$/.test(declaredRoleOf(box));

/** A whole number in an attribute, if it has one. */
export function countIn(element: Element, attribute: string): number | undefined {
  const count = Number.parseInt(element.getAttribute(attribute) ?? '', 10);
  return Number.isNaN(count) ? undefined : count;
}

const tables = new WeakMap<Box, Table>();

/** A table as it is at one moment. A row is read when it is asked for, so a look at a few costs the same in any table. */
export class Table {
  private readonly placed = new Map<Box, Slots>();
  private knownRows: TableRow[] | undefined;
  private knownColumns: number[] | undefined;
  private readonly hasRowSpans: boolean;
  /** Whether its cells say which column they are in, as they do where only some columns are drawn. */
  readonly isIndexed: boolean;
  private spannedPlaces = 0;

  /** `level` is `dom` for a table that is never laid out, as a canvas's fallback is. */
  private constructor(
    readonly box: Box,
    private readonly level: Level,
  ) {
    this.hasRowSpans = box.element.querySelector('[rowspan]:not([rowspan="1"]), [aria-rowspan]') !== null;
    this.isIndexed = box.element.querySelector('[aria-colindex]') !== null;
  }

  static of(box: Box): Table {
    const table = tables.get(box) ?? new Table(box, box.element.closest('canvas') ? 'dom' : 'rendered');
    tables.set(box, table);
    return table;
  }

  /** The table that a row or a cell is in. Where a grid and a `table` in it share the rows, it is the grid. */
  static around(part: Box): Table | undefined {
    let found: Box | undefined;
    for (let box = part.parent; box && !(found && isCell(box)); box = box.parent) {
      if (!isTable(box) || (found && box.element.localName === 'table')) continue;
      found = box;
      if (/^(table|grid|treegrid)$/.test(declaredRoleOf(box))) break;
    }
    return found && Table.of(found);
  }

  /** Its row elements, in the order of the document. */
  rowParts(): Iterable<Box> {
    return this.partsIn(this.box, isRow, isCell);
  }

  /** Its rows from top to bottom. */
  get rows(): TableRow[] {
    if (this.knownRows) return this.knownRows;
    const byIndex = new Map<number | Box, TableRow>();
    for (const part of this.rowParts()) {
      const [index, slots] = [countIn(part.element, 'aria-rowindex'), this.slotsOf(part)];
      const row = index === undefined ? undefined : byIndex.get(index);
      const joins = row && !(this.isIndexed && slots.some((slot, column) => slot && row.slots[column]));
      if (!joins) byIndex.set(row ? part : (index ?? part), { parts: [part], slots });
      else {
        row.parts.push(part);
        row.slots = this.isIndexed ? Object.assign([], row.slots, slots) : [...row.slots, ...slots];
      }
    }
    const entries = [...byIndex];
    // A grid that reuses its row elements has them in any order.
    const isNumbered = entries.every(([index]) => typeof index === 'number');
    const section = ({ parts }: TableRow): number => ['thead', '', 'tfoot'].indexOf(sectionOf(parts[0]));
    entries.sort(([a, first], [b, second]) => (isNumbered ? Number(a) - Number(b) : section(first) - section(second)));
    this.knownRows = entries.map(([, row]) => row);
    return this.knownRows;
  }

  /** The columns in which any row has a cell. */
  get columns(): number[] {
    if (!this.knownColumns) {
      const used: number[] = [];
      for (const { slots } of this.rows) for (const [column, slot] of slots.entries()) if (slot) used[column] = column;
      this.knownColumns = used.filter(() => true);
    }
    return this.knownColumns;
  }

  slotsOf(row: Box): Slots {
    if (!this.placed.has(row)) {
      // A cell spans no further than its group of rows.
      const siblings = this.hasRowSpans && row.parent ? [...childrenOf(row.parent, this.level)] : [];
      const group = siblings.filter(isBox).filter(isRow);
      this.place(group.includes(row) ? group : [row]);
    }
    return this.placed.get(row) ?? [];
  }

  private place(group: Box[]): void {
    const grid = group.map((): Slots => []);
    for (const [top, row] of group.entries()) {
      const own = grid[top] as Slots;
      let left = 0;
      for (const cell of this.partsIn(row, isCell, isRow)) {
        const index = this.isIndexed ? countIn(cell.element, 'aria-colindex') : undefined;
        if (index !== undefined && index > 0 && index <= MOST_COLUMNS * 20) left = index - 1;
        else while (own[left]) left++;
        const maySpan = this.spannedPlaces < MOST_SPANNED_PLACES && cell.element.hasAttributes();
        const width = maySpan ? Math.min(MOST_COLUMNS, spanOf(cell, 'colspan') || 1) : 1;
        const height = maySpan ? Math.min(group.length - top, spanOf(cell, 'rowspan') || group.length) : 1;
        this.spannedPlaces += width * height - 1;
        for (let down = 0; down < height; down++) {
          const slots = grid[top + down] as Slots;
          for (let across = 0; across < width; across++)
            slots[left + across] ??= { cell, fromLeft: across > 0, fromAbove: down > 0 };
        }
        left += width;
      }
      this.placed.set(row, own);
    }
  }

  private *partsIn(parent: Box, isPart: (box: Box) => boolean, isBeyond: (box: Box) => boolean): Iterable<Box> {
    for (const child of childrenOf(parent, this.level, isElement)) {
      if (!isBox(child)) continue;
      if (isPart(child)) yield child;
      else if (!isBeyond(child)) yield* this.partsIn(child, isPart, isBeyond);
    }
  }
}

function spanOf({ element }: Box, name: 'colspan' | 'rowspan'): number {
  const span = countIn(element, name) ?? countIn(element, `aria-${name}`) ?? 1;
  return span < 0 ? 1 : span;
}

/** Whether a row is in its table's head or foot. */
export function sectionOf(row: Box): 'thead' | 'tfoot' | '' {
  const tag = row.parent?.element.localName;
  return tag === 'thead' || tag === 'tfoot' ? tag : '';
}
