import { heightOf } from '../../geometry/rects.ts';
import type { PageNode, Rect } from '../../protocol/page-tree.ts';
import { tidy } from '../dom/text.ts';
import type { Box } from '../rendering/box.ts';
import { doc } from '../state/document-state.ts';
import { TextRun } from '../text/text-run.ts';

/** How a piece of text appears. Pieces that appear differently never share a line. */
export interface Appearance {
  rect: Rect;
  distance: number;
  state: 'hidden' | 'inert' | undefined;
  floating: boolean;
  preformatted: boolean;
}

/** Collects one parent's lines, joining text that a person reads as one. */
export class TextFlow {
  private readonly lines: PageNode[] = [];
  private run: { first: Text; text: TextRun; appearance: Appearance; top: number } | undefined;
  private afterBlock = false;
  private fold: { node: PageNode; first: Node; last: Node } | undefined;

  constructor(private readonly onText: (first: Text, length: number) => void) {}

  text(source: Text, parent: Box, appearance: Appearance): void {
    if (!this.run || !this.continues(this.run.appearance, this.run.top, appearance)) {
      this.endRun();
      this.run = { first: source, text: new TextRun(), appearance, top: appearance.rect.top };
    } else if (this.afterBlock) this.run.text.addSpace();
    this.run.text.add(source, parent);
    this.afterBlock = false;
  }

  /** Takes a text that is only white space, which needs no measuring. Says whether it was. */
  takesAsSpace({ data }: Text): boolean {
    const isSpace = !/\S/.test(data);
    if (isSpace) this.space(data);
    return isSpace;
  }

  space(data: string): void {
    this.run?.text.addSpace(data);
  }

  /** Notes the edge of a block, which ends the line unless the next block stands beside this one. */
  blockEdge(): void {
    this.afterBlock = true;
  }

  lineBreak(): void {
    if (this.run?.appearance.preformatted) this.run.text.addSpace('\n');
    else this.endRun();
  }

  add(node: PageNode): void {
    this.endRun();
    this.lines.push(node);
  }

  /** Notes a child that the walk passes over. Neighbours share one fold. */
  skip(child: Node): void {
    if (this.run || this.lines.at(-1) !== this.fold?.node || !this.fold) {
      const node: PageNode = { key: 0, role: 'fold', folded: { rows: 0, pixels: 0 } };
      this.add(node);
      this.fold = { node, first: child, last: child };
      this.folds.push(this.fold);
    }
    this.fold.last = child;
    if (child.nodeName === 'TR' && this.fold.node.folded) this.fold.node.folded.rows++;
  }

  readonly folds: { node: PageNode; first: Node; last: Node }[] = [];

  finish(): PageNode[] {
    this.endRun();
    return this.lines;
  }

  private continues(run: Appearance, top: number, next: Appearance): boolean {
    if (run.state !== next.state || run.floating !== next.floating) return false;
    return (
      !this.afterBlock ||
      (Math.abs(next.rect.top - top) < 6 && next.rect.left > run.rect.left && heightOf(next.rect) < 60)
    );
  }

  private endRun(): void {
    if (!this.run) return;
    const { first, appearance } = this.run;
    const text = this.run.text.take();
    this.run = undefined;
    const value = appearance.preformatted ? text.replace(/^\s*\n|\s+$/g, '') : tidy(text);
    // Punctuation between two links says nothing.
    if (value === '' || (value.length <= 2 && /^[.,;:|·•()[\]/» ]+$/.test(value))) return;
    const node: PageNode = { key: doc.keys.of(first), role: 'text', value };
    if (appearance.state) node.states = [appearance.state];
    if (appearance.distance) node.distance = appearance.distance;
    if (appearance.floating) node.floating = true;
    if (/\d/.test(value) && [first, first.parentNode].some((part) => part && doc.activity.isTicking(part)))
      node.ticking = true;
    this.lines.push(node);
    this.onText(first, value.length);
  }
}
