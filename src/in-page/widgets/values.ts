import { type Role, roleSet } from '../../protocol/roles.ts';
import { styleOf } from '../dom/style.ts';
import { tidy } from '../dom/text.ts';
import { labelsOf } from '../dom/tree.ts';
import { screenOf } from '../rendering/surface.ts';
import { doc } from '../state/document-state.ts';
import { SEARCH_BOXES } from './anatomy.ts';
import { valueAround, valueIn } from './committed.ts';
import { widgetKindOf } from './kinds.ts';

/** The attribute of a field in which a person has typed. */
export const PRIVATE_MARK = 'data-tabyard-private';
const MASK = '••••';
const PASSWORD_WORDS =
  /pass(?!port|enger)|pwd?\b|secret|kennwort|wachtwoord|lösenord|salasana|hasło|heslo|contraseña|senha|parola|şifre|пароль|密码|密碼|パスワード|비밀번호/i;
const RANGE_ROLES = roleSet('slider', 'spinbutton', 'progressbar', 'meter');

/** Whether a field's value must not be shown. One that has been a password stays secret. */
export function isSecret(element: Element): boolean {
  if (element.hasAttribute(PRIVATE_MARK)) return true;
  if (!(element instanceof HTMLInputElement)) return doc.secrets.has(element);
  if (looksSecret(element)) doc.secrets.add(element);
  return doc.secrets.has(element);
}

function looksSecret(field: HTMLInputElement): boolean {
  const { type, autocomplete, name, id, placeholder, ariaLabel } = field;
  if (type === 'password' || /current-password|cc-number|cc-csc/.test(autocomplete)) return true;
  // Sites put this on any field, to keep the browser's suggestions away from it.
  if (
    autocomplete.includes('new-password') &&
    PASSWORD_WORDS.test([name, id, placeholder, ariaLabel, labelsOf(field)[0]?.textContent].join(' '))
  )
    return true;
  return /disc|circle|square/.test(styleOf(field).getPropertyValue('-webkit-text-security'));
}

/** What a field holds, a password too. */
export function rawValueOf(element: Element): string {
  const readValue = widgetKindOf(element)?.readValue;
  if (readValue) return readValue(element);
  return element instanceof HTMLElement
    ? element.innerText.replaceAll('\u00a0', ' ').replaceAll('\ufeff', '').replace(/\n+$/, '')
    : '';
}

/** The value to show on an element's line. */
export function shownValueOf(element: Element, role: Role | undefined): string {
  if (doc.secrets.has(element)) return rawValueOf(element) && MASK;
  if (element instanceof HTMLInputElement) {
    if (element.type === 'file') return [...(element.files ?? [])].map(({ name }) => name).join(', ');
    if (/^(button|submit|reset|image|checkbox|radio)$/.test(element.type)) return '';
    if (isSecret(element)) return element.value && MASK;
    return element.value || (element.matches(SEARCH_BOXES) ? valueAround(element) : '');
  }
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) {
    return element.hasAttribute('value') ? `${Math.round((element.value / element.max) * 100)}%` : '';
  }
  if (RANGE_ROLES.has(role)) {
    return element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow') ?? '';
  }
  // A terminal's screen has lines of its own.
  if (screenOf(element)) return '';
  if (role === 'textbox' || role === 'searchbox' || element instanceof HTMLSelectElement) return rawValueOf(element);
  if (role !== 'combobox') return '';
  return element.querySelector('input, [role=listbox]') ? valueIn(element) : tidy(rawValueOf(element));
}
