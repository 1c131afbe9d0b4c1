import { FIELD_ROLES, type Role, type State } from '../../protocol/roles.ts';
import { ariaOf } from '../dom/aria.ts';
import { closest } from '../dom/tree.ts';
import { checkedOf, isToggle } from '../widgets/toggle.ts';
import { isReaderSwitch } from './reader-switch.ts';

/** The input types that a line tells, since their value has a form that must be known to fill them. */
const TOLD_TYPES = ['password', 'file', 'date', 'time', 'datetime-local', 'month', 'week', 'color'] as const;

export function isDisabled(element: Element): boolean {
  return closest(element, 'button:disabled') !== undefined || isMarkedDisabled(element);
}

function isMarkedDisabled(element: Element): boolean {
  return (
    element.matches(':disabled') || ariaOf(element.closest('[aria-disabled]') ?? element, 'aria-disabled') === 'true'
  );
}

export function isReadOnly(element: Element): boolean {
  return element.matches('input[readonly], textarea[readonly], [aria-readonly=true]');
}

export function isSelected(element: Element): boolean {
  return element instanceof HTMLOptionElement ? element.selected : ariaOf(element, 'aria-selected') === 'true';
}

function isExpanded(element: Element): boolean {
  if (element.localName === 'summary') return element.parentElement?.hasAttribute('open') ?? false;
  return ariaOf(element, 'aria-expanded') === 'true';
}

export function headingLevelOf(element: Element): number {
  return (
    Number.parseInt(element.getAttribute('aria-level') ?? '', 10) || Number(/^h(\d)$/.exec(element.localName)?.[1] ?? 2)
  );
}

/** The states that the element itself declares. */
export function statesOf(element: Element, role: Role): State[] {
  if (role === 'heading') return [`level=${headingLevelOf(element)}`];
  if (role === 'pdf') return ['read gives its text and file'];
  if (role === 'canvas') return ['needs screenshot'];
  const states: State[] = [];
  const type = element instanceof HTMLInputElement && TOLD_TYPES.find((told) => told === element.type);
  if (type) states.push(`type=${type}`);
  if (isToggle(element, role)) {
    const checked = checkedOf(element);
    const word = element.hasAttribute('aria-pressed') ? 'pressed' : 'checked';
    if (checked) states.push(checked === 'mixed' ? `${word}=mixed` : word);
  }
  if (isReaderSwitch(element, role)) states.push('for screen readers');
  if (isSelected(element)) states.push('selected');
  if (isExpanded(element)) states.push('expanded');
  if (!/^(false)?$/.test(ariaOf(element, 'aria-current') ?? '')) states.push('current');
  const sort = element.getAttribute('aria-sort');
  if (sort === 'ascending' || sort === 'descending') states.push(`sorted=${sort}`);
  if (isMarkedDisabled(element)) states.push('disabled');
  if (FIELD_ROLES.has(role)) {
    if (isReadOnly(element)) states.push('readonly');
    if (element.matches('[required], [aria-required=true]')) states.push('required');
    if (element.matches('[aria-invalid=true], :user-invalid')) states.push('invalid');
    if (element.matches('select[multiple], [aria-multiselectable=true]')) states.push('multiple');
  }
  return states;
}
