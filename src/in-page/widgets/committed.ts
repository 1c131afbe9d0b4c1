// The signs of what a widget holds, as opposed to what is typed into it or highlighted in its popup.
import { heightOf, widthOf } from '../../geometry/rects.ts';
import { rectOf } from '../dom/geometry.ts';
import { styleOf } from '../dom/style.ts';
import { tidy } from '../dom/text.ts';
import { contains, referencedBy, selectAll, selfAndAncestors } from '../dom/tree.ts';
import { type Box, boxOf } from '../rendering/box.ts';
import { childrenOf, isBox } from '../rendering/traversal.ts';
import { isRendered } from '../rendering/visibility.ts';
import { drawsBox, isIconSized, LISTS, liesIn, rootOf } from './anatomy.ts';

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
  const isLigature = ({ holder }: Piece): boolean => /icons?\b|symbols/i.test(styleOf(holder).fontFamily);
  return pieces
    .map(({ holder, text }) => ({ holder, text: tidy(text) }))
    .filter((piece) => !ICON_TEXT.test(piece.text) && !isLigature(piece));
}

/** The texts in a widget's root, without its label and its popups. */
export function piecesShownBy(root: Element, popups: Element[] = []): Piece[] {
  const skips = (element: Element): boolean => popups.includes(element) || element.matches('label, legend');
  return piecesIn(root, skips).filter(({ holder }) => holder === root || liesIn(holder, root) || !hasBox(holder));
}

const hasBox = (element: Element): boolean => widthOf(rectOf(element)) > 0;

/** The elements that draw one value each, with their texts. */
export function chipsAmong(pieces: Piece[], root: Element): Piece[] {
  const chips = new Map<Element, string[]>();
  for (const { holder, text } of pieces) {
    const around = selfAndAncestors(holder);
    const chip = around
      .slice(0, around.indexOf(root))
      .findLast((step) => drawsBox(step) && widthOf(rectOf(step)) < widthOf(rectOf(root)) * 0.85);
    if (chip) chips.set(chip, [...(chips.get(chip) ?? []), text]);
  }
  return [...chips].map(([holder, texts]) => ({ holder, text: texts.join(' ') }));
}

/** The small, wordless part of a chip that takes it away. */
export function removerOf(chip: Element): Element | undefined {
  const icons = selectAll(chip, ':not(svg *, img)').filter(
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

/** The roots of such dropdowns that show a value. Their words are on the line of their input. */
export function rootsWithValues(): Set<Element> {
  const inputs = [...document.querySelectorAll<HTMLInputElement>('input[role=combobox]')].slice(0, MOST_ROOTS);
  return new Set(inputs.filter((input) => !input.value && isRendered(input) && valueAround(input)).map(rootOf));
}

/** The value that a root draws, without its placeholder. */
export function valueIn(root: Element, captions: Element[] = []): string {
  const lists = selectAll(root, LISTS).filter((list) => heightOf(rectOf(list)) > 50);
  return piecesShownBy(root, lists)
    .filter(({ holder }) => !isFaint(holder) && !captions.some((caption) => contains(caption, holder)))
    .map(({ text }) => text)
    .join(', ');
}
