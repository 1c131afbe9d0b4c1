// A table, or a list of like items, as rows of named cells.

import { withoutLogin } from '../../parsers/address.ts';
import type { DrawnRows, ReadingApi, Row } from '../../protocol/reading-api.ts';
import { closest, selectAll } from '../dom/tree.ts';
import { elementOf } from '../refs/handles.ts';
import { type Box, Layout } from '../rendering/box.ts';
import { isRendered, isVisible, type Level, showsBox } from '../rendering/visibility.ts';
import { cellTextOf } from '../tables/cell-text.ts';
import { fallbackTableOf } from '../tables/extent.ts';
import { Head } from '../tables/headers.ts';
import { countIn, sectionOf, TABLES, Table } from '../tables/table.ts';
import { itemCells, itemsIn } from './items.ts';

interface Reading {
  level: Level;
  urls: boolean | undefined;
  limit: number;
  placeOf(item: Box): number;
}

export const rows: ReadingApi['rows'] = (handle, { urls, limit }) => {
  const target = elementOf(handle);
  const layout = new Layout();
  const table = tableAt(target);
  // A table that is hidden as a whole, such as a chart's data for screen readers, was asked for all the same.
  const level = table?.closest('canvas') ? 'dom' : isVisible(table ?? target) ? 'uncropped' : 'rendered';
  const reading: Reading = { level, urls, limit, placeOf: placeReader() };
  if (table) return tableRows(Table.of(layout.boxOf(table)), reading);
  const items = itemsIn(target).map((item) => layout.boxOf(item));
  const found: Row[] = [];
  for (const item of items) {
    if (found.length === limit) break;
    const [cells, link] = [itemCells(item.element, layout, level), linkIn(item, reading)];
    if (link) cells.push(['url', link]);
    if (hasData(cells)) found.push({ cells, place: reading.placeOf(item) });
  }
  const declaredRows = items[0] && countIn(items[0].element, 'aria-setsize');
  const isEmpty = target.matches('ul, ol, [role=list]') && !target.textContent?.trim() && found.length === 0;
  return { rows: found, declaredRows, leavesRoom: leavesRoom(items), empty: isEmpty ? emptiness(target) : undefined };
};

function emptiness(element: Element, says?: string): DrawnRows['empty'] {
  return { isBusy: closest(element, '[aria-busy=true]') !== undefined, says };
}

const hasData = (cells: Row['cells']): boolean => cells.some(([, text]) => text !== '');

/** The table that the target is or is a part of, or else the only one in it. */
function tableAt(target: Element): Element | undefined {
  if (target.matches(`${TABLES}, tr, [role=row], tbody`)) return closest(target, TABLES);
  const all = [target, ...selectAll(target, `${TABLES}, canvas`)].flatMap((element) => {
    if (!isRendered(element)) return [];
    return fallbackTableOf(element) ?? (element.matches(TABLES) ? element : []);
  });
  // A grid may draw its headers and its rows as tables of their own.
  const [first] = all;
  const isOne = all.length === 1 || (first?.localName !== 'table' && all.every((table) => first?.contains(table)));
  return isOne ? first : undefined;
}

function tableRows(table: Table, reading: Reading): DrawnRows {
  const head = Head.of(table);
  const found: Row[] = [];
  let otherRows = 0;
  const texts = new Map<Box, string>();
  for (const { parts, slots } of table.rows) {
    if (found.length === reading.limit) break;
    const isData = !head.rows.has(parts[0]) && sectionOf(parts[0]) !== 'tfoot';
    const cells = (isData ? table.columns : []).flatMap((column): Row['cells'] => {
      const name = head.nameOf(column) || `column ${column + 1}`;
      const cell = slots[column]?.cell;
      const text = cell ? (texts.get(cell) ?? cellTextOf(cell, reading.level)) : '';
      if (cell) texts.set(cell, text);
      const link = cell && linkIn(cell, reading);
      const own: Row['cells'] = [[name, text, column]];
      return link ? [...own, [`${name} url`, link, column + 0.5]] : own;
    });
    if (hasData(cells)) found.push({ cells, place: reading.placeOf(parts[0]) });
    else otherRows++;
  }
  const { element } = table.box;
  const said = [...texts.values()];
  const isPlaceholder =
    found.length === 1 &&
    said.length === 1 &&
    table.columns.length > 1 &&
    head.rows.size > 0 &&
    found[0]?.cells.every(([, text]) => text === said[0]);
  return {
    rows: isPlaceholder ? [] : found,
    empty: isPlaceholder || found.length === 0 ? emptiness(element, isPlaceholder ? said[0] : undefined) : undefined,
    otherRows,
    columns: table.columns,
    declaredRows: countIn(element, 'aria-rowcount'),
    declaredColumns: countIn(element, 'aria-colcount'),
    leavesRoom:
      reading.level !== 'dom' && leavesRoom(table.rows.flatMap(({ parts }) => (head.rows.has(parts[0]) ? [] : parts))),
  };
}

/** What tells a row from an equal one while a list scrolls: how far down the list's content it lies. */
function placeReader(): (item: Box) => number {
  const offsets = new Map<Box | undefined, number>();
  return ({ element, parent, rect }) => {
    if (!offsets.has(parent)) {
      let offset = 0;
      for (let box = parent; box; box = box.parent) offset += box.element.scrollTop;
      offsets.set(parent, offset);
    }
    const index = countIn(element, 'aria-rowindex') ?? countIn(element, 'aria-posinset');
    return index ?? Math.round(rect.top + (offsets.get(parent) ?? 0));
  };
}

/** Whether the rows scroll in a box that is far longer than they are and holds little else, as a virtual list does. */
function leavesRoom(items: Box[]): boolean {
  let scroller = items[0]?.parent;
  while (scroller && !scroller.scrolls) scroller = scroller.parent;
  if (!scroller || items.length < 3) return false;
  const sum = (amount: (item: Box) => number): number => items.reduce((total, item) => total + amount(item), 0);
  const { scrollHeight, clientHeight } = scroller.element;
  if (scrollHeight < clientHeight + 1.5 * sum(({ rect }) => rect.bottom - rect.top)) return false;
  const lengthOf = ({ element }: Box): number => element.textContent?.replace(/\s/g, '').length ?? 0;
  return sum(lengthOf) > lengthOf(scroller) * 0.8;
}

/** The address of the first link in an element that shows. */
function linkIn({ element, layout }: Box, { level, urls }: Reading): string | undefined {
  if (!urls) return undefined;
  const links = element.matches('a[href]') ? [element] : [...element.querySelectorAll('a[href]')];
  const link = links.find((candidate) => showsBox(layout.boxOf(candidate), level));
  return link instanceof HTMLAnchorElement && /^https?:/.test(link.href) ? withoutLogin(link.href) : undefined;
}
