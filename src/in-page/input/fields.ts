// Fields as the engine sets them: which one a target stands for, what it holds, and its focus.
import { areaOf, heightOf } from '../../geometry/rects.ts';
import type { Field, FieldKind } from '../../protocol/page-api.ts';
import { roleSet } from '../../protocol/roles.ts';
import { rectOf } from '../dom/geometry.ts';
import { activeElement, closest, contains, selectAll } from '../dom/tree.ts';
import { Describer } from '../refs/describe.ts';
import { elementOf } from '../refs/handles.ts';
import { surfaceOf } from '../rendering/surface.ts';
import { isRendered, isVisible } from '../rendering/visibility.ts';
import { listens } from '../semantics/affordance.ts';
import { roleOf } from '../semantics/roles.ts';
import { isDisabled, isReadOnly } from '../semantics/states.ts';
import { backingListOf, drawsBox, rootOf, TEXT_INPUTS } from '../widgets/anatomy.ts';
import { compositeRootAround, inputOf, widgetKindOf } from '../widgets/kinds.ts';
import { boxesAround } from '../widgets/parts.ts';
import { checkedOf } from '../widgets/toggle.ts';
import { isSecret, rawValueOf } from '../widgets/values.ts';
import { guardText } from './guard.ts';
import { blockerOf } from './hit-test.ts';

const FIELDS =
  'input:not([type=hidden]), textarea, select, [contenteditable]:not([contenteditable=false]), [aria-checked], [role=slider]';
/** Roles that pages put on the box around a field. */
const WRAPPER_ROLES = roleSet('textbox', 'searchbox', 'spinbutton', 'slider', 'group');

const kindOf = (element: Element): FieldKind => widgetKindOf(element, roleOf(element))?.name ?? 'none';

/** The field that an element stands for: a label's control, an editor's frame, the one input in a wrapper. */
function fieldFor(element: Element): Element {
  const root = compositeRootAround(element);
  // A slider's role may be on the box around the input that takes its keys.
  const range = element.role === 'slider' && !element.hasAttribute('tabindex') && element.querySelector('[type=range]');
  if (root || kindOf(element) !== 'none') return root ?? (range || element);
  const role = roleOf(element);
  const control = role ? undefined : (closest(element, 'label') as HTMLLabelElement | undefined)?.control;
  if (control) return control;
  if (role && !WRAPPER_ROLES.has(role)) return element;
  // The search box in a closed popup is not what its dropdown stands for.
  const shows = (field: Element): boolean => (field.matches(TEXT_INPUTS) ? isVisible : isRendered)(surfaceOf(field));
  const inner = selectAll(element, FIELDS).filter(shows);
  const widgets = new Set(inner.map((field) => compositeRootAround(field) ?? field));
  return widgets.size === 1 && element !== document.body ? ([...widgets][0] as Element) : element;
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
    readOnly: isReadOnly(inputOf(element)),
    type: element instanceof HTMLInputElement ? element.type : undefined,
    secret: isSecret(element),
    multiple: element.hasAttribute('multiple'),
    hasSuggestions: element.hasAttribute('list'),
    maxLength: input && input.maxLength >= 0 ? input.maxLength : undefined,
    isCode: (kind === 'text' || kind === 'none') && boxesAround(element).length > 0,
    isNumeric: kind === 'text' && element.role === 'spinbutton',
    mayOffer: kind === 'rich' ? heightOf(rectOf(element)) < 50 : element.localName === 'input' && mayOffer(element),
    isBacked: kind === 'text' && !drawsBox(element) && backingListOf(rootOf(element)) !== undefined,
    checked,
    value: kind === 'none' ? '' : rawValueOf(element),
    suggestedFrom: input && suggestionStartIn(input),
  };
}

/** Whether a text field shows a sign of being a widget's search box. */
function mayOffer(input: Element): boolean {
  const signs =
    '[autocomplete=off], [aria-autocomplete], [aria-haspopup], [aria-controls], [aria-owns], [role=combobox] *';
  return input.matches(signs) || listens(input) || !drawsBox(input);
}

/** Where an inline completion begins. A field keeps that part selected, so that the next key replaces it. */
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
  const input = inputOf(element);
  ((input === element ? (host ?? element) : input) as HTMLElement).focus();
  if (!hasFocus()) return false;
  if (caret === 'all' || (caret === 'end' && !hadFocus)) placeCaret(element, caret);
  guardText(element);
  return true;
}

function placeCaret(element: Element, caret: 'all' | 'end'): void {
  const isInput = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  // A mask that shows its empty slots goes on at the first of them.
  const slot = caret === 'end' && isInput && /^[\d\W_]*$/.test(element.value) ? element.value.indexOf('_') : -1;
  if (isInput && slot >= 0 && element.selectionStart !== null) return void element.setSelectionRange(slot, slot);
  if (isInput) element.select();
  else if (kindOf(element) === 'rich') getSelection()?.selectAllChildren(element);
  // Email and number fields refuse `setSelectionRange`, but follow the document's selection.
  if (caret === 'end' && (isInput || kindOf(element) === 'rich'))
    getSelection()?.modify('move', 'forward', 'documentboundary');
}

/** Sends the events that follow a choice in the browser's own picker, which no input event can reach. */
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
