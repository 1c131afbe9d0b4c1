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
  /** An ARIA role, or one of ours: `text`, `clickable`, `draggable`, `scrollable`, `canvas`, `iframe`, `pdf`, `fold`. */
  role: string;
  name?: string;
  /** A field's value, or the words of a `text` line or a row. */
  value?: string;
  /** Printed in brackets: `checked`, `level=2`, `guessed`, `hidden`. */
  states?: string[];
  /** Names the element as it was seen. The engine prints it as a ref. */
  handle?: number;
  /** The leading text of the row, list item or card that the element sits in. */
  record?: string;
  /** Pixels from the viewport: negative above it, absent within it. */
  distance?: number;
  /** Fixed to the viewport, as banners and pop-overs are. */
  floating?: true;
  /** Text that was changing by itself before the action began, as a clock does. */
  restless?: true;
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

const words = (list: string): ReadonlySet<string> => new Set(list.split(' '));

/** What a person operates. Each has a line and a ref of its own. */
export const CONTROL_ROLES = words(
  'button link textbox searchbox combobox listbox option checkbox radio switch slider spinbutton tab treeitem ' +
    'menuitem menuitemcheckbox menuitemradio clickable draggable',
);
export const LANDMARK_ROLES = words('main navigation banner contentinfo complementary search form region');
/** The landmarks that a site repeats around each page's own content. */
export const SURROUNDING_ROLES = words('navigation banner contentinfo complementary');
export const DIALOG_ROLES = words('dialog alertdialog');
export const CELL_ROLES = words('cell gridcell columnheader rowheader');
/** Lines that stand for one record, with its controls under them. */
export const RECORD_ROLES = words('row listitem');

/** How far from the viewport, in pixels, a line still counts as near it. */
export const NEAR_PIXELS = 300;

export function hasState(node: PageNode, state: string): boolean {
  return node.states?.includes(state) ?? false;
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
