import { selectAll } from '../dom/tree.ts';
import { wordsIn } from '../naming/names.ts';
import type { Box } from '../rendering/box.ts';
import { type Level, showsBox } from '../rendering/visibility.ts';
import { shownTextOf } from '../text/shown-text.ts';
import { checkedOf } from '../widgets/toggle.ts';

export const TICK_BOXES = 'input:is([type=checkbox], [type=radio]), [role=checkbox], [role=switch], [role=radio]';

/** A cell's value. One that shows no words gives the state of its checkbox, or else the name of its icon. */
export function cellTextOf(cell: Box, level: Level): string {
  const { element, layout } = cell;
  const words = shownTextOf(cell, level);
  if (words || !element.firstElementChild) return words;
  const parts = selectAll(element, '*');
  const tickBox = parts.find((part) => part.matches(TICK_BOXES));
  if (tickBox) return showsBox(cell, level) ? String(checkedOf(tickBox)) : '';
  const isIcon = (part: Element): boolean => !part.textContent?.trim() && showsBox(layout.boxOf(part), level);
  return parts.some(isIcon) ? wordsIn(element, layout) : '';
}
