// The kinds of widget that take a value. A new kind is a name in `FieldKind` and an entry in `WIDGET_KINDS`.

import type { FieldKind } from '../../protocol/page-api.ts';
import { type Role, roleSet } from '../../protocol/roles.ts';
import { tidy } from '../dom/text.ts';
import { screenOf, surfaceOf } from '../rendering/surface.ts';
import { codeEditorAround, drawnTextOf, editorInputOf, isCodeEditor } from './code-editor.ts';
import { isToggle } from './toggle.ts';

export interface WidgetKind {
  /** What the engine calls it, and chooses its gestures by. */
  name: FieldKind;
  /** Whether the element is the root of such a widget. `role` is the element's, where the caller knows it. */
  matches(element: Element, role?: Role): boolean;
  /** What it holds, a password too. Without this, that is the text that it shows. */
  readValue?(root: Element): string;
  composite?: Composite;
}

/** A widget that draws itself with many elements, and is one field to us. No reader of the page looks inside it. */
export interface Composite {
  /** The role of its one line. */
  role: Role;
  /** The root of the widget that this element is a part of. */
  rootAround(part: Element): Element | undefined;
  /** The part that takes its keys and carries its label. */
  inputOf(root: Element): HTMLElement;
}

const DROPDOWN_ROLES = roleSet('combobox', 'listbox', 'radiogroup', 'menu');

const inputOfType =
  (...types: string[]) =>
  (element: Element): boolean =>
    element instanceof HTMLInputElement && types.includes(element.type);
const isRange = inputOfType('range');
const nativeValueOf = (element: Element): string => (element as HTMLInputElement | HTMLTextAreaElement).value;

/** The first that matches counts. */
const WIDGET_KINDS: WidgetKind[] = [
  { name: 'none', matches: inputOfType('button', 'submit', 'reset', 'image', 'hidden'), readValue: nativeValueOf },
  { name: 'toggle', matches: inputOfType('checkbox', 'radio'), readValue: nativeValueOf },
  { name: 'file', matches: inputOfType('file'), readValue: nativeValueOf },
  // The browser's own slider follows a value that is set. One that a twin draws follows only its keys.
  {
    name: 'slider',
    matches: (element) => isRange(element) && surfaceOf(element) !== element,
    readValue: nativeValueOf,
  },
  {
    name: 'terminal',
    matches: (element) => screenOf(element) !== undefined,
    readValue: (input) => (screenOf(input) as HTMLElement).innerText,
  },
  {
    name: 'picker',
    matches: inputOfType('date', 'time', 'datetime-local', 'month', 'week', 'range', 'color'),
    readValue: nativeValueOf,
  },
  {
    name: 'text',
    matches: (element) => element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement,
    readValue: nativeValueOf,
  },
  {
    name: 'select',
    matches: (element) => element instanceof HTMLSelectElement,
    readValue: (select) =>
      [...(select as HTMLSelectElement).selectedOptions].map(({ label }) => tidy(label)).join(', '),
  },
  {
    name: 'code',
    matches: isCodeEditor,
    readValue: drawnTextOf,
    composite: { role: 'textbox', rootAround: codeEditorAround, inputOf: editorInputOf },
  },
  { name: 'rich', matches: (element) => element instanceof HTMLElement && element.isContentEditable },
  { name: 'toggle', matches: isToggle },
  {
    name: 'slider',
    matches: (element, role) => role === 'slider' || (role === 'spinbutton' && !element.querySelector('input')),
  },
  { name: 'dropdown', matches: (element, role) => DROPDOWN_ROLES.has(role) || element.hasAttribute('aria-haspopup') },
];
const COMPOSITE_KINDS = WIDGET_KINDS.filter(({ composite }) => composite);

export function widgetKindOf(element: Element, role?: Role): WidgetKind | undefined {
  return WIDGET_KINDS.find((kind) => kind.matches(element, role));
}

/** The composite widget whose root the element is. Every element of a walk is asked, so only a `div` is tested. */
export function compositeOf(element: Element): Composite | undefined {
  return element.localName === 'div' ? COMPOSITE_KINDS.find((kind) => kind.matches(element))?.composite : undefined;
}

/** The root of the composite widget that the element is a part of. */
export function compositeRootAround(element: Element): Element | undefined {
  return COMPOSITE_KINDS.map(({ composite }) => composite?.rootAround(element)).find(Boolean);
}

/** The element that takes a widget's keys. */
export function inputOf(widget: Element): Element {
  return widgetKindOf(widget)?.composite?.inputOf(widget) ?? widget;
}
