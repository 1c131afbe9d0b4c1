// Calendars, known by what every one of them draws: the numbers from 1 to at least 28, under a month and a year.
import { centreOf } from '../../geometry/rects.ts';
import type { PageNode } from '../../protocol/page-tree.ts';
import type { Calendar } from '../../protocol/widget-api.ts';
import { monthsIn } from '../../text/dates.ts';
import { rectOf } from '../dom/geometry.ts';
import { styleOf } from '../dom/style.ts';
import { classOf, contains, parentOf, selfAndAncestors } from '../dom/tree.ts';
import { guessStates } from '../naming/guesses.ts';
import { Describer } from '../refs/describe.ts';
import { elementOf } from '../refs/handles.ts';
import { isRendered, isVisible } from '../rendering/visibility.ts';
import { isDisabled } from '../semantics/states.ts';
import { isIconSized, partsIn } from './anatomy.ts';
import { type Piece, piecesIn } from './committed.ts';
import { pageLocales } from './parts.ts';
import { contentsOf, partNode } from './widget.ts';

const SHORTEST_MONTH = 28;
/** Further away than this, the overview of years is quicker than that of months, year by year. */
const MOST_YEAR_STEPS = 10;
const BACK = /prev|back|earlier|left|[‹«<←]/i;
const FORTH = /next|forward|later|right|[›»>→]/i;
const NO_STEPPER = /close|clear|cancel|today|switch|view|mode|open|toggle/i;
const CHOSEN = '[aria-selected=true], [aria-pressed=true], [aria-checked=true]';

export function calendar(handle: number, month: number, day: number): Calendar | undefined {
  const control = elementOf(handle);
  // A grid of days has its month and its buttons above it.
  const own = control.matches('input') ? [] : selfAndAncestors(control).slice(0, isOfGrid(control) ? 9 : 1);
  for (const scope of [...contentsOf(control), ...own]) {
    const pieces = piecesIn(scope);
    const runs = runsIn(pieces);
    const months = runs.map((run, index) => monthOf(run, index, scope));
    const [first] = runs[0] ?? [];
    if (!first || !months.every((shown) => shown !== undefined)) continue;
    const describer = new Describer();
    const holder = runs[months.indexOf(month)]?.[day - 1];
    const cell = holder ? cellOf(holder) : [];
    const steppers = steppersIn(scope, first);
    if (steppers.length === 0 && !holder && own.includes(scope) && scope !== own.at(-1)) continue;
    return {
      months,
      box: partNode(scope, describer),
      day: holder && {
        node: partNode(cell.find((step) => step.matches('button, a, [role=button]')) ?? holder, describer),
        disabled: cell.some((step) => isDisabled(step) || guessStates(step).includes('disabled')),
        marked: cell.some((step) => step.matches(CHOSEN) || /(?<!un)selected|\bactive\b/i.test(classOf(step))),
      },
      steppers: steppers.map(({ button, direction }) => ({ node: partNode(button, describer), direction })),
      year: yearIn(scope, pieces, first, Math.floor(month / 12)),
    };
  }
  return undefined;
}

/** In a calendar's overview of years or months, what to press next on the way to a month's days. */
export function overviewStep(handle: number, month: number): PageNode | undefined {
  const control = elementOf(handle);
  const year = Math.floor(month / 12);
  const locales = pageLocales();
  for (const scope of [...contentsOf(control), control]) {
    const pieces = piecesIn(scope);
    const years = pieces.filter(({ text }) => /^\d{4}\D?$/.test(text));
    const months = pieces.filter(({ text }) => monthsIn(`${text} 2000`, locales).length === 1 && !/\d{4}/.test(text));
    const cells = [years, months].find((found) => found.length >= 6) ?? [];
    const [first] = cells.slice(cells.length > 12 ? -12 : 0);
    if (!first) continue;
    const title = pieces.findLast((piece) => /\d{4}/.test(piece.text) && pieces.indexOf(piece) < pieces.indexOf(first));
    const shown = Number(/\d{4}/.exec((cells === years ? first : title)?.text ?? '')?.[0] ?? year);
    const isWanted = ({ text }: Piece): boolean =>
      cells === years
        ? Number.parseInt(text, 10) === year
        : shown === year && monthsIn(`${text} ${year}`, locales)[0] === month;
    const steppers = steppersIn(scope, first.holder).filter(({ direction }) => direction === Math.sign(year - shown));
    const zoomsOut = cells === months && Math.abs(year - shown) > MOST_YEAR_STEPS;
    const next =
      cells.findLast(isWanted)?.holder ??
      (zoomsOut ? undefined : steppers[0]?.button) ??
      (cells === months ? title?.holder : undefined);
    return next && partNode(next);
  }
  return undefined;
}

const isOfGrid = (element: Element): boolean =>
  selfAndAncestors(element).some((step) => step.matches('table, [role=grid]')) ||
  /^\s*\d\d?\s*$/.test(element.textContent ?? '');

/** The holders of each month's days. The days of the months before and after, and week numbers, fall out. */
function runsIn(pieces: Piece[]): Element[][] {
  const numbers = pieces.filter(({ text }) => /^\d\d?$/.test(text));
  const runs: Element[][] = [];
  numbers.forEach(({ holder, text }, index) => {
    const run = runs.at(-1);
    const goesOn = numbers.slice(index + 1, index + 3).some((next) => Number(next.text) === 2);
    if (Number(text) === 1 && goesOn) runs.push([holder]);
    else if (run && Number(text) === run.length + 1) run.push(holder);
  });
  // A column of hours or minutes counts up too.
  const isGrid = (run: Element[]): boolean => new Set(run.slice(0, 7).map((day) => rectOf(day).left)).size > 4;
  return runs.filter(
    (run) => run.length >= SHORTEST_MONTH && run.length <= 31 && isGrid(run) && isVisible(run[14] as Element),
  );
}

/** The elements that draw one day, from its number outwards. */
function cellOf(holder: Element): Element[] {
  const text = holder.textContent?.trim();
  return selfAndAncestors(holder)
    .slice(0, 4)
    .filter((step) => step.textContent?.trim() === text);
}

/** The month of a run of days: what a day says of itself, or else the title above it. */
function monthOf(run: Element[], index: number, scope: Element): number | undefined {
  const middle = run[14] as Element;
  const locales = pageLocales();
  const said = cellOf(middle).flatMap((step) =>
    ['aria-label', 'title', 'data-date', 'datetime'].flatMap((name) =>
      monthsIn(step.getAttribute(name) ?? '', locales),
    ),
  );
  if (said.length > 0) return said[0];
  for (let step = parentOf(middle); step && contains(scope, step); step = parentOf(step)) {
    if (!contains(step, run[0] as Element)) continue;
    const titled = monthsIn(titleIn(step, run[0] as Element), locales);
    // A title may name the chosen date first, and several months side by side have a title each.
    const count = runsIn(piecesIn(step)).length;
    if (titled.length > 0) return count > 1 ? (titled[index] ?? (titled[0] as number) + index) : titled.at(-1);
  }
  return undefined;
}

/** The words above the days, with those in the lists and fields there. */
function titleIn(scope: Element, firstDay: Element): string {
  const fields = partsIn(scope, 'select, input')
    .filter(isRendered)
    .map((holder) => ({
      holder,
      text:
        holder instanceof HTMLSelectElement
          ? (holder.selectedOptions[0]?.label ?? '')
          : (holder as HTMLInputElement).value,
    }));
  return [...piecesIn(scope), ...fields]
    .filter(({ holder }) => rectOf(holder).top < rectOf(firstDay).top - 4)
    .map(({ text }) => text)
    .join(' ');
}

function steppersIn(scope: Element, firstDay: Element): { button: Element; direction: 1 | -1 }[] {
  const wordsOf = (button: Element): string =>
    `${button.ariaLabel ?? ''} ${button.getAttribute('title') ?? ''} ${button.textContent}`;
  const invites = (part: Element): boolean =>
    part.matches('button, a, [role=button]') ||
    (styleOf(part).cursor === 'pointer' && styleOf(parentOf(part) ?? part).cursor !== 'pointer');
  const top = rectOf(firstDay).top - 4;
  const buttons = partsIn(scope, ':not(svg *, input, select, option)').filter((part) => {
    if (centreOf(rectOf(part)).y > top || !isIconSized(part, 90) || !invites(part) || !isVisible(part)) return false;
    const words = wordsOf(part);
    if (isDisabled(part) || /\d/.test(part.textContent ?? '')) return false;
    return BACK.test(words) || FORTH.test(words) || !(NO_STEPPER.test(words) || /\p{L}/u.test(part.textContent ?? ''));
  });
  const placed = buttons
    .filter((button) => !buttons.some((other) => other !== button && contains(other, button)))
    .map((button) => ({ button, x: centreOf(rectOf(button)).x }))
    .sort((a, b) => a.x - b.x);
  const middle = centreOf(rectOf(scope)).x;
  return placed.map(({ button, x }) => {
    const words = wordsOf(button);
    const goesBack = BACK.test(words) || (!FORTH.test(words) && x < middle);
    return { button, direction: goesBack ? -1 : 1 };
  });
}

function yearIn(scope: Element, pieces: Piece[], firstDay: Element, year: number): Calendar['year'] {
  const isYear = (text: string): boolean => /^\d{4}\D?$/.test(text.trim());
  for (const field of partsIn(scope, 'select, input').filter(isRendered)) {
    if (field instanceof HTMLInputElement && isYear(field.value))
      return { node: partNode(field), kind: field.readOnly ? 'button' : 'field' };
    if (!(field instanceof HTMLSelectElement) || !isYear(field.selectedOptions[0]?.label ?? '')) continue;
    // A list may offer only the years around the one that shows.
    const distance = (option: HTMLOptionElement): number => Math.abs(Number.parseInt(option.label, 10) - year);
    const [nearest] = [...field.options].filter(({ label }) => isYear(label)).sort((a, b) => distance(a) - distance(b));
    return { node: partNode(field), kind: 'list', option: nearest && partNode(nearest).handle };
  }
  const title = pieces.findLast(({ holder, text }) => /\d{4}/.test(text) && rectOf(holder).top < rectOf(firstDay).top);
  return title && styleOf(title.holder).cursor === 'pointer'
    ? { node: partNode(title.holder), kind: 'button' }
    : undefined;
}
