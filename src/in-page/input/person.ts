// What a person who works through the live picture needs of the page.
import type { PersonApi } from '../../protocol/person-api.ts';
import { styleOf } from '../dom/style.ts';
import { activeElement } from '../dom/tree.ts';
import { elementOf } from '../refs/handles.ts';
import { PRIVATE_MARK } from '../widgets/values.ts';

const MOST_OPTIONS = 2000;

function focusedSelect(): HTMLSelectElement | undefined {
  const active = activeElement();
  return active instanceof HTMLSelectElement ? active : undefined;
}

export const personApi: PersonApi = {
  markPrivate: (handle) => elementOf(handle).setAttribute(PRIVATE_MARK, ''),
  openList() {
    const select = focusedSelect();
    // A list that the page has styled is drawn in the page, and so is in the picture.
    if (!select || !CSS.supports('selector(:open)') || !select.matches(':open')) return undefined;
    if (styleOf(select).appearance === 'base-select') return undefined;
    return [...select.options]
      .slice(0, MOST_OPTIONS)
      .filter((option) => styleOf(option).display !== 'none')
      .map((option) => ({
        index: option.index,
        label: option.label.slice(0, 200),
        isChosen: option.selected,
        isDisabled: option.matches(':disabled'),
      }));
  },
  pickInList({ index, label }) {
    const select = focusedSelect();
    if (!select || select.options[index]?.label.slice(0, 200) !== label) return false;
    if (select.selectedIndex === index) return true;
    select.selectedIndex = index;
    select.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
    select.dispatchEvent(new Event('change', { bubbles: true }));
    return true;
  },
};
