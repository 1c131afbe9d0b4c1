// Checkboxes, radio buttons, switches and buttons that stay pressed.

import { type Role, roleSet } from '../../protocol/roles.ts';
import { ariaOf } from '../dom/aria.ts';

const TOGGLE_ROLES = roleSet('checkbox', 'radio', 'switch', 'menuitemcheckbox', 'menuitemradio');

export function isToggle(element: Element, role?: Role): boolean {
  return TOGGLE_ROLES.has(role) || element.hasAttribute('aria-checked') || element.hasAttribute('aria-pressed');
}

export function checkedOf(element: Element): boolean | 'mixed' {
  if (element instanceof HTMLInputElement && /checkbox|radio/.test(element.type))
    return element.indeterminate ? 'mixed' : element.checked;
  const state = ariaOf(element, 'aria-checked') ?? ariaOf(element, 'aria-pressed');
  return state === 'mixed' ? state : state === 'true';
}
