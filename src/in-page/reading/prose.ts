// What is visible on the page as a tree of prose, which `read` writes as Markdown.

import { withoutLogin } from '../../parsers/address.ts';
import type { FrameSlot } from '../../protocol/page-tree.ts';
import type { Prose, ProseElement, ReadingApi } from '../../protocol/reading-api.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { viewport } from '../dom/geometry.ts';
import { parentOf, selectAll } from '../dom/tree.ts';
import { slotOf } from '../frames/slots.ts';
import { elementOf } from '../refs/handles.ts';
import { type Box, boxOf } from '../rendering/box.ts';
import { showsControl } from '../rendering/surface.ts';
import { type Child, childrenAmong, childrenOf, isBox } from '../rendering/traversal.ts';
import { isRendered, showsBox } from '../rendering/visibility.ts';
import { isFrame } from '../semantics/embedded.ts';
import { roleOf } from '../semantics/roles.ts';
import { sectionOf } from '../semantics/section.ts';
import { headingLevelOf } from '../semantics/states.ts';
import { doc } from '../state/document-state.ts';
import { cellTextOf } from '../tables/cell-text.ts';
import { drawnPartsOf, fallbackTableOf } from '../tables/extent.ts';
import { Head } from '../tables/headers.ts';
import { isRow, Table } from '../tables/table.ts';
import { numberOf } from '../text/list-numbers.ts';
import { TextRun } from '../text/text-run.ts';
import { compositeOf } from '../widgets/kinds.ts';
import { checkedOf } from '../widgets/toggle.ts';
import { rawValueOf, shownValueOf } from '../widgets/values.ts';

const KINDS = new Map(
  Object.entries({
    ul: 'list',
    ol: 'list',
    blockquote: 'quote',
    code: 'code',
    strong: 'strong',
    b: 'strong',
    em: 'emphasis',
    i: 'emphasis',
  } as const),
);
const LONGEST = 20_000_000;

export const prose: ReadingApi['prose'] = ({ scope, urls, whole }) => {
  const mains = whole
    ? []
    : selectAll(document, 'main, [role=main], dialog:modal, [aria-modal=true]').filter(isRendered);
  const main =
    scope === undefined && mains.length === 1 && roleOf(mains[0] as Element) === 'main' ? mains[0] : undefined;
  const roots = scope === undefined ? [main ?? document.body ?? document.documentElement] : sectionOf(elementOf(scope));
  const around = boxOf(parentOf(roots[0] as Node) ?? document.documentElement);
  const reader = new ProseReader(urls);
  const content = reader.read(childrenAmong(roots, around, 'visible'), around);
  const { frames } = reader;
  return { content, frames, mainOnly: main !== undefined, title: document.title, unprobed: doc.probes.pending };
};

class ProseReader {
  readonly frames: FrameSlot[] = [];
  private readonly run = new TextRun();
  private content: Prose[] = [];
  private length = 0;
  private readonly fillers: (() => void)[] = [];
  /** For each table that has been met, its rows so far. A table that only lays the page out has no entry. */
  private readonly tables = new Map<Table, Set<Box> | undefined>();

  constructor(private readonly urls: boolean | undefined) {}

  /** The whole of a reading. A table is filled in last, when it is known which of its rows lie in the scope. */
  read(children: Iterable<Child>, parent: Box): Prose[] {
    const content = this.collected(() => this.children(children, parent));
    for (const fill of this.fillers) fill();
    return content;
  }

  private collected(read: () => void): Prose[] {
    this.flush();
    const outer = this.content;
    const inner: Prose[] = [];
    this.content = inner;
    read();
    this.flush();
    this.content = outer;
    return inner;
  }

  private flush(): void {
    const text = this.run.take();
    if (text) this.content.push(text.replace(/\s+/g, ' '));
    this.count(text);
  }

  private count(text: string): void {
    this.length += text.length;
    if (this.length > LONGEST)
      throw new Refusal('too_large', 'The page is too long to read at once.', 'read a part of it');
  }

  private add(element: ProseElement): void {
    this.flush();
    this.content.push(element);
  }

  /** Ends the line, so that the next text is not measured against the last. */
  private endLine(): void {
    this.run.addSpace();
  }

  private children(children: Iterable<Child>, parent: Box): void {
    for (const child of children) {
      if (isBox(child)) this.element(child);
      else this.run.add(child, parent);
    }
  }

  private inside(box: Box): Prose[] {
    return this.collected(() => {
      this.children(childrenOf(box, 'visible'), box);
      if (!box.isInline) this.endLine();
    });
  }

  private element(box: Box): void {
    const { element } = box;
    doc.lookForShadowRoot(element);
    if (this.leaf(box) || (isRow(box) && this.row(box))) return;
    const tag = element.localName;
    const kind = KINDS.get(tag);
    if (!box.isInline) this.endLine();
    if ((element.hasAttribute('role') || /^h\d$/.test(tag)) && roleOf(element) === 'heading')
      this.add({ kind: 'heading', level: Math.min(6, headingLevelOf(element)), content: this.inside(box) });
    else if (tag === 'li') this.add({ kind: 'item', number: numberOf(box), content: this.inside(box) });
    else if (kind) this.add({ kind, content: this.inside(box) });
    else if (this.urls && element instanceof HTMLAnchorElement && /^(https?|mailto):/.test(element.href))
      this.add({ kind: 'link', url: withoutLogin(element.href), content: this.inside(box) });
    else if (!box.isInline && !box.display.startsWith('inline')) this.add({ kind: 'block', content: this.inside(box) });
    else this.children(childrenOf(box, 'visible'), box);
    if (!box.isInline) this.endLine();
  }

  /** Reads an element that is one piece: a frame, code, a picture or a field. Says whether it is one. */
  private leaf(box: Box): boolean {
    const { element } = box;
    const tag = element.localName;
    if (tag === 'br' || tag === 'hr') {
      this.endLine();
      this.add({ kind: tag === 'br' ? 'break' : 'rule' });
    } else if (isFrame(element)) {
      const slot = showsBox(box, 'visible') ? slotOf(element, viewport()) : undefined;
      if (slot) this.add({ kind: 'frame', index: this.frames.push(slot) - 1, content: [] });
    } else if (tag === 'pre' || compositeOf(element)) {
      if (!showsBox(box, 'visible')) return true;
      const text = tag === 'pre' ? (element as HTMLElement).innerText : rawValueOf(element);
      this.count(text);
      this.add({ kind: 'listing', text: text.replace(/\n$/, '') });
    } else if (tag === 'canvas') {
      const fallback = showsBox(box, 'visible') && fallbackTableOf(element);
      if (fallback) this.table(Table.of(box.layout.boxOf(fallback)), undefined);
    } else if (element instanceof HTMLImageElement) {
      if (element.alt && showsBox(box, 'visible')) this.run.addWords(` (image: ${element.alt}) `);
    } else if (!/^(input|select|textarea)$/.test(tag)) return false;
    else if (showsControl(box, 'visible')) {
      const role = roleOf(element);
      const isTickBox = role === 'checkbox' || role === 'radio';
      this.run.addWords(` ${isTickBox ? (checkedOf(element) ? '☑' : '☐') : shownValueOf(element, role)} `);
    }
    return true;
  }

  /** Notes a row for its table, which stands where its first row does. Says whether it is a row of data. */
  private row(row: Box): boolean {
    const table = Table.around(row);
    if (!table) return false;
    if (!this.tables.has(table)) {
      const isLayout = !Head.of(table).hasTitles && table.box.element.querySelector(':is(td, th) table') !== null;
      const met = isLayout ? undefined : new Set<Box>();
      this.tables.set(table, met);
      if (met) this.table(table, met);
    }
    return this.tables.get(table)?.add(row) !== undefined;
  }

  /** `met` has the rows to write. Without it the table is a canvas's fallback, and all are written. */
  private table(table: Table, met: Set<Box> | undefined): void {
    const written: ProseElement = { kind: 'table', header: [], rows: [] };
    this.add(written);
    const parts = drawnPartsOf(table.box);
    if (parts.length > 0)
      this.add({ kind: 'block', content: [`(${parts.join(', ')}; extract with --scroll gets the rest)`] });
    const head = Head.of(table);
    const contents = new Map<Box, Prose[]>();
    const contentOf = (cell: Box): Prose[] => {
      const content = contents.get(cell) ?? (met ? this.inside(cell) : [cellTextOf(cell, 'dom')]);
      contents.set(cell, content);
      return content;
    };
    this.fillers.push(() => {
      const isShown = !met || showsBox(table.box, 'visible');
      written.header = table.columns.map((column) => (isShown ? head.nameOf(column) : ''));
      written.rows = table.rows
        .filter(({ parts }) => !head.rows.has(parts[0]) && (!met || parts.some((part) => met.has(part))))
        .map(({ slots }) =>
          table.columns.map((column) => {
            const slot = slots[column];
            const content = slot && !slot.fromLeft ? contentOf(slot.cell) : [];
            if (slot?.fromAbove) this.count(slot.cell.element.textContent ?? '');
            return content;
          }),
        );
    });
  }
}
