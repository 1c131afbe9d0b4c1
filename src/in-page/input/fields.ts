import { areaOf } from '../../geometry/rects.ts';
import type { Field, FieldKind } from '../../protocol/page-api.ts';
import { roleSet } from '../../protocol/roles.ts';
import { rectOf } from '../dom/geometry.ts';
import { activeElement, closest, contains, isRendered, selectAll } from '../dom/tree.ts';
import { Describer } from '../refs/describe.ts';
import { elementOf } from '../refs/handles.ts';
import { surfaceOf } from '../rendering/surface.ts';
import { roleOf } from '../semantics/roles.ts';
import { checkedOf, isDisabled, isReadOnly, isToggle } from '../semantics/states.ts';
import { codeEditorAround, inputOf, isCodeEditor } from '../widgets/code-editor.ts';
import { isSecret, rawValueOf } from '../widgets/values.ts';
import { guardText } from './guard.ts';
import { blockerOf } from './hit-test.ts';

const FIELDS =
  'input:not([type=hidden]), textarea, select, [contenteditable]:not([contenteditable=false]), [aria-checked]';
const PICKER_TYPES = /^(date|time|datetime-local|month|week|range|color)$/;
const DROPDOWN_ROLES = roleSet('combobox', 'listbox', 'radiogroup', 'menu');
/** Roles that pages put on the box around a field. */
const WRAPPER_ROLES = roleSet('textbox', 'searchbox', 'spinbutton', 'slider', 'group');

function kindOf(element: Element): FieldKind {
  if (element instanceof HTMLInputElement) {
    if (/^(button|submit|reset|image|hidden)$/.test(element.type)) return 'none';
    if (/^(checkbox|radio)$/.test(element.type)) return 'toggle';
    if (element.type === 'file') return 'file';
    return PICKER_TYPES.test(element.type) ? 'picker' : 'text';
  }
  if (element instanceof HTMLTextAreaElement) return 'text';
  if (element instanceof HTMLSelectElement) return 'select';
  if (isCodeEditor(element)) return 'code';
  if (element instanceof HTMLElement && element.isContentEditable) return 'rich';
  const role = roleOf(element);
  if (isToggle(element, role)) return 'toggle';
  return DROPDOWN_ROLES.has(role) || element.hasAttribute('aria-haspopup') ? 'dropdown' : 'none';
}

/** The field that an element stands for: a label's control, an editor's frame, the one input in a wrapper. */
function fieldFor(element: Element): Element {
  const editor = codeEditorAround(element);
  if (editor || kindOf(element) !== 'none') return editor ?? element;
  const role = roleOf(element);
  const control = role ? undefined : (closest(element, 'label') as HTMLLabelElement | undefined)?.control;
  if (control) return control;
  if (role && !WRAPPER_ROLES.has(role)) return element;
  const inner = selectAll(element, FIELDS).filter((field) => isRendered(surfaceOf(field)));
  const editors = new Set(inner.map((field) => codeEditorAround(field) ?? field));
  return editors.size === 1 && element !== document.body ? ([...editors][0] as Element) : element;
}

export function field(handle: number): Field {
  const target = elementOf(handle);
  const element = fieldFor(target);
  const kind = kindOf(element);
  const input = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element : undefined;
  const checked = kind === 'toggle' ? checkedOf(element) : undefined;
  return {
    kind,
    node: new Describer().describe(element),
    obstacle: obstacleOf(element),
    readOnly: isReadOnly(kind === 'code' ? inputOf(element) : element),
    type: element instanceof HTMLInputElement ? element.type : undefined,
    secret: isSecret(element),
    multiple: element.hasAttribute('multiple'),
    hasSuggestions: element.hasAttribute('list'),
    maxLength: input && input.maxLength >= 0 ? input.maxLength : undefined,
    checked,
    value: kind === 'none' ? '' : rawValueOf(element),
    suggestedFrom: input && suggestionStartIn(input),
  };
}

/** A field that completes what is typed keeps its own part selected, so that the next key replaces it. */
function suggestionStartIn({ selectionStart, selectionEnd, value }: HTMLInputElement | HTMLTextAreaElement) {
  return selectionStart && selectionStart < value.length && selectionEnd === value.length ? selectionStart : undefined;
}

function obstacleOf(element: Element): Field['obstacle'] {
  const surface = surfaceOf(element);
  if (isDisabled(element)) return { obstacle: 'disabled' };
  if (!isRendered(surface) || (surface === element && areaOf(rectOf(surface)) === 0 && kindOf(element) !== 'rich'))
    return { obstacle: 'not_visible' };
  return blockerOf(surface);
}

export function focus(handle: number, caret: 'all' | 'end' | 'keep'): boolean {
  const element = elementOf(handle);
  const hasFocus = (): boolean => {
    const active = activeElement() ?? document.body;
    return contains(element, active) || ((active as HTMLElement).isContentEditable && contains(active, element));
  };
  const hadFocus = hasFocus();
  const host =
    element instanceof HTMLElement && element.isContentEditable ? closest(element, '[contenteditable]') : undefined;
  ((isCodeEditor(element) ? inputOf(element) : (host ?? element)) as HTMLElement).focus();
  if (!hasFocus()) return false;
  if (caret === 'all' || (caret === 'end' && !hadFocus)) placeCaret(element, caret);
  guardText(element);
  return true;
}

function placeCaret(element: Element, caret: 'all' | 'end'): void {
  const isInput = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  if (isInput) element.select();
  else if (kindOf(element) === 'rich') getSelection()?.selectAllChildren(element);
  // Email and number fields refuse `setSelectionRange`, but follow the document's selection.
  if (caret === 'end' && (isInput || kindOf(element) === 'rich'))
    getSelection()?.modify('move', 'forward', 'documentboundary');
}

/** As after a person's choice in the browser's own picker, which no input event can reach. */
export function announceChange(element: Element): void {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

export function setPicker(handle: number, value: string): boolean {
  const input = elementOf(handle) as HTMLInputElement;
  const trial = input.cloneNode() as HTMLInputElement;
  trial.value = value;
  const holdsIt =
    input.type === 'range'
      ? value !== '' && Number(trial.value) === Number(value)
      : trial.value.toLowerCase() === value.toLowerCase().replace(' ', 't');
  if (!holdsIt) return false;
  input.focus();
  input.value = value;
  announceChange(input);
  return true;
}
