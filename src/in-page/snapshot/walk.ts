// One pass over a frame's rendered tree, giving a line for everything that a person can see or use.

import { areaOf, encloses, heightOf } from '../../geometry/rects.ts';
import { withoutLogin } from '../../parsers/address.ts';
import type { Walk, WalkOptions } from '../../protocol/page-api.ts';
import { addState, hasState, type PageNode, type Rect } from '../../protocol/page-tree.ts';
import { CELL_ROLES, CONTROL_ROLES, GENERIC_ROLES, type Role, roleSet } from '../../protocol/roles.ts';
import { contentRectOf, rectOf, viewport } from '../dom/geometry.ts';
import { styleOf } from '../dom/style.ts';
import { tidy } from '../dom/text.ts';
import { childElementsOf, forEachChild, isElement, isRendered, isText, parentOf } from '../dom/tree.ts';
import { slotOf } from '../frames/slots.ts';
import { nameOf } from '../naming/names.ts';
import { isPdf } from '../reading/pdf.ts';
import { Describer } from '../refs/describe.ts';
import { elementOf } from '../refs/handles.ts';
import { type Box, boxOf, distanceOf, isVisibleAt, locate, type Place, rootPlace } from '../rendering/box.ts';
import { surfaceOf } from '../rendering/surface.ts';
import { type Affordance, affordanceOf, affordanceOfItem, holdsControls } from '../semantics/affordance.ts';
import { NAMED_BY_CONTENT, NAMED_ONLY, roleOf } from '../semantics/roles.ts';
import { sectionOf } from '../semantics/section.ts';
import { doc } from '../state/document-state.ts';
import { type Admission, Reach } from './budget.ts';
import { noteFingerprint } from './freshness.ts';
import { type Appearance, Flow } from './text-flow.ts';

/** An element on the way down, with what its children need to know. */
interface Step {
  box: Box;
  cursor: string;
  visible: boolean;
  /** Its words are in a name already. */
  muted: boolean;
  holdsItems: boolean;
  admission: Admission;
  appearance?: Appearance;
}

const UNRENDERED_TAGS = new Set(
  'head script style template noscript datalist defs symbol title desc metadata clipPath mask marker pattern filter'.split(
    ' ',
  ),
);
/** Roles whose elements draw their own insides. */
// biome-ignore format: a list of words
const LEAF_ROLES = roleSet(
  'textbox', 'searchbox', 'slider', 'spinbutton', 'progressbar', 'meter', 'canvas', 'video', 'iframe', 'pdf',
);
/** Lines that only give structure. They have no ref unless they can be clicked. */
// biome-ignore format: a list of words
const STRUCTURE_ROLES = roleSet(
  'row', 'listitem', 'cell', 'gridcell', 'columnheader', 'rowheader', 'alert', 'status', 'tooltip',
);
/** A closed list's later options count as far away, so that a tight budget leaves them for last. */
const OPTIONS_AT_HAND = 6;
const FAR = 100_000;

export function walk(options: WalkOptions): Walk {
  const walker = new Walker(options);
  const nodes = walker.run();
  // Far lines are read only in case the page fits. Where it does not, each receipt would have to read them again.
  if (options.remember && walker.reach.fellShort) return walk({ ...options, allowance: 0 });
  if (options.remember) noteFingerprint(walker.reach.id);
  return {
    id: walker.reach.id,
    nodes,
    title: document.title,
    url: location.href,
    progress: doc.changes.progress,
    unprobed: doc.probes.pending,
  };
}

class Walker {
  readonly reach: Reach;
  private readonly describer = new Describer();
  private readonly screen: Rect;

  constructor(private readonly options: WalkOptions) {
    this.screen = options.view ?? viewport();
    this.reach = new Reach(options, this.screen);
  }

  run(): PageNode[] {
    if (!document.documentElement) return [];
    if (isPdf(document.documentElement)) return [this.describer.describe(document.documentElement)];
    const root = rootPlace(this.screen);
    const roots =
      this.options.scope === undefined
        ? [document.body ?? document.documentElement]
        : sectionOf(surfaceOf(elementOf(this.options.scope)));
    const box = locate(parentOf(roots[0] as Node) ?? document.documentElement, root);
    const parent: Step = {
      box,
      cursor: box.style.cursor,
      visible: true,
      muted: false,
      holdsItems: false,
      admission: 'yes',
    };
    const flow = this.newFlow();
    for (const node of roots) {
      if (isText(node)) this.text(node, parent, flow);
      else if (isElement(node) && isRendered(box.element)) this.element(node, parent, 'yes', flow);
    }
    return this.finish(flow, box.inside);
  }

  private newFlow(): Flow {
    return new Flow((first, length) => this.reach.spend(first, length, false));
  }

  private finish(flow: Flow, place: Place): PageNode[] {
    for (const { node, first, last } of flow.folds) {
      const [from, to] = [first, last].map((end) => (isElement(end) ? rectOf(end) : contentRectOf(end))) as [
        Rect,
        Rect,
      ];
      node.distance = distanceOf(from, place) || 1;
      if (node.folded) node.folded.pixels = Math.max(heightOf(from), to.bottom - from.top);
    }
    return flow.finish();
  }

  private children(parent: Step, flow: Flow): void {
    const { element, style, display } = parent.box;
    if (display !== 'inline' && style.contentVisibility === 'hidden') return;
    const isClosed = element.localName === 'details' && !element.hasAttribute('open');
    doc.lookForShadowRoot(element);
    forEachChild(element, (child) => {
      if (isClosed && child.nodeName !== 'SUMMARY') return;
      if (isText(child) && !/\S/.test(child.data)) return flow.space(child.data);
      if (isText(child) ? parent.muted || !parent.visible : !isElement(child) || UNRENDERED_TAGS.has(child.localName))
        return;
      const admission = this.reach.admit(child, parent.box, parent.admission);
      if (admission === 'no') flow.skip(child);
      else if (isText(child)) this.text(child, parent, flow);
      else this.element(child as Element, parent, admission, flow);
    });
  }

  private text(text: Text, parent: Step, flow: Flow): void {
    const { rect, inside, style, scrolls } = parent.box;
    const appearanceAt = (bounds: Rect): Appearance => ({
      rect: bounds,
      distance: distanceOf(bounds, inside),
      state: stateAt(bounds, inside),
      floating: inside.floating,
      preformatted: style.whiteSpaceCollapse === 'preserve',
    });
    // Measuring the text itself is slow, and needed only where its parent's box says too little.
    if (!parent.appearance && !scrolls && areaOf(rect) > 4 && heightOf(rect) < 400 && encloses(inside.clip, rect)) {
      parent.appearance = appearanceAt(rect);
    }
    flow.text(text, parent.appearance ?? appearanceAt(contentRectOf(text)));
  }

  private element(element: Element, parent: Step, admission: Admission, flow: Flow): void {
    if (element.localName === 'br') return void flow.lineBreak();
    const style = styleOf(element);
    const { display, cursor } = style;
    if (display === 'none') return;
    const visible = style.visibility === 'visible';
    let role = visible ? roleOf(element) : undefined;
    if (role && NAMED_ONLY.has(role) && !nameOf(element, role)) role = undefined;
    const affordance = visible && !CONTROL_ROLES.has(role) ? this.affordance(element, cursor, parent) : undefined;
    const isPlain = !role && !affordance && element instanceof HTMLElement;
    const box = boxOf(element, style, display, parent.box.inside, isPlain ? parent.box : undefined);
    const step: Step = { box, cursor, visible, muted: parent.muted, holdsItems: affordance === 'items', admission };
    if (box.lender && box.inside === parent.box.inside) step.appearance = parent.appearance;
    if (element instanceof HTMLLabelElement && visible) this.label(element, step, flow);

    const usable = affordance === 'items' ? undefined : affordance;
    role ??= usable ?? (box.scrolls && visible ? 'scrollable' : undefined);
    const isSaid = parent.muted && !usable && !CONTROL_ROLES.has(role);
    if (role && !isSaid && surfaceOf(element) === element) return void flow.add(this.line(element, role, usable, step));
    if (element.localName === 'img' || element.localName === 'input') return;
    const isBlock = display !== 'inline' && display !== 'contents';
    const edge = (): void => (display.startsWith('inline-') ? flow.space(' ') : flow.blockEdge());
    if (isBlock) edge();
    this.children(step, flow);
    if (isBlock) edge();
  }

  private affordance(element: Element, cursor: string, parent: Step): Affordance | undefined {
    const own = affordanceOf(element, cursor === parent.cursor ? undefined : cursor, () => rectOf(element));
    if (own && parent.muted && isBodyOf(parent.box, element)) return undefined;
    return own ?? (parent.holdsItems ? affordanceOfItem(element, cursor === 'pointer') : undefined);
  }

  /** A label's words are in its field's name. It stands in for a field that is hidden behind it. */
  private label(label: HTMLLabelElement, step: Step, flow: Flow): void {
    const { control } = label;
    const surface = control && surfaceOf(control);
    if (!control || !surface || !isRendered(surface)) return;
    if (surface === label) {
      const node = this.describer.describe(control);
      flow.add(this.placed(node, boundsWithParts(label), step.box.place));
    }
    const isNamedOtherwise = control.hasAttribute('aria-label') || control.hasAttribute('aria-labelledby');
    step.muted ||= !isNamedOtherwise && areaOf(rectOf(surface)) > 4;
  }

  private line(
    element: Element,
    role: Role,
    affordance: Exclude<Affordance, 'items'> | undefined,
    step: Step,
  ): PageNode {
    const hasRef = affordance !== undefined || !STRUCTURE_ROLES.has(role);
    const node: PageNode = hasRef ? this.describer.describe(element, role) : structureLine(element, role);
    if (affordance && role !== affordance) addState(node, affordance);
    if (step.box.scrolls && role !== 'scrollable' && !LEAF_ROLES.has(role)) addState(node, 'scrollable');
    if (role === 'iframe') node.frame = slotOf(element, step.box.place.view);
    if (this.options.urls && (role === 'link' || role === 'img' || role === 'iframe')) node.url = addressOf(element);
    if (hasRef) this.reach.spend(element, (node.name?.length ?? 0) + (node.value?.length ?? 0), true);

    const isNamedByWords = NAMED_BY_CONTENT.has(role) || GENERIC_ROLES.has(role) || CELL_ROLES.has(role);
    const saysItsWords =
      node.value !== undefined || (isNamedByWords && node.name !== undefined && coversWords(node, element));
    if (element instanceof HTMLSelectElement) node.children = optionsOf(element, step.box);
    else if (
      !LEAF_ROLES.has(role) &&
      element.localName !== 'input' &&
      (!saysItsWords || holdsControls(element) || role === 'scrollable')
    ) {
      const flow = this.newFlow();
      this.children({ ...step, muted: saysItsWords || (step.muted && !hasRef) }, flow);
      const children = this.finish(flow, step.box.inside);
      if (children.length > 0) node.children = children;
    }
    return this.placed(node, areaOf(step.box.rect) > 0 ? step.box.rect : boundsWithParts(element), step.box.place);
  }

  private placed(node: PageNode, rect: Rect, place: Place): PageNode {
    const shown = node.children?.filter((child) => !hasState(child, 'hidden')) ?? [];
    const state = stateAt(rect, place);
    if (state && (state === 'inert' || shown.length === 0 || node.role === 'combobox' || node.role === 'listbox'))
      addState(node, state);
    const distance = distanceOf(rect, place);
    if (distance) node.distance = distance;
    if (place.floating) node.floating = true;
    if (this.options.boxes && node.handle !== undefined) node.box = rect;
    return node;
  }
}

/** The part that holds all of a control's words is that control, and so is a drawn one's only shape, if it is large. */
function isBodyOf(control: Box, part: Element): boolean {
  const words = tidy(control.element.textContent ?? '');
  if (words === '') return false;
  if (!(part instanceof SVGGeometryElement)) return tidy(part.textContent ?? '') === words;
  const shapes = childElementsOf(control.element).filter((child) => child instanceof SVGGeometryElement);
  return shapes.length === 1 && areaOf(rectOf(part)) > areaOf(control.rect) / 2;
}

function stateAt(rect: Rect, place: Place): 'hidden' | 'inert' | undefined {
  if (!isVisibleAt(rect, place)) return 'hidden';
  return place.inert ? 'inert' : undefined;
}

function structureLine(element: Element, role: Role): PageNode {
  const node: PageNode = { key: doc.keys.of(element), role };
  if (role === 'row' && element.getAttribute('aria-selected') === 'true') node.states = ['selected'];
  return node;
}

/** A name that its author gave may leave out words that a person sees, such as a count. */
function coversWords({ name = '', role }: PageNode, element: Element): boolean {
  if (role === 'scrollable') return false;
  if (!element.hasAttribute('aria-label') && !element.hasAttribute('aria-labelledby')) return true;
  const words = tidy(element.textContent ?? '').toLowerCase();
  return !/[\p{L}\p{N}]{2}|\d/u.test(words) || name.toLowerCase().includes(words);
}

/** An element with no area can still show its floated or positioned parts, or draw itself with a pseudo-element. */
function boundsWithParts(element: Element): Rect {
  const own = rectOf(element);
  const part = [own, contentRectOf(element), ...[...element.querySelectorAll('*')].slice(0, 20).map(rectOf)].find(
    (rect) => areaOf(rect) > 0,
  );
  if (part || element.localName !== 'label') return part ?? own;
  return { ...own, right: own.left + 8, bottom: own.top + 8 };
}

function addressOf(element: Element): string | undefined {
  const { href, src } = element as Partial<HTMLAnchorElement & HTMLImageElement>;
  const written = typeof href === 'string' ? href : src;
  const address = written && withoutLogin(written);
  if (address?.startsWith('data:')) return 'data:…';
  return address?.startsWith(`${location.origin}/`) ? address.slice(location.origin.length) : address;
}

/** A native list's options have no boxes and need no refs: `select` takes their labels. */
function optionsOf(select: HTMLSelectElement, { rect, place }: Box): PageNode[] {
  const state = stateAt(rect, place);
  const distance = distanceOf(rect, place);
  return [...select.options]
    .filter((option) => !option.hidden && tidy(option.label) !== '')
    .map(
      (option, index): PageNode => ({
        key: doc.keys.of(option),
        role: 'option',
        name: tidy(option.label),
        states: [...(option.disabled ? ['disabled' as const] : []), ...(state ? [state] : [])],
        distance: index < OPTIONS_AT_HAND ? distance : FAR,
      }),
    );
}
