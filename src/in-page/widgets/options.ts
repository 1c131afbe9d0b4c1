// The options of a native list, or of a widget that plays one.
import { centreOf, heightOf } from '../../geometry/rects.ts';
import type { PageNode } from '../../protocol/page-tree.ts';
import type { Choice, Choices, ListScroll } from '../../protocol/widget-api.ts';
import { rectOf } from '../dom/geometry.ts';
import { styleOf } from '../dom/style.ts';
import { tidy } from '../dom/text.ts';
import { classOf, closest, contains, labelsOf, parentOf, selfAndAncestors } from '../dom/tree.ts';
import { announceChange } from '../input/fields.ts';
import { guessStates } from '../naming/guesses.ts';
import { wordingsOf } from '../naming/phrases.ts';
import { Describer } from '../refs/describe.ts';
import { elementOf } from '../refs/handles.ts';
import { Layout } from '../rendering/box.ts';
import { showsControl } from '../rendering/surface.ts';
import { isRendered } from '../rendering/visibility.ts';
import { isDisabled, isSelected } from '../semantics/states.ts';
import { doc } from '../state/document-state.ts';
import { isInlineList, partsIn } from './anatomy.ts';
import { piecesIn } from './committed.ts';
import { checkedOf } from './toggle.ts';
import { contentsOf, partNode } from './widget.ts';

const OPTIONS = '[role=option], [role^=menuitem], [role=treeitem]';
const TICKS = 'input:is([type=checkbox], [type=radio]), [role=checkbox], [role=radio]';
/** What pages make a row of, where they give it no role. */
const ROWS = 'li, a, button, label, tr, [aria-selected], [data-value], [onclick]';
const MARKED_CLASS = /(?<!not?|un)(?:^|[-_\s])(selected|checked|ticked|chosen)(\s|$)/i;
const MOST_OPTIONS = 10_000;

export function choices(handle: number): Choices {
  const control = elementOf(handle);
  const describer = new Describer();
  const isNative = control instanceof HTMLSelectElement;
  const options = (isNative ? [...control.options] : optionsOf(control)).slice(0, MOST_OPTIONS);
  const [first] = options;
  const multiple = isNative
    ? control.multiple
    : first !== undefined &&
      (closest(first, '[aria-multiselectable=true]') !== undefined ||
        options.some((option) => tickOf(option)?.matches('[type=checkbox], [role$=checkbox]')));
  // Only in a popup for one value does `aria-selected` follow the highlight.
  const selectionCounts = isNative || multiple || isInlineList(control);
  const choiceOf = (option: Element): Choice => {
    const node = partNode(option, describer);
    const tick = tickOf(option);
    const saysSelected = isNative || option.hasAttribute('aria-selected');
    const selection = selectionCounts && saysSelected ? isSelected(option) : undefined;
    return {
      handle: node.handle as number,
      label: labelOf(option, node),
      wordings: isNative ? undefined : wordingsOf(labelsOf(option)[0] ?? option),
      value: isNative
        ? (option as HTMLOptionElement).value
        : (option.getAttribute('data-value') ?? option.getAttribute('value') ?? undefined),
      ticked: tick ? checkedOf(tick) === true || selection === true : selection,
      marked: isSelected(option) || MARKED_CLASS.test(classOf(option)),
      disabled: isDisabled(tick ?? option) || guessStates(option).includes('disabled'),
    };
  };
  return { options: options.map(choiceOf), multiple };
}

/** An option's name, without what a style adds to it under the pointer. Where that is a guess, its words are surer. */
function labelOf(option: Element, { name = '', states }: PageNode): string {
  if (option instanceof HTMLOptionElement || option.matches('input, [aria-label]')) return name;
  const words = tidy((option as Partial<HTMLElement>).innerText ?? '');
  return words && (!name || states?.includes('guessed') || name.startsWith(words)) ? words : name;
}

function tickOf(option: Element): Element | undefined {
  if (option.matches(`${TICKS}, [aria-checked]`)) return option;
  return option.firstElementChild ? (option.querySelector(TICKS) ?? undefined) : undefined;
}

function optionsOf(control: Element): Element[] {
  const layout = new Layout();
  const shows = (option: Element): boolean =>
    (isRendered(option) || option.localName === 'input') && showsControl(layout.boxOf(option), 'visible');
  const lists = contentsOf(control);
  const declared = (selector: string): Element[] => lists.flatMap((list) => partsIn(list, selector)).filter(shows);
  const options = [...lists.filter((list) => list.matches(OPTIONS)), ...declared(OPTIONS)];
  if (options.length > 0) return options;
  const ticks = declared(TICKS);
  const isLabelled = (tick: Element): boolean => tick.localName !== 'input' || labelsOf(tick).length > 0;
  return ticks.length > 0 && ticks.every(isLabelled) ? ticks : lists.flatMap(rowsIn).filter(shows);
}

/** The rows of a list of bare elements: for each text, the marked element around it, or else its line. */
function rowsIn(list: Element): Element[] {
  const rows = piecesIn(list).map(({ holder }) => {
    const around = selfAndAncestors(holder);
    const within = around.slice(0, Math.max(1, around.indexOf(list)));
    const line = Number.parseFloat(styleOf(holder).fontSize) * 3.2;
    const isLine = (step: Element): boolean => heightOf(rectOf(step)) <= line && (step === holder || !isStacked(step));
    const taller = within.findIndex((step) => !isLine(step));
    return within.find((step) => step.matches(ROWS)) ?? within[taller < 0 ? within.length - 1 : taller - 1] ?? holder;
  });
  const distinct = new Set(rows);
  // A group's own title makes the whole group look like a row.
  const groups = new Set([...distinct].flatMap((row) => selfAndAncestors(row).slice(1, 6)));
  return [...distinct].filter((row) => !groups.has(row));
}

function isStacked({ firstElementChild: first, lastElementChild: last }: Element): boolean {
  return first !== null && last !== null && first !== last && rectOf(last).top >= rectOf(first).bottom - 1;
}

export function chooseNative(handle: number, optionHandles: number[]): void {
  const select = elementOf(handle) as HTMLSelectElement;
  const chosen = optionHandles.map(elementOf);
  for (const option of select.options) option.selected = chosen.includes(option);
  announceChange(select);
}

/** A long list may draw only the options that are in view, or load more at its end. */
export async function scrollChoices(handle: number, direction: 1 | -1): Promise<ListScroll> {
  const control = elementOf(handle);
  const options = optionsOf(control);
  const last = options.at(-1);
  if (!last) return { by: 'nothing' };
  const boxes = selfAndAncestors(last)
    .slice(1, 8)
    .filter((step) => step === control || !contains(step, control))
    .filter((step) => styleOf(step).overflowY !== 'visible');
  const overflowing = boxes.find((box) => box.scrollHeight > box.clientHeight + 4);
  const box = overflowing ?? boxes[0] ?? parentOf(last);
  if (!box) return { by: 'nothing' };
  const view = rectOf(box);
  const middles = options.filter((option) => contains(box, option)).map((option) => centreOf(rectOf(option)).y);
  const past = direction > 0 ? Math.max(...middles) - view.top : view.bottom - Math.min(...middles);
  const pixels = direction * Math.max(past - heightOf(rectOf(last)), heightOf(view) / 2);
  if (overflowing && /auto|scroll/.test(styleOf(box).overflowY)) {
    const before = box.scrollTop;
    box.scrollBy({ top: pixels, behavior: 'instant' });
    await doc.clock.nextFrame();
    return { by: box.scrollTop === before ? 'nothing' : 'script' };
  }
  // A wheel that the list has no use for would scroll the page.
  const isAtEnd = direction > 0 && box.scrollTop > 0 && box.scrollTop + box.clientHeight >= box.scrollHeight - 1;
  const mayHoldMore = overflowing !== undefined || (boxes.length > 0 && options.length >= 5);
  return isAtEnd || !mayHoldMore ? { by: 'nothing' } : { by: 'wheel', box: partNode(box), pixels };
}
