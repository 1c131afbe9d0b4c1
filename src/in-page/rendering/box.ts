import { areaOf, encloses, heightOf } from '../../geometry/rects.ts';
import type { Rect } from '../../protocol/page-tree.ts';
import { contentRectOf, rectOf, viewport } from '../dom/geometry.ts';
import { styleOf } from '../dom/style.ts';
import { childNodesOf, parentOf } from '../dom/tree.ts';
import { type Place, type Placement, placementOf, rootPlace } from './place.ts';

/** A box this tall may be partly out of sight, so the texts in it are measured one by one. */
const TALLEST_TEXT_BOX = 400;

/** The boxes of a document as it is laid out now. It reads each once, so it is good for one moment only. */
export class Layout {
  private readonly boxes = new Map<Element, Box>();
  private page: Place | undefined;

  /** `screen` is the part of this frame that is on screen, if that is not all of it. */
  constructor(private readonly screen?: Rect) {}

  /** The place of the root element. */
  get rootPlace(): Place {
    this.page ??= rootPlace(this.screen ?? viewport());
    return this.page;
  }

  /** `parent` is the box of the element's parent, where the caller has it. */
  boxOf(element: Element, parent?: Box): Box {
    let box = this.boxes.get(element);
    if (!box) {
      box = new Box(element, this, parent);
      this.boxes.set(element, box);
    }
    return box;
  }
}

/** One element's box. To ask for many, use one `Layout`, which shares their ancestors. */
export const boxOf = (element: Element): Box => new Layout().boxOf(element);

/** An element as it is styled and laid out. Each fact is read when it is first asked for, since most never are. */
export class Box {
  /** How many levels a traversal has descended to reach it. */
  depth = 0;
  /** Set on a box so deep that the traversal gives its child boxes beside it, and not in it. */
  isFlattened = false;
  private knownStruck: boolean | undefined;
  private knownCount: number | undefined;
  private knownStyle: CSSStyleDeclaration | undefined;
  private knownDisplay: string | undefined;
  private knownPaints: boolean | undefined;
  private knownSkips: boolean | undefined;
  private knownNodes: Node[] | undefined;
  private knownRect: Rect | undefined;
  private knownPlacement: Placement | undefined;
  private knownTextRect: Rect | null | undefined;

  constructor(
    readonly element: Element,
    readonly layout: Layout,
    private knownParent?: Box,
  ) {}

  get parent(): Box | undefined {
    const parent = this.knownParent ? undefined : parentOf(this.element);
    if (parent) this.knownParent = this.layout.boxOf(parent);
    return this.knownParent;
  }

  get style(): CSSStyleDeclaration {
    this.knownStyle ??= styleOf(this.element);
    return this.knownStyle;
  }

  get display(): string {
    this.knownDisplay ??= this.style.display;
    return this.knownDisplay;
  }

  /** Whether its content flows in its parent's lines. */
  get isInline(): boolean {
    return this.display === 'inline' || this.display === 'contents';
  }

  /** False under `visibility: hidden`, which a descendant can undo for itself. */
  get paints(): boolean {
    this.knownPaints ??= this.style.visibility === 'visible';
    return this.knownPaints;
  }

  /** Whether `content-visibility` keeps its children from being laid out. */
  get skipsContents(): boolean {
    this.knownSkips ??= this.display !== 'inline' && this.style.contentVisibility === 'hidden';
    return this.knownSkips;
  }

  /** Its children in the flat tree, whatever their style. Readers get theirs from `childrenOf`. */
  get childNodes(): Node[] {
    this.knownNodes ??= childNodesOf(this.element);
    return this.knownNodes;
  }

  get rect(): Rect {
    this.knownRect ??= (this.display === 'contents' ? contentRectOf : rectOf)(this.element);
    return this.knownRect;
  }

  /** The box in whose lines its text flows: the nearest one that is not inline. */
  get block(): Box {
    let box: Box = this;
    while (box.isInline && box.element instanceof HTMLElement && box.parent) box = box.parent;
    return box;
  }

  /** The element's own property counts anew at each reading. */
  get childElementCount(): number {
    this.knownCount ??= this.element.childElementCount;
    return this.knownCount;
  }

  /** Whether a line is drawn through its text. That reaches down from ancestors, but not into a box out of the flow. */
  get isStruck(): boolean {
    if (this.knownStruck === undefined) {
      for (const box of this.lineage((step) => step.knownStruck === undefined)) {
        const inherits =
          box.parent?.knownStruck && !/^inline-/.test(box.display) && !/abs|fix/.test(box.style.position);
        box.knownStruck = inherits || box.style.textDecorationLine.includes('line-through');
      }
    }
    return this.knownStruck === true;
  }

  /** Where the element is. */
  get place(): Place {
    return this.placement.place;
  }

  /** Where its children are. */
  get inside(): Place {
    return this.placement.inside;
  }

  /** Whether it scrolls by itself. */
  get scrolls(): boolean {
    return this.placement.scrolls;
  }

  /** The rectangle that stands for all of its texts, if one will do. Measuring a text itself is slow. */
  get textRect(): Rect | undefined {
    if (this.knownTextRect === undefined) {
      const { rect } = this.block;
      const isPlain = !this.scrolls && areaOf(rect) > 4 && heightOf(rect) < TALLEST_TEXT_BOX;
      this.knownTextRect = isPlain && encloses(this.inside.clip, rect) ? rect : null;
    }
    return this.knownTextRect ?? undefined;
  }

  private get placement(): Placement {
    if (!this.knownPlacement) {
      for (const box of this.lineage((step) => !step.knownPlacement))
        box.knownPlacement = placementOf(box, box.parent?.inside ?? this.layout.rootPlace);
    }
    return this.knownPlacement as Placement;
  }

  /** This box and its ancestors while they pass the test, outermost first. Recursion would overflow on a deep page. */
  private lineage(test: (box: Box) => boolean): Box[] {
    const boxes: Box[] = [];
    for (let box: Box | undefined = this; box && test(box); box = box.parent) boxes.push(box);
    return boxes.reverse();
  }
}
