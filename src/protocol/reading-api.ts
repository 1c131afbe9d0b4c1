// What `read`, `extract` and a wait for a text ask of a document.
import type { FramePart } from './page-tree.ts';

/** Visible content with the structure that Markdown can show, and none of the page's code. */
export type Prose = string | ProseElement;

export type ProseElement =
  | { kind: 'block' | 'quote' | 'list' | 'strong' | 'emphasis' | 'code'; content: Prose[] }
  | { kind: 'heading'; level: number; content: Prose[] }
  | { kind: 'item'; number?: number; content: Prose[] }
  | { kind: 'link'; url: string; content: Prose[] }
  | { kind: 'listing'; text: string }
  | { kind: 'table'; header: string[]; rows: Prose[][][] }
  /** The document at this index of the answer's `frames`, whose content the engine fills in. */
  | { kind: 'frame'; index: number; content: Prose[] }
  | { kind: 'break' | 'rule' };

export interface Row {
  /** Each a column's name and a text. In a table, also a number by which cells sort into the columns' order. */
  cells: [name: string, text: string, order?: number][];
  /** Grows down the list, and stays the same while that scrolls. */
  place: number;
}

/** The rows of a list that are drawn, and the signs that it has others. */
export interface DrawnRows {
  rows: Row[];
  /** How many rows a grid declares, and how many of those drawn hold no data, as headers do. */
  declaredRows?: number;
  otherRows?: number;
  declaredColumns?: number;
  /** The indexes of the columns that are drawn. */
  columns?: number[];
  /** The rows fill only a small part of the box in which they scroll. */
  leavesRoom?: boolean;
  /** Set for a table or a list that has no rows. `says` is the text that it draws across itself in their place. */
  empty?: { isBusy: boolean; says?: string };
}

export interface ReadingApi {
  /** The scope's content. Without one, that of the main landmark if there is just one and no dialog, or of the body. */
  prose(options: {
    scope?: number;
    urls?: boolean;
    whole?: boolean;
  }): FramePart & { content: Prose[]; mainOnly: boolean; title: string };
  rows(handle: number, options: { urls?: boolean; limit: number }): DrawnRows;
  /** All visible text, or with `around` only some blocks that hold those words. `isPart`: others may matter. */
  visibleText(around?: string[]): FramePart & { text: string; isPart: boolean };
}
