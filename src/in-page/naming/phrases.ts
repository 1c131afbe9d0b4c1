// The ways in which an element's words may be read as a whole label, by how they are laid out.

import { areaOf, heightOf } from '../../geometry/rects.ts';
import type { Rect } from '../../protocol/page-tree.ts';
import { contentRectOf, rectOf } from '../dom/geometry.ts';
import { styleOf } from '../dom/style.ts';
import { classOf, closest, contains, isText, parentOf } from '../dom/tree.ts';
import { type Box, boxOf } from '../rendering/box.ts';
import { childrenOf, isBox } from '../rendering/traversal.ts';
import { isRendered } from '../rendering/visibility.ts';

/** One text node. */
interface Piece {
  node: Text;
  parent: Element;
  /** The box whose lines it flows in. */
  block: Element;
  decorates: boolean;
}

/** Words that are read together: those of one paragraph, and those that stand close on one line. */
type Phrase = Piece[];

/** Controls whose words are one label, however many elements hold them. */
const COMMANDS = 'button, [role=button], [role=option], [role^=menuitem], [role=tab]';
const LABELLED = `${COMMANDS}, a[href], label, summary, [role=link], [role=checkbox], [role=radio], [role=switch]`;
const ICON_CLASS = /(^|\s)(material-(icons|symbols)\S*|(\S+-)?(icon|avatar|flag|shortcut))(\s|$)/i;
const COUNT = /^\s*\d{1,3}(?:[,.]\d{3}|(?:[.,]\d)?k)?\+?\s*$/i;
/** Matches a label too short to be a title and a description, on however many lines it stands. */
const SHORT_COMMAND = /^\S+(?: \S+){0,2}$/;

const isInline = (element: Element): boolean => /^(inline|contents)/.test(styleOf(element).display);

/** Whether an element is an icon's ligature, a key, a count in a badge, or words for a screen reader alone. */
function isDecoration(element: Element): boolean {
  const text = element.textContent?.trim() ?? '';
  if (element.matches('svg, kbd, mat-icon, [role=img]')) return true;
  if (!/\s/.test(text) && (ICON_CLASS.test(classOf(element)) || element.ariaHidden === 'true')) return true;
  if (COUNT.test(text)) return !element.matches('b, strong, em, mark, code');
  return text !== '' && styleOf(element).position === 'absolute' && areaOf(rectOf(element)) <= 1;
}

function piecesIn(holder: Element): Piece[] {
  const pieces: Piece[] = [];
  const level = isRendered(holder) ? 'rendered' : 'dom';
  const read = (box: Box, block: Element, decorates: boolean): void => {
    for (const child of childrenOf(box, level)) {
      if (!isBox(child)) pieces.push({ node: child, parent: box.element, block, decorates });
      else if (child.element.localName !== 'select')
        read(child, isInline(child.element) ? block : child.element, decorates || isDecoration(child.element));
    }
  };
  read(boxOf(holder), holder, false);
  return pieces.filter(({ node }) => node.data.trim() !== '');
}

/** Whether two texts are on one line, and less than a line's height apart. */
function standClose(a: Rect, b: Rect): boolean {
  const gap = Math.max(b.left - a.right, a.left - b.right);
  return a.top < b.bottom - 2 && b.top < a.bottom - 2 && gap < Math.max(heightOf(a), heightOf(b));
}

function phrasesOf(pieces: Piece[]): Phrase[] {
  const phrases: Phrase[] = [];
  for (const piece of pieces) {
    const phrase = phrases.at(-1);
    const last = phrase?.at(-1);
    const goesOn =
      last && (last.block === piece.block || standClose(contentRectOf(last.node), contentRectOf(piece.node)));
    if (goesOn) phrase?.push(piece);
    else phrases.push([piece]);
  }
  return phrases;
}

/** The pieces as text, with and without their decoration, and with and without spaces, of which markup says nothing. */
function spellingsOf(pieces: Piece[]): string[] {
  const from = pieces.findIndex(({ decorates }) => !decorates);
  const to = pieces.findLastIndex(({ decorates }) => !decorates) + 1;
  const runs = from < 0 ? [pieces] : [pieces, pieces.slice(from), pieces.slice(0, to), pieces.slice(from, to)];
  const texts = runs.map((run) => run.map(({ node }) => node.data));
  return [...new Set(texts.flatMap((parts) => [parts.join(''), parts.join(' ')]))];
}

/** An element's words, and its title where a description or a price stands apart from that. */
export function wordingsOf(element: Element): string[] {
  const pieces = piecesIn(element);
  const title = phrasesOf(pieces).find((phrase) => phrase.some(({ decorates }) => !decorates));
  return pieces.length === 0 ? [] : [...new Set([...spellingsOf(pieces), ...(title ? spellingsOf(title) : [])])];
}

/** The phrases that an element's words are a part of: "Don't save" for the `b` in `Don't <b>save</b>`. */
export function wordingsAround(element: Element): string[] {
  const holder = closest(element, LABELLED) ?? sentenceAround(element);
  const pieces = piecesIn(holder);
  const words = pieces.map(({ node }) => node.data.trim()).join(' ');
  if (holder.matches(COMMANDS) && SHORT_COMMAND.test(words)) return wordingsOf(holder);
  const own = phrasesOf(pieces).filter((phrase) => phrase.some(({ parent }) => contains(element, parent)));
  return [own.flat(), ...own].flatMap(spellingsOf);
}

/** The element whose words this one's are a part of: itself, unless it only sets off some words of its parent's. */
function sentenceAround(element: Element): Element {
  let holder = element;
  for (let parent = parentOf(holder); parent && isInline(holder); parent = parentOf(holder)) {
    const isOwnTarget =
      holder.matches('[onclick], [tabindex], [draggable=true], [role], [id]') ||
      styleOf(holder).cursor !== styleOf(parent).cursor;
    const hasWords = [...parent.childNodes].some((node) => isText(node) && /[\p{L}\p{N}]/u.test(node.data));
    if (isOwnTarget || (!hasWords && parent.childElementCount > 1)) break;
    holder = parent;
  }
  return holder;
}
