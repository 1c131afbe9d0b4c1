// A table, or a list of like items, as rows of named cells.

import { withoutLogin } from '../../parsers/address.ts';
import type { PageApi, Row } from '../../protocol/page-api.ts';
import { tidy } from '../dom/text.ts';
import {
  childElementsOf,
  classOf,
  closest,
  forEachChild,
  isElement,
  isRendered,
  isText,
  lineageOf,
  selectAll,
  shadowOf,
} from '../dom/tree.ts';
import { wordsIn } from '../naming/names.ts';
import { elementOf } from '../refs/handles.ts';
import { roleOf } from '../semantics/roles.ts';
import { checkedOf } from '../semantics/states.ts';
import { shownValueOf } from '../widgets/values.ts';

const TABLES = 'table, [role=table], [role=grid], [role=treegrid]';
const ROWS = 'tr, [role=row]';
const CELLS = 'td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]';
const MOST_SPAN = 100;

export const rows: PageApi['rows'] = (handle, { urls, limit }) => {
  const target = elementOf(handle);
  const table = target.matches(`${TABLES}, ${ROWS}, tbody`) ? closest(target, TABLES) : onlyTableIn(target);
  const items = table ? rowsOf(table) : itemsIn(target);
  const read = table ? tableCells(items, urls) : items.map((item) => ({ item, cells: itemCells(item, urls) }));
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
  const scrolled = lineageOf(item)
    .slice(1)
    .reduce((sum, box) => sum + box.scrollTop, 0);
  return Number(
    item.getAttribute('aria-rowindex') ??
      item.getAttribute('aria-posinset') ??
      Math.round(item.getBoundingClientRect().top + scrolled),
  );
}

function textOf(cell: Element): string {
  const box = cell.querySelector('input:is([type=checkbox], [type=radio])');
  return wordsIn(cell) || (box ? String(checkedOf(box)) : '');
}

function linkIn(element: Element): string | undefined {
  const link = element.matches('a[href]') ? element : element.querySelector('a[href]');
  return link instanceof HTMLAnchorElement && /^https?:/.test(link.href) ? withoutLogin(link.href) : undefined;
}

function tableCells(all: Element[], urls: boolean | undefined): { item: Element; cells: Row['cells'] }[] {
  const grid = spread(all);
  const isHeader = (cell: Element): boolean =>
    roleOf(cell) === 'columnheader' || cell.closest('thead') !== null || textOf(cell) === '';
  const firstData = grid.findIndex((cells) => !cells.every(isHeader));
  const headers = grid.slice(0, firstData < 0 ? undefined : firstData);
  const nameOf = (column: number): string =>
    [...new Set(headers.flatMap((cells) => (cells[column] && textOf(cells[column])) || []))].join(' ') ||
    `column ${column + 1}`;
  const names: string[] = [];
  return grid.slice(headers.length).map((cells, index) => ({
    item: all[headers.length + index] as Element,
    cells: cells.flatMap((cell, column): Row['cells'] => {
      names[column] ??= nameOf(column);
      const link = urls && linkIn(cell);
      return [[names[column], textOf(cell)], ...(link ? [[`${names[column]} url`, link] as [string, string]] : [])];
    }),
  }));
}

/** A cell that spans rows or columns stands in each of them. */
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
  for (const parent of [target, ...selectAll(target, ':not(script, style)')].slice(0, 20_000)) {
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

/** Each piece of text is named after the class, or else the tag, of what holds it. */
function itemCells(item: Element, urls: boolean | undefined): Row['cells'] {
  const cells: Row['cells'] = [];
  const read = (element: Element, inherited: string): void => {
    if (!isRendered(element)) return;
    const name = element === item ? inherited : (fieldNameOf(element) ?? inherited);
    if (element.matches('input, select, textarea')) {
      cells.push([
        name,
        element.matches('[type=checkbox], [type=radio]')
          ? String(checkedOf(element))
          : shownValueOf(element, roleOf(element)),
      ]);
      return;
    }
    const children: Node[] = [];
    forEachChild(element, (child) => children.push(child));
    const parts = children.filter(isElement);
    const isProse =
      children.some((child) => isText(child) && tidy(child.data)) &&
      parts.every((part) => part.matches('b, i, em, strong, mark, code, a, br, sub, sup'));
    if (isProse) cells.push([name, wordsIn(element)]);
    else {
      for (const child of children) {
        if (isElement(child)) read(child, name);
        else if (isText(child) && /[\p{L}\p{N}]/u.test(child.data)) cells.push([name, tidy(child.data)]);
      }
    }
  };
  read(item, 'text');
  const link = urls && linkIn(item);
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
