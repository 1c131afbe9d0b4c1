// How texts join into a line. Snapshots, `read` and `extract` all join theirs here, so that they agree.
import { heightOf } from '../../geometry/rects.ts';
import { contentRectOf } from '../dom/geometry.ts';
import type { Box } from '../rendering/box.ts';

export const STRUCK = '~~';
const WORD_START = /^[\p{L}\p{N}]/u;
const WORD_END = /[\p{L}\p{N}]$/u;
/** Matches what is raised for its looks alone: the end of an ordinal, or a sign such as ®. */
const ORNAMENT = /^(?:(?:st|nd|rd|th|er|re|e|ème|nde?|[ºª]|TM|SM)\s*$|[^\p{L}\p{N}+−-])/u;
/** The share of a line's height from which a gap between two texts reads as a space. */
const WORD_GAP = 0.2;
/** Digits that are smaller than this share of those before them are no part of the same number. */
const SMALL_DIGITS = 0.87;

/** A line of text as it is written down. What is raised gets a `^`, and what is struck out stands between `~~`. */
export class TextRun {
  private text = '';
  /** White space that is held back, so that a mark can close before it. */
  private space = '';
  private isStruck = false;
  private last: { node: Text; box: Box } | undefined;

  /** Adds one of a box's own texts. `data` is what it shows, where that is not what it holds. */
  add(node: Text, box: Box, data = node.data): void {
    const words = data.trim();
    if (words === '') return void this.addSpace(data);
    const start = data.indexOf(words);
    this.space += data.slice(0, start);
    const { last } = this;
    const joint = last && !this.space && last.box !== box ? jointOf(last.node, last.box, node, box) : '';
    if (joint === ' ') this.space = joint;
    this.append(joint === ' ' ? words : joint + words, box.isStruck);
    this.space = data.slice(start + words.length);
    this.last = { node, box };
  }

  addSpace(space = ' '): void {
    this.space += space;
  }

  /** Adds the words that a picture, a field or a style sheet stands for. */
  addWords(words: string): void {
    if (words === '') return;
    this.append(words, false);
    this.last = undefined;
  }

  /** Gives what has been added since the last call. The next text still joins on to it. */
  take(): string {
    const taken = this.text + (this.isStruck ? STRUCK : '') + this.space;
    if (this.space) this.last = undefined;
    this.text = this.space = '';
    this.isStruck = false;
    return taken;
  }

  private append(words: string, isStruck: boolean): void {
    const [close, open] = [this.isStruck && !isStruck ? STRUCK : '', isStruck && !this.isStruck ? STRUCK : ''];
    this.text += close + this.space + open + words;
    this.space = '';
    this.isStruck = isStruck;
  }
}

/** What stands between two texts of different elements that have no white space between them. */
function jointOf(before: Text, beforeBox: Box, after: Text, afterBox: Box): string {
  const [was, is] = [raisedAround(beforeBox), raisedAround(afterBox)];
  if (is && is !== was) return ORNAMENT.test(after.data) ? '' : '^';
  if (!WORD_END.test(before.data.slice(-2)) || !WORD_START.test(after.data)) return '';
  if (was && !is) return ' ';
  const [left, right] = [contentRectOf(before), contentRectOf(after)];
  if (/\d/.test(before.data.slice(-1)) && /^\d/.test(after.data) && afterBox.isStruck === beforeBox.isStruck) {
    const size = (box: Box): number => Number.parseFloat(box.style.fontSize);
    if (size(afterBox) < size(beforeBox) * SMALL_DIGITS) return right.bottom > left.bottom ? '_' : '^';
  }
  const gap = Math.max(right.left - left.right, left.left - right.right);
  const height = Math.min(heightOf(left), heightOf(right));
  return gap > height * WORD_GAP && Math.abs(right.top - left.top) < height ? ' ' : '';
}

/** The superscript that a box is, or is in. */
function raisedAround(start: Box): Box | undefined {
  for (let box: Box | undefined = start; box?.isInline; box = box.parent)
    if (box.element.localName === 'sup' || box.style.verticalAlign === 'super') return box;
  return undefined;
}
