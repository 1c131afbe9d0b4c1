// The signs of what a widget holds, as opposed to what is typed into it or highlighted in its popup.
import { heightOf, widthOf } from '../../geometry/rects.ts';
import { rectOf } from '../dom/geometry.ts';
import { styleOf } from '../dom/style.ts';
import { tidy } from '../dom/text.ts';
import { classOf, contains, referencedBy, selfAndAncestors } from '../dom/tree.ts';
import { type Box, boxOf } from '../rendering/box.ts';
import { surfaceOf } from '../rendering/surface.ts';
import { childrenOf, isBox } from '../rendering/traversal.ts';
import { isRendered } from '../rendering/visibility.ts';
import { drawsBox, inputsIn, isIconSized, LISTS, liesIn, partsIn, rootOf, SEARCH_BOXES } from './anatomy.ts';

/** The texts of one element, apart from those of its children. */
export interface Piece {
  holder: Element;
  text: string;
}

const MOST_PIECES = 20_000;
const MOST_ROOTS = 60;
const ICON_TEXT = /^[×✕✖⨯▾▼▴▲⌄]*$/;

/** The texts that can be seen in an element, in reading order. `skips` leaves parts out. */
export function piecesIn(scope: Element, skips: (element: Element) => boolean = () => false): Piece[] {
  const pieces: Piece[] = [];
  const read = (box: Box): void => {
    let last: Piece | undefined;
    for (const child of childrenOf(box, 'uncropped')) {
      if (pieces.length >= MOST_PIECES) return;
      if (isBox(child)) {
        last = undefined;
        if (!child.element.matches('svg, select') && !skips(child.element)) read(child);
      } else if (last) last.text += child.data;
      else {
        last = { holder: box.element, text: child.data };
        pieces.push(last);
      }
    }
  };
  read(boxOf(scope));
  const isLigature = ({ holder }: Piece): boolean =>
    /^[^,]*(icons?\b|symbols)/i.test(styleOf(holder).fontFamily) || holder.matches('i[aria-hidden=true]');
  return pieces
    .map(({ holder, text }) => ({ holder, text: tidy(text) }))
    .filter((piece) => !ICON_TEXT.test(piece.text) && !isLigature(piece));
}

/** The texts in a widget's root, without its label and its popups. */
export function piecesShownBy(root: Element, popups: Element[] = []): Piece[] {
  const skips = (element: Element): boolean => popups.includes(element) || element.matches('label, legend');
  const isTyped = ({ holder }: Piece): boolean => (holder as HTMLElement).isContentEditable;
  return piecesIn(root, skips)
    .filter((piece) => !isTyped(piece))
    .filter(({ holder }) => holder === root || liesIn(holder, root) || !hasBox(holder));
}

const hasBox = (element: Element): boolean => widthOf(rectOf(element)) > 0;

/** The elements that draw one value each, with their texts. */
export function chipsAmong(pieces: Piece[], root: Element): Piece[] {
  const chips = new Map<Element, string[]>();
  for (const { holder, text } of pieces) {
    const around = selfAndAncestors(holder);
    const narrow = around
      .slice(0, around.indexOf(root))
      .filter((step) => widthOf(rectOf(step)) < widthOf(rectOf(root)) * 0.85);
    const isOneWithButton = (step: Element): boolean =>
      partsIn(step, 'button, [role=button]').length === 1 && inputsIn(step).length === 0;
    const chip = narrow.findLast(drawsBox) ?? narrow.find(isOneWithButton);
    if (chip) chips.set(chip, [...(chips.get(chip) ?? []), text]);
  }
  return [...chips].map(([holder, texts]) => ({ holder, text: texts.join(' ') }));
}

/** The groups of texts that are drawn in one way, as several values are even without a box around each. */
export function peersAmong(pieces: Piece[]): string[][] {
  const groups = new Map<string, string[]>();
  for (const { holder, text } of pieces) {
    const kind = `${holder.localName}.${classOf(holder)}`;
    groups.set(kind, [...(groups.get(kind) ?? []), text]);
  }
  return [...groups.values()].filter((texts) => texts.length > 1);
}

/** The small, wordless part of a chip that takes it away. */
export function removerOf(chip: Element): Element | undefined {
  const icons = partsIn(chip, ':not(svg *, img:not(:last-child))').filter(
    (part) =>
      isRendered(part) &&
      isIconSized(part) &&
      (part.matches('button, [role=button]') || ICON_TEXT.test(tidy(part.textContent ?? ''))),
  );
  const outermost = icons.filter((icon) => !icons.some((other) => other !== icon && contains(other, icon)));
  return icons.find((icon) => icon.matches('button, a, [role=button]')) ?? outermost.at(-1);
}

/** Whether a text is drawn as faintly as a placeholder is. */
function isFaint(holder: Element): boolean {
  const [red = 0, green = 0, blue = 0, alpha = 1] =
    styleOf(holder)
      .color.match(/[\d.]+/g)
      ?.map(Number) ?? [];
  return alpha < 0.5 || [red, green, blue].every((channel) => channel >= 128 && channel <= 200);
}

/** The value of a dropdown whose input is only its search box, and which draws its choice around that. */
export function valueAround(input: Element): string {
  const root = rootOf(input);
  const captions = ['aria-describedby', 'aria-labelledby'].flatMap((name) => referencedBy(input, name));
  return root === input ? '' : valueIn(root, captions);
}

/** The roots of such dropdowns, where the line of the input says all: it has their words, or stands for their box. */
export function rootsWithValues(): Set<Element> {
  const inputs = [...document.querySelectorAll<HTMLInputElement>(SEARCH_BOXES)].slice(0, MOST_ROOTS);
  const saysAll = (input: HTMLInputElement): boolean =>
    surfaceOf(input) !== input || (!input.value && valueAround(input) !== '');
  return new Set(inputs.filter((input) => isRendered(input) && saysAll(input)).map(rootOf));
}

/** The value that a root draws, without its placeholder. */
export function valueIn(root: Element, captions: Element[] = []): string {
  const lists = partsIn(root, LISTS).filter((list) => heightOf(rectOf(list)) > 50);
  return piecesShownBy(root, lists)
    .filter(({ holder }) => !isFaint(holder) && !captions.some((caption) => contains(caption, holder)))
    .map(({ text }) => text)
    .join(', ');
}
