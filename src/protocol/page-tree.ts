import { CONTROL_ROLES, type Role, type State } from './roles.ts';

export interface Point {
  x: number;
  y: number;
}

export interface Rect {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** One line of a snapshot, with the lines under it. */
export interface PageNode {
  /** Names the DOM node that the line came from, so that two trees can be compared. */
  key: number;
  role: Role;
  name?: string;
  /** A field's value, or the words of a `text` line or a row. */
  value?: string;
  states?: State[];
  /** Names the element as it was seen. The engine prints it as a ref. */
  handle?: number;
  /** The leading text of the row, list item or card that the element sits in. */
  record?: string;
  /** Pixels from the viewport: negative above it, absent within it. */
  distance?: number;
  /** Fixed to the viewport, as banners and pop-overs are. */
  floating?: true;
  /** Text that was changing by itself before the action began, as a clock does. */
  ticking?: true;
  /** On a `row`: its table has headers, so its cells are data whatever they hold. */
  tabular?: true;
  url?: string;
  /** In the viewport's coordinates. */
  box?: Rect;
  /** On an `iframe`: where its own tree is to be put. */
  frame?: FrameSlot;
  /** On a `fold`: what the walk passed over. */
  folded?: { rows: number; pixels: number };
  children?: PageNode[];
}

export interface FrameSlot {
  id: string;
  /** The key of the element that holds the frame. */
  owner: number;
  /** The part of the frame that is on screen, in its own coordinates; all of it when it is off screen. */
  view: Rect;
  /** Where the frame's origin lies in its parent, and how it is scaled there. */
  origin: Point;
  scale: number;
}

/** A result that may be incomplete: it met elements that only the browser can look into. */
export interface Probing {
  unprobed: boolean;
}

/** One frame's answer to a question that its child frames must be asked too. */
export interface FramePart extends Probing {
  frames: FrameSlot[];
}

/** How far from the viewport, in pixels, a line still counts as near it. */
export const NEAR_PIXELS = 300;

export function hasState(node: PageNode, state: State): boolean {
  return node.states?.includes(state) ?? false;
}

export function addState(node: PageNode, state: State): void {
  node.states = [...(node.states ?? []), state];
}

export function isControl(node: PageNode): boolean {
  return CONTROL_ROLES.has(node.role) || hasState(node, 'clickable') || hasState(node, 'draggable');
}

/** Visits every node in document order. */
export function eachNode(nodes: PageNode[], visit: (node: PageNode) => void): void {
  for (const node of nodes) {
    visit(node);
    if (node.children) eachNode(node.children, visit);
  }
}

export function nodesWhere(nodes: PageNode[], test: (node: PageNode) => boolean): PageNode[] {
  const found: PageNode[] = [];
  eachNode(nodes, (node) => {
    if (test(node)) found.push(node);
  });
  return found;
}
