// Checkboxes, radio buttons, switches and buttons that stay pressed.
import { type Role, roleSet } from '../../protocol/roles.ts';

const TOGGLE_ROLES = roleSet('checkbox', 'radio', 'switch', 'menuitemcheckbox', 'menuitemradio');

export function isToggle(element: Element, role?: Role): boolean {
  return TOGGLE_ROLES.has(role) || element.hasAttribute('aria-checked') || element.hasAttribute('aria-pressed');
}

export function checkedOf(element: Element): boolean | 'mixed' {
  if (element instanceof HTMLInputElement && /checkbox|radio/.test(element.type))
    return element.indeterminate ? 'mixed' : element.checked;
  const state = element.getAttribute('aria-checked') ?? element.getAttribute('aria-pressed');
  return state === 'mixed' ? state : state === 'true';
}
