// The options of a native list, or of a widget that plays one.

import { areaOf, heightOf } from '../../geometry/rects.ts';
import type { Choice, Choices } from '../../protocol/page-api.ts';
import { shortened } from '../../text/shorten.ts';
import { rectOf } from '../dom/geometry.ts';
import { tidy } from '../dom/text.ts';
import { activeElement, contains, labelsOf, referencedBy, selectAll, selfAndAncestors } from '../dom/tree.ts';
import { guessStates } from '../naming/guesses.ts';
import { wordingsOf } from '../naming/phrases.ts';
import { Describer } from '../refs/describe.ts';
import { elementOf } from '../refs/handles.ts';
import { boxOf } from '../rendering/box.ts';
import { surfaceOf } from '../rendering/surface.ts';
import { isRendered } from '../rendering/visibility.ts';
import { roleOf } from '../semantics/roles.ts';
import { isDisabled, isSelected } from '../semantics/states.ts';
import { doc } from '../state/document-state.ts';
import { checkedOf } from '../widgets/toggle.ts';
import { rawValueOf } from '../widgets/values.ts';
import { announceChange } from './fields.ts';

const OPTIONS = '[role=option], [role^=menuitem], [role=treeitem], [role=radio], input[type=radio]';
const LIKELY_OPTIONS = 'li, a, button, [class*=option i], [class*=item i], [data-value], [onclick]';
const MOST_OPTIONS = 10_000;
const LISTS = '[role=listbox], [role=menu], [role=radiogroup], [role=tree]';
const TEXT_INPUTS = 'input:is(:not([type]), [type=text], [type=search]):not([readonly])';

const isShowing = (element: Element): boolean => {
  const surface = surfaceOf(element);
  if (!isRendered(surface)) return false;
  const { rect, place } = boxOf(surface);
  return areaOf(rect) > 0 && areaOf(place.clip) > 1 && !place.transparent;
};

/** A widget's options and what it shows. `fresh` begins a choice: options that appear from then on are its own. */
export function choices(handle: number, fresh: boolean): Choices {
  const widget = elementOf(handle);
  const describer = new Describer();
  const choiceOf = (option: Element): Choice => {
    const node = describer.describe(
      option,
      roleOf(option) === 'listitem' ? 'clickable' : (roleOf(option) ?? 'clickable'),
    );
    const guessed = guessStates(option);
    const isTold = option.matches('option, input, [aria-selected], [aria-checked]');
    return {
      handle: node.handle as number,
      label: node.name ?? tidy(option.textContent ?? ''),
      wordings: option instanceof HTMLOptionElement ? undefined : wordingsOf(labelsOf(option)[0] ?? option),
      value:
        option instanceof HTMLOptionElement
          ? option.value
          : (option.getAttribute('data-value') ?? option.getAttribute('value') ?? undefined),
      selected: isTold
        ? isSelected(option) || checkedOf(option) === true
        : guessed.includes('selected') || guessed.includes('checked'),
      disabled: isDisabled(option) || guessed.includes('disabled'),
    };
  };
  if (widget instanceof HTMLSelectElement) {
    return {
      options: [...widget.options].map(choiceOf),
      open: true,
      multiple: widget.multiple,
      own: rawValueOf(widget),
      shown: rawValueOf(widget),
    };
  }
  if (fresh)
    doc.optionsBeforeOpening = new WeakSet(
      selectAll(document, `${OPTIONS}, ${LIKELY_OPTIONS}`).filter(
        (element) => isRendered(element) && isShowing(element),
      ),
    );
  const options = optionsOf(widget);
  const filter = [activeElement(), widget, widget.querySelector(TEXT_INPUTS)].find(
    (element) => element?.matches(TEXT_INPUTS) && isRendered(element),
  );
  const isOwnFilter = filter && (contains(widget, filter) || (!fresh && options.length > 0));
  return {
    options: options.slice(0, MOST_OPTIONS).map(choiceOf),
    open: options.length > 0 || widget.getAttribute('aria-expanded') === 'true',
    multiple:
      options[0]?.closest('[aria-multiselectable=true]') != null ||
      (options[0]?.matches('[role=menuitemcheckbox]') ?? false),
    filter: isOwnFilter ? describer.describe(filter).handle : undefined,
    own: options.some((option) => contains(widget, option)) ? '' : shortened(tidy(rawValueOf(widget)), 200),
    shown: shownBy(widget, options),
  };
}

function optionsOf(widget: Element): Element[] {
  const owners = [widget, ...widget.querySelectorAll('[aria-controls], [aria-owns]')];
  const lists = [
    widget,
    ...owners.flatMap((owner) => [...referencedBy(owner, 'aria-controls'), ...referencedBy(owner, 'aria-owns')]),
  ];
  const own = [...new Set(lists.flatMap((list) => selectAll(list, OPTIONS)))].filter(isShowing);
  if (own.length > 0 || widget.matches(LISTS)) return own;
  const isExpanded = widget.getAttribute('aria-expanded') === 'true';
  const showing = (selector: string): Element[] =>
    selectAll(document, selector).filter((element) => isRendered(element) && isShowing(element));
  const declared = showing(OPTIONS);
  const appeared = declared.filter((option) => !doc.optionsBeforeOpening.has(option));
  if (appeared.length > 0) return appeared;
  if (isExpanded && declared.length > 0)
    return declared.filter((option) => !option.matches('[role=radio], input, [role=treeitem]'));
  const likely = showing(LIKELY_OPTIONS).filter(
    (option) => !doc.optionsBeforeOpening.has(option) && tidy(option.textContent ?? '') !== '',
  );
  return likely.filter((option) => !likely.some((inner) => inner !== option && option.contains(inner)));
}

/** The text of a widget and of what is right beside it, where the chosen values often stand as chips or a label. */
function shownBy(widget: Element, options: Element[]): string {
  const frames = selfAndAncestors(widget)
    .slice(0, 4)
    .filter((step) => step !== document.body && heightOf(rectOf(step)) < 140);
  const frame = frames.findLast((step) => !options.some((option) => contains(step, option)));
  const values = [widget, ...widget.querySelectorAll('input')].flatMap((part) =>
    part instanceof HTMLInputElement ? part.value : [],
  );
  return tidy([frame && frame.localName !== 'input' ? rawValueOf(frame) : '', ...values].join(' '));
}

export function chooseNative(handle: number, optionHandles: number[]): void {
  const select = elementOf(handle) as HTMLSelectElement;
  const chosen = optionHandles.map(elementOf);
  for (const option of select.options) option.selected = chosen.includes(option);
  announceChange(select);
}

/** Scrolls an open list on, since a long one may draw only the options that are in view. Says whether it moved. */
export async function scrollChoices(handle: number): Promise<boolean> {
  const [option] = optionsOf(elementOf(handle));
  const list =
    option &&
    selfAndAncestors(option)
      .slice(1, 5)
      .find((step) => step !== document.body && boxOf(step).scrolls);
  if (!list) return false;
  const before = list.scrollTop;
  list.scrollBy({ top: list.clientHeight * 0.9, behavior: 'instant' });
  await doc.clock.nextFrame();
  return list.scrollTop !== before;
}
