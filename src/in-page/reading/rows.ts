// A table, or a list of like items, as rows of named cells.

import { withoutLogin } from '../../parsers/address.ts';
import type { PageApi, Row } from '../../protocol/page-api.ts';
import { tidy } from '../dom/text.ts';
import { childElementsOf, classOf, closest, selectAll, selfAndAncestors, shadowOf } from '../dom/tree.ts';
import { wordsIn } from '../naming/names.ts';
import { elementOf } from '../refs/handles.ts';
import { type Box, Layout } from '../rendering/box.ts';
import { showsControl } from '../rendering/surface.ts';
import { childrenOf, isBox } from '../rendering/traversal.ts';
import { isRendered, isVisible, type Level, showsBox } from '../rendering/visibility.ts';
import { roleOf } from '../semantics/roles.ts';
import { checkedOf } from '../widgets/toggle.ts';
import { shownValueOf } from '../widgets/values.ts';

const TABLES = 'table, [role=table], [role=grid], [role=treegrid]';
const ROWS = 'tr, [role=row]';
const CELLS = 'td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]';
const MOST_SPAN = 100;

interface Reading {
  layout: Layout;
  level: Level;
  urls: boolean | undefined;
}

export const rows: PageApi['rows'] = (handle, { urls, limit }) => {
  const target = elementOf(handle);
  const table = target.matches(`${TABLES}, ${ROWS}, tbody`) ? closest(target, TABLES) : onlyTableIn(target);
  const items = table ? rowsOf(table) : itemsIn(target);
  // A table that is hidden as a whole, such as a chart's data for screen readers, was asked for all the same.
  const reading: Reading = { layout: new Layout(), level: isVisible(table ?? target) ? 'uncropped' : 'rendered', urls };
  const read = table ? tableCells(items, reading) : items.map((item) => ({ item, cells: itemCells(item, reading) }));
  const found = read.filter(({ cells }) => cells.some(([, text]) => text !== '')).slice(0, limit);
  return found.map(({ item, cells }): Row => ({ cells: numbered(cells), place: placeOf(item) }));
};

function onlyTableIn(target: Element): Element | undefined {
  const tables = selectAll(target, TABLES).filter(isRendered);
  return tables.length === 1 ? tables[0] : undefined;
}

function rowsOf(table: Element): Element[] {
  return selectAll(table, ROWS).filter(
    (row) => isRendered(row) && closest(row, TABLES) === table && !row.closest('tfoot'),
  );
}

/** What tells a row from an equal one while a list scrolls: how far down the list's content it lies. */
function placeOf(item: Element): number {
  const scrolled = selfAndAncestors(item)
    .slice(1)
    .reduce((sum, box) => sum + box.scrollTop, 0);
  return Number(
    item.getAttribute('aria-rowindex') ??
      item.getAttribute('aria-posinset') ??
      Math.round(item.getBoundingClientRect().top + scrolled),
  );
}

/** A cell's words. One that shows none gives the name of its icon, or the state of its checkbox. */
function textOf(cell: Element, { layout, level }: Reading): string {
  const words = wordsIn(cell, layout, level);
  if (words) return words;
  const isIcon = (part: Element): boolean => !part.textContent?.trim() && showsBox(layout.boxOf(part), level);
  const name = selectAll(cell, '*').some(isIcon) ? wordsIn(cell, layout) : '';
  const box = cell.querySelector('input:is([type=checkbox], [type=radio])');
  return name || (box && showsBox(layout.boxOf(cell), level) ? String(checkedOf(box)) : '');
}

/** The address of the first link in an element that shows. */
function linkIn(element: Element, { layout, level, urls }: Reading): string | undefined {
  if (!urls) return undefined;
  const links = element.matches('a[href]') ? [element] : [...element.querySelectorAll('a[href]')];
  const link = links.find((candidate) => showsBox(layout.boxOf(candidate), level));
  return link instanceof HTMLAnchorElement && /^https?:/.test(link.href) ? withoutLogin(link.href) : undefined;
}

function tableCells(all: Element[], reading: Reading): { item: Element; cells: Row['cells'] }[] {
  const grid = spread(all);
  // A header names its column even where only a screen reader gets it.
  const titleOf = (cell: Element): string => textOf(cell, reading) || textOf(cell, { ...reading, level: 'rendered' });
  const isHeader = (cell: Element): boolean =>
    roleOf(cell) === 'columnheader' || cell.closest('thead') !== null || titleOf(cell) === '';
  const firstData = grid.findIndex((cells) => !cells.every(isHeader));
  const headers = grid.slice(0, firstData < 0 ? undefined : firstData);
  const nameOf = (column: number): string =>
    [...new Set(headers.flatMap((cells) => (cells[column] && titleOf(cells[column])) || []))].join(' ') ||
    `column ${column + 1}`;
  const names: string[] = [];
  return grid.slice(headers.length).map((cells, index) => ({
    item: all[headers.length + index] as Element,
    cells: cells.flatMap((cell, column): Row['cells'] => {
      names[column] ??= nameOf(column);
      const link = linkIn(cell, reading);
      return [
        [names[column], textOf(cell, reading)],
        ...(link ? [[`${names[column]} url`, link] as [string, string]] : []),
      ];
    }),
  }));
}

/** The rows as a grid, in which a cell that spans rows or columns stands in each of them. */
function spread(all: Element[]): Element[][] {
  const grid = all.map((): Element[] => []);
  all.forEach((row, index) => {
    let column = 0;
    for (const cell of selectAll(row, CELLS).filter((part) => closest(part, ROWS) === row && isRendered(part))) {
      while (grid[index]?.[column]) column++;
      const span = (name: string): number =>
        Math.min(MOST_SPAN, Number(cell.getAttribute(name) ?? cell.getAttribute(`aria-${name}`)) || 1);
      const end = column + span('colspan');
      for (const cells of grid.slice(index, index + span('rowspan')))
        for (let at = column; at < end; at++) cells[at] = cell;
      column = end;
    }
  });
  return grid;
}

const kindOf = (element: Element): string =>
  `${element.localName}.${/^\s*(?:(?:odd|even)\s*)?(\S*)/.exec(classOf(element))?.[1]}`;

/** The like siblings that hold most of the target's text; the outermost, where several levels hold the same. */
function itemsIn(target: Element): Element[] {
  let best: { items: Element[]; text: number } | undefined;
  for (const parent of [target, ...selectAll(target, '*')].slice(0, 20_000)) {
    const children = childElementsOf(shadowOf(parent) ?? parent);
    if (children.length < 2 && !parent.matches('ul, ol, [role=list], [role=listbox]')) continue;
    const kinds = new Map<string, Element[]>();
    for (const child of children) {
      const kind = child.matches('li, article') ? child.localName : kindOf(child);
      kinds.set(kind, kinds.get(kind) ?? []);
      if (isRendered(child)) kinds.get(kind)?.push(child);
    }
    for (const items of kinds.values()) {
      const text = items.reduce((sum, item) => sum + tidy(item.textContent ?? '').length + 1, 0);
      if ((items.length > 1 || items[0]?.localName === 'li') && text > (best?.text ?? 0)) best = { items, text };
    }
  }
  return best?.items ?? [];
}

/** An item's pieces of text, each named after the class, or else the tag, of what holds it. */
function itemCells(item: Element, reading: Reading): Row['cells'] {
  const { layout, level } = reading;
  const cells: Row['cells'] = [];
  const read = (box: Box, inherited: string): void => {
    const { element } = box;
    const name = element === item ? inherited : (fieldNameOf(element) ?? inherited);
    if (element.matches('input, select, textarea')) {
      if (!showsControl(box, level)) return;
      const isTickBox = element.matches('[type=checkbox], [type=radio]');
      cells.push([name, isTickBox ? String(checkedOf(element)) : shownValueOf(element, roleOf(element))]);
      return;
    }
    const children = [...childrenOf(box, level)];
    const isProse =
      children.some((child) => !isBox(child) && tidy(child.data)) &&
      children.filter(isBox).every((part) => part.element.matches('b, i, em, strong, mark, code, a, br, sub, sup'));
    if (isProse) cells.push([name, wordsIn(element, layout, level)]);
    else {
      for (const child of children) {
        if (isBox(child)) read(child, name);
        else if (/[\p{L}\p{N}]/u.test(child.data)) cells.push([name, tidy(child.data)]);
      }
    }
  };
  read(layout.boxOf(item), 'text');
  const link = linkIn(item, reading);
  return link ? [...cells, ['url', link]] : cells;
}

function fieldNameOf(element: Element): string | undefined {
  const given =
    element.getAttribute('itemprop') ??
    classOf(element)
      .split(/\s+/)
      .find((name) => /^[a-z]{3,}([-_]+[a-z]+)*$/i.test(name));
  if (given) return given.replace(/.*__/, '');
  return /^h\d$/.test(element.localName)
    ? 'title'
    : ({ a: 'link', time: 'time', button: 'button' } as Record<string, string>)[element.localName];
}

function numbered(cells: Row['cells']): Row['cells'] {
  const counts = new Map<string, number>();
  return cells.map(([name, text]) => {
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return [counts.get(name) === 1 ? name : `${name} ${counts.get(name)}`, text];
  });
}
