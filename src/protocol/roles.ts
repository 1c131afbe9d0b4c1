// The roles and states that a line of a snapshot can have, and the groups of roles that several readers share.

/** The ARIA roles that a page may declare. Any other counts as no role. */
// biome-ignore format: a list of words
export const ARIA_ROLES = [
  'alert', 'alertdialog', 'application', 'article', 'banner', 'button', 'cell', 'checkbox', 'columnheader', 'combobox',
  'complementary', 'contentinfo', 'dialog', 'feed', 'figure', 'form', 'grid', 'gridcell', 'group', 'heading', 'img',
  'link', 'list', 'listbox', 'listitem', 'log', 'main', 'menu', 'menubar', 'menuitem', 'menuitemcheckbox',
  'menuitemradio', 'meter', 'navigation', 'option', 'progressbar', 'radio', 'radiogroup', 'region', 'row', 'rowheader',
  'search', 'searchbox', 'slider', 'spinbutton', 'status', 'switch', 'tab', 'table', 'tablist', 'tabpanel', 'textbox',
  'toolbar', 'tooltip', 'tree', 'treegrid', 'treeitem',
] as const;

/** Our roles for elements that have none, which say what one can do with them. */
const GENERIC = ['generic', 'clickable', 'draggable', 'scrollable'] as const;

export type AriaRole = (typeof ARIA_ROLES)[number];
export type GenericRole = (typeof GENERIC)[number];
/** A `text` line is a run of text, and a `fold` stands for what a walk passed over. Neither is an element. */
export type Role = AriaRole | GenericRole | 'canvas' | 'video' | 'iframe' | 'pdf' | 'text' | 'fold';

/** What is true of an element. Every word is ours: none comes from the page. */
export type OwnState =
  | 'checked'
  | 'checked=mixed'
  | 'pressed'
  | 'pressed=mixed'
  | 'selected'
  | 'expanded'
  | 'current'
  | 'disabled'
  | 'readonly'
  | 'required'
  | 'invalid'
  | 'multiple'
  | 'focused'
  | 'clickable'
  | 'draggable'
  | 'scrollable'
  | 'hidden'
  | 'inert'
  | `level=${number}`
  | `sorted=${'ascending' | 'descending'}`
  | `type=${'password' | 'file' | 'date' | 'time' | 'datetime-local' | 'month' | 'week' | 'color'}`;

/** What a snapshot or a receipt says about a line. */
type Note =
  | 'guessed'
  | 'unreadable'
  | 'unchanged'
  | 'folded'
  | 'needs screenshot'
  | 'for screen readers'
  | 'read gives its text and file'
  | 'extract gives its table'
  | `drawn ${'rows' | 'columns'}=${number}/${number}`
  | `options=${number}`
  | 'gone'
  | 'empty'
  | `moved to place ${number}`
  | `not ${string}`;

/** What is printed in brackets on a line. */
export type State = OwnState | Note;

/** A group of roles. An element without a role is in none. */
export type RoleSet = ReadonlySet<Role | undefined>;

export const roleSet = (...roles: Role[]): RoleSet => new Set(roles);

export const GENERIC_ROLES = roleSet(...GENERIC);
/** What a person operates. Each has a line and a ref of its own. */
// biome-ignore format: a list of words
export const CONTROL_ROLES = roleSet(
  'button', 'link', 'textbox', 'searchbox', 'combobox', 'listbox', 'option', 'checkbox', 'radio', 'switch', 'slider',
  'spinbutton', 'tab', 'treeitem', 'menuitem', 'menuitemcheckbox', 'menuitemradio', 'clickable', 'draggable',
);
/** The controls that hold a value. */
// biome-ignore format: a list of words
export const FIELD_ROLES = roleSet(
  'textbox', 'searchbox', 'combobox', 'listbox', 'checkbox', 'radio', 'switch', 'slider', 'spinbutton',
);
// biome-ignore format: a list of words
export const LANDMARK_ROLES = roleSet(
  'main', 'navigation', 'banner', 'contentinfo', 'complementary', 'search', 'form', 'region',
);
/** The landmarks that a site repeats around each page's own content. */
export const SURROUNDING_ROLES = roleSet('navigation', 'banner', 'contentinfo', 'complementary');
export const DIALOG_ROLES = roleSet('dialog', 'alertdialog');
/** What is shown first, wherever it is on the page. */
export const URGENT_ROLES = roleSet('dialog', 'alertdialog', 'alert');
export const CELL_ROLES = roleSet('cell', 'gridcell', 'columnheader', 'rowheader');
/** Lines that stand for one record, with its controls under them. */
export const RECORD_ROLES = roleSet('row', 'listitem');

const DECLARABLE: ReadonlySet<string> = new Set(ARIA_ROLES);

export const isAriaRole = (word: string): word is AriaRole => DECLARABLE.has(word);
export const isGenericRole = (word: string): word is GenericRole => GENERIC.some((role) => role === word);
