// A list of like items, such as cards, as rows of named cells.
import type { Row } from '../../protocol/reading-api.ts';
import { tidy } from '../dom/text.ts';
import { childElementsOf, classOf, selectAll, shadowOf } from '../dom/tree.ts';
import type { Box, Layout } from '../rendering/box.ts';
import { showsControl } from '../rendering/surface.ts';
import { childrenOf, isBox } from '../rendering/traversal.ts';
import { isRendered, type Level } from '../rendering/visibility.ts';
import { roleOf } from '../semantics/roles.ts';
import { shownTextOf } from '../text/shown-text.ts';
import { STRUCK } from '../text/text-run.ts';
import { checkedOf } from '../widgets/toggle.ts';
import { shownValueOf } from '../widgets/values.ts';

/** The elements that only set off some words of a sentence. */
const PROSE_TAGS = /^(b|i|em|strong|mark|code|a|br|sub|sup|s|del)$/;

const kindOf = (element: Element): string =>
  `${element.localName}.${/^\s*(?:(?:odd|even)\s*)?(\S*)/.exec(classOf(element))?.[1]}`;

/** The like siblings that hold most of the target's text; the outermost, where several levels hold the same. */
export function itemsIn(target: Element): Element[] {
  let best: { items: Element[]; text: number } | undefined;
  for (const parent of [target, ...selectAll(target, '*')].slice(0, 20_000)) {
    // Its children cannot hold more text than it does, which spares weighing each item's own parts.
    if (best && !shadowOf(parent) && best.text >= (parent.textContent?.length ?? 0) + parent.childElementCount)
      continue;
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
export function itemCells(item: Element, layout: Layout, level: Level): Row['cells'] {
  const cells: Row['cells'] = [];
  const read = (box: Box, inherited: string): void => {
    const { element } = box;
    const name = element === item ? inherited : (fieldNameOf(element) ?? inherited);
    if (/^(input|select|textarea)$/.test(element.localName)) {
      if (!showsControl(box, level)) return;
      const isTickBox = element.matches('[type=checkbox], [type=radio]');
      cells.push([name, isTickBox ? String(checkedOf(element)) : shownValueOf(element, roleOf(element))]);
      return;
    }
    const children = [...childrenOf(box, level)];
    const isProse =
      children.some((child) => !isBox(child) && tidy(child.data)) &&
      children.filter(isBox).every((part) => PROSE_TAGS.test(part.element.localName));
    if (isProse) cells.push([name, shownTextOf(box, level)]);
    else {
      for (const child of children) {
        if (isBox(child)) read(child, name);
        else if (/[\p{L}\p{N}]/u.test(child.data))
          cells.push([name, box.isStruck ? STRUCK + tidy(child.data) + STRUCK : tidy(child.data)]);
      }
    }
  };
  read(layout.boxOf(item), 'text');
  return cells;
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
