// One reading of a widget that is being operated: its root, its popups and its value.
import { areaOf, heightOf, widthOf } from '../../geometry/rects.ts';
import type { PageNode } from '../../protocol/page-tree.ts';
import type { Committed, Spot, WidgetState } from '../../protocol/widget-api.ts';
import { rectOf } from '../dom/geometry.ts';
import { styleOf } from '../dom/style.ts';
import { tidy } from '../dom/text.ts';
import { activeElement, closest, contains, elementAt, labelsOf, referencedBy, selfAndAncestors } from '../dom/tree.ts';
import { Describer } from '../refs/describe.ts';
import { elementOf } from '../refs/handles.ts';
import { isVisible } from '../rendering/visibility.ts';
import { listens } from '../semantics/affordance.ts';
import { CONTROLS, DIALOGS, roleOf } from '../semantics/roles.ts';
import { isDisabled, isReadOnly } from '../semantics/states.ts';
import { movesOrFades, remainingMsOf } from '../settling/quiet.ts';
import { runsCallbacks } from '../state/clock.ts';
import { doc } from '../state/document-state.ts';
import { backingListOf, inputsIn, isIconSized, isInlineList, partsIn, rootOf, surroundingsOf } from './anatomy.ts';
import { chipsAmong, type Piece, peersAmong, piecesIn, piecesShownBy, removerOf } from './committed.ts';
import { findPopups, isExpanded, markShowing } from './popup.ts';
import { isSecret, rawValueOf } from './values.ts';

const CONFIRMS = /^(ok|okay|apply|done|confirm|select|set|choose|übernehmen|aceptar|valider|确定|確定|확인)$/i;
const CLEARS = /clear|remove|reset|delete|close|send|submit|save|search/i;
const MOST_OFFERED = 2000;

/** The line of a part that is to be pressed, whether or not it has a role. */
export function partNode(part: Element, describer = new Describer()): PageNode {
  const role = roleOf(part);
  return describer.describe(part, role === undefined || role === 'listitem' ? 'clickable' : role);
}

/** The elements in which a widget's options or days are: its popups, or itself. */
export function contentsOf(control: Element): Element[] {
  return isInlineList(control) ? [control] : findPopups(control, rootOf(control)).popups;
}

export function markWidget(handle: number, mark: 'first' | 'again'): WidgetState {
  const control = elementOf(handle);
  markShowing();
  if (mark === 'first') doc.operation.textsAround = textsAround(handle);
  return stateOf(control);
}

export function textsAround(handle: number): string[] {
  return piecesIn(surroundingsOf(rootOf(elementOf(handle)))).map(({ text }) => text);
}

export async function widget(handle: number, restMs = 0): Promise<WidgetState> {
  await rest(restMs);
  return stateOf(elementOf(handle));
}

/** Waits until a frame brings no change, and no words slide or fade. A ripple has none, and is not waited for. */
async function rest(maxMs: number): Promise<void> {
  const movesWords = (animation: Animation): boolean =>
    remainingMsOf(animation) > 0 &&
    remainingMsOf(animation) < 1000 &&
    movesOrFades(animation) &&
    Boolean((animation.effect as KeyframeEffect).target?.textContent?.trim());
  const until = performance.now() + maxMs;
  while (runsCallbacks() && performance.now() < until) {
    const { count } = doc.activity;
    await doc.clock.nextFrame();
    if (doc.activity.count === count && !document.getAnimations().some(movesWords)) return;
  }
}

function stateOf(control: Element): WidgetState {
  const root = rootOf(control);
  const { popups, shrank } = isInlineList(control) ? { popups: [], shrank: false } : findPopups(control, root);
  const describer = new Describer();
  const nodeOf = (part: Element | undefined) => part && partNode(part, describer);
  const pieces = isInlineList(control) ? [] : piecesShownBy(root, popups);
  const chips = chipsAmong(pieces, root);
  const own = inputsIn(root).filter((input) => !popups.some((popup) => contains(popup, input)));
  const typable = [...popups.flatMap(inputsIn).filter(isVisible), ...own].filter((input) => !isReadOnly(input));
  const value: Committed = {
    backing: backingOf(root),
    chips: chips.map(({ holder, text }) => ({ label: text, remover: nodeOf(removerOf(holder)) })),
    shown: pieces.map(({ text }) => text),
    peers: peersAmong(pieces),
    typed: own.flatMap((input) => (isSecret(input) ? [] : tidy(rawValueOf(input)))),
    beside: textsBeside(root, popups),
  };
  return {
    value,
    open: popups.some((popup) => !doc.operation.showing.has(popup) || isExpanded(control, root)),
    shrank,
    inDialog: closest(root, DIALOGS) !== undefined,
    opener: openerOf(control, root, chips, describer),
    trigger: nodeOf(triggerOf(control, root, chips)),
    input: nodeOf(typable.find((input) => input === activeElement()) ?? typable[0]),
    confirm: nodeOf(confirmIn(popups)),
    hints: hintsOf(own[0] ?? control),
  };
}

function backingOf(root: Element): Committed['backing'] {
  const list = backingListOf(root);
  const labels = (options: Iterable<HTMLOptionElement>): string[] =>
    [...options].slice(0, MOST_OFFERED).flatMap(({ label }) => tidy(label) || []);
  return list && { chosen: labels(list.selectedOptions), offered: labels(list.options), multiple: list.multiple };
}

function textsBeside(root: Element, popups: Element[]): string[] {
  const old = [...doc.operation.textsAround];
  const skips = (part: Element): boolean => part === root || popups.includes(part) || part.role === 'alert';
  const around = surroundingsOf(root);
  return (around === root ? [] : piecesIn(around, skips))
    .map(({ text }) => text)
    .filter((text) => !old.includes(text) || old.splice(old.indexOf(text), 1).length === 0);
}

function hintsOf(input: Element): string[] {
  const own = ['placeholder', 'aria-placeholder', 'data-date-format', 'aria-label', 'title'].map((name) =>
    input.getAttribute(name),
  );
  const captions = [...labelsOf(input), ...referencedBy(input, 'aria-describedby')];
  return [...own, ...captions.map(({ textContent }) => textContent)].flatMap((text) => text?.slice(0, 200) || []);
}

function openerOf(control: Element, root: Element, chips: Piece[], describer: Describer): Spot {
  const isRoomy = widthOf(rectOf(control)) > 20 && isVisible(control) && styleOf(control).pointerEvents !== 'none';
  const target = isRoomy ? control : root;
  const node = target === control ? describer.describe(control) : partNode(root, describer);
  const box = rectOf(target);
  const taken = chips.map(({ holder }) => rectOf(holder));
  if (taken.length === 0) return { node };
  const y = Math.max(heightOf(box) / 2, heightOf(box) - 16);
  // The far end is left alone too, since a button that clears the field may appear there under the pointer.
  const free = [0.5, 0.65, 0.8, 0.35]
    .map((share) => widthOf(box) * share)
    .find(
      (x) => !taken.some((chip) => chip.bottom > box.top + y && chip.left < box.left + x && chip.right > box.left + x),
    );
  return { node, position: { x: free ?? 2, y } };
}

function triggerOf(control: Element, root: Element, chips: Piece[]): Element | undefined {
  const isTrigger = (button: Element): boolean =>
    button !== control &&
    isVisible(button) &&
    isIconSized(button, 60) &&
    !submits(button) &&
    !CLEARS.test(`${button.ariaLabel} ${button.getAttribute('title')} ${button.textContent}`) &&
    !chips.some(({ holder }) => contains(holder, button));
  const own = partsIn(root, 'button, [role=button]').findLast(isTrigger);
  const next = root.nextElementSibling;
  const saysSo = next?.matches('[aria-haspopup]') || /calendar|date/i.test(next?.outerHTML.slice(0, 500) ?? '');
  return own ?? (next && saysSo && isTrigger(next) ? next : undefined);
}

const submits = (button: Element): boolean =>
  button instanceof HTMLButtonElement && button.type === 'submit' && button.form !== null;

function confirmIn(popups: Element[]): Element | undefined {
  return popups
    .flatMap((popup) => partsIn(popup, 'button, [role=button]'))
    .findLast(
      (button) =>
        CONFIRMS.test(tidy(button.textContent ?? '')) &&
        isVisible(button) &&
        !isDisabled(button) &&
        !submits(button) &&
        !closest(button, '[role=option], [role^=menuitem]'),
    );
}

export function spotOutside(handle: number): Spot | undefined {
  const root = rootOf(elementOf(handle));
  const box = rectOf(root);
  const dialog = closest(root, DIALOGS);
  // A press in the element that holds both the field and its popup is not outside the widget.
  const wrapper =
    selfAndAncestors(root)
      .slice(0, 4)
      .find(
        (step) =>
          !step.matches(`html, body, form, ${DIALOGS}`) && doc.operation.popups.some((popup) => contains(step, popup)),
      ) ?? root;
  const isBare = (hit: Element): boolean =>
    contains(hit, root)
      ? !contains(wrapper, hit) &&
        (!dialog || contains(dialog, hit)) &&
        !closest(hit, `${CONTROLS}, label`) &&
        styleOf(hit).cursor !== 'pointer' &&
        (!listens(hit) || hit.matches('html, body'))
      : !doc.operation.showing.has(hit) && areaOf(rectOf(hit)) > innerWidth * innerHeight * 0.8;
  for (const away of [6, 20, 60, 200]) {
    for (const [x, y] of [
      [box.right + away, box.top + 4],
      [box.left - away, box.top + 4],
      [box.left + 4, box.top - away],
    ] as const) {
      const hit = elementAt(x, y);
      if (!hit || !isBare(hit)) continue;
      const { left, top } = rectOf(hit);
      return { node: partNode(hit), position: { x: x - left - hit.clientLeft, y: y - top - hit.clientTop } };
    }
  }
  return undefined;
}

export function leave(andReturn = false): void {
  const active = activeElement() as HTMLElement | undefined;
  active?.blur();
  if (andReturn && !activeElement()) active?.focus({ preventScroll: true });
}
