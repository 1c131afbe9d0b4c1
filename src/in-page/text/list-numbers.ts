import type { Box } from '../rendering/box.ts';
import { childrenOf, isBox } from '../rendering/traversal.ts';

const numbersByList = new WeakMap<Box, Map<Box, number>>();

/** The number of an item of an ordered list, by the list's `start` and `reversed` and its items' `value`. */
export function numberOf(item: Box): number | undefined {
  const list = item.parent;
  if (!(list?.element instanceof HTMLOListElement)) return undefined;
  if (!numbersByList.has(list)) numbersByList.set(list, numbered(list, list.element));
  return numbersByList.get(list)?.get(item);
}

/** The same, for a list that shows numbers which cannot be had by counting its items. */
export function ownNumberOf(item: Box): number | undefined {
  const list = item.parent;
  if (!(list?.element instanceof HTMLOListElement)) return undefined;
  if (!numbersByList.has(list) && !list.element.matches('[start], [reversed], :has(> li[value])')) {
    numbersByList.set(list, new Map());
  }
  return item.style.listStyleType === 'none' ? undefined : numberOf(item);
}

function numbered(list: Box, element: HTMLOListElement): Map<Box, number> {
  const items = [...childrenOf(list, 'rendered')].filter(isBox).filter((box) => box.element.localName === 'li');
  let next = element.reversed && !element.hasAttribute('start') ? items.length : element.start;
  const numbers = new Map<Box, number>();
  for (const item of items) {
    const value = Number.parseInt(item.element.getAttribute('value') ?? '', 10);
    if (!Number.isNaN(value)) next = value;
    numbers.set(item, next);
    next += element.reversed ? -1 : 1;
  }
  return numbers;
}
