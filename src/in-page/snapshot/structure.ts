// What a line gets from the table or the list that its element is in.
import { addState, type PageNode } from '../../protocol/page-tree.ts';
import type { Box } from '../rendering/box.ts';
import { doc } from '../state/document-state.ts';
import { cellTextOf } from '../tables/cell-text.ts';
import { drawnPartsOf, fallbackTableOf } from '../tables/extent.ts';
import { Head } from '../tables/headers.ts';
import { Table } from '../tables/table.ts';
import { ownNumberOf } from '../text/list-numbers.ts';
import { shownTextOf } from '../text/shown-text.ts';
import { STRUCK } from '../text/text-run.ts';

/** Completes a line whose children have been walked. */
export function addStructure(node: PageNode, box: Box): void {
  const { role } = node;
  if (role === 'row') putInColumns(node, box);
  else if (role === 'listitem') addNumber(node, box);
  else if (role === 'canvas' && fallbackTableOf(box.element)) addState(node, 'extract gives its table');
  else if (role === 'table' || role === 'grid' || role === 'treegrid')
    for (const part of drawnPartsOf(box)) addState(node, part);
}

/** A name is the browser's, in which `$19<sup>99</sup>` reads `$1999`. Where marks are so lost, the value has them. */
export function addMarkedWords(node: PageNode, box: Box): void {
  const { name = '' } = node;
  if (node.value !== undefined || !/\d/.test(name) || !box.element.firstElementChild) return;
  const words = shownTextOf(box, 'visible');
  if ([STRUCK, '^'].some((mark) => words.includes(mark) && !name.includes(mark))) node.value = words;
}

/** Gives a row one child for each column. A cell from a row above is said again, since a row is often shown alone. */
function putInColumns(row: PageNode, box: Box): void {
  const table = row.children && Table.around(box);
  if (!table || !row.children || row.children.some(({ role }) => role === 'fold')) return;
  const slots = table.slotsOf(box);
  const hasTitles = Head.of(table).hasTitles;
  if (hasTitles) row.tabular = true;
  const lines = new Map(row.children.map((line) => [line.key, line]));
  const columns = table.isIndexed ? table.columns : [...slots.keys()];
  const last = slots.findLastIndex((slot) => slot && !slot.fromLeft);
  const cells = columns
    .filter((column) => column <= last)
    .map((column): PageNode => {
      const slot = slots[column];
      if (!slot || slot.fromLeft) return { key: 0, role: 'cell' };
      const key = doc.keys.of(slot.cell.element);
      const value = slot.fromAbove && hasTitles ? cellTextOf(slot.cell, 'visible') : '';
      const line = lines.get(key);
      lines.delete(key);
      return line ?? { key: 0, role: 'cell', value: value || undefined };
    });
  row.children = [...cells, ...lines.values()];
}

function addNumber(item: PageNode, box: Box): void {
  const number = ownNumberOf(box);
  const first = item.children?.[0];
  if (number === undefined || !first) return;
  if (first.role === 'text') first.value = `${number}. ${first.value}`;
  else item.value = `${number}.`;
}
