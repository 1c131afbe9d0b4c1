import type { Point } from '../../protocol/page-tree.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Action } from '../action.ts';
import { aimAt, guarded, refusalFor } from '../aim.ts';
import { parseChord } from '../keys.ts';
import type { Located } from '../locate.ts';
import type { Button } from '../mouse.ts';
import { fieldAt, notFor } from './field.ts';

export interface ClickOptions {
  button?: Button;
  double?: boolean;
  modifiers?: string[];
  position?: Point;
  domEvents?: boolean;
}

/** Clicking these changes a state or the focus, which is all that there is to wait for. */
const SELF_EVIDENT_ROLES = /^(checkbox|radio|textbox|searchbox|spinbutton|slider)$/;

export async function click(action: Action, element: Located, options: ClickOptions): Promise<void> {
  const { button = 'left', double, modifiers, position, domEvents } = options;
  const args = { button: options.button, modifiers, position, domEvents };
  const did = action.step(double ? 'dblclick' : 'click', element, args);
  const verb = `${double ? 'double-' : ''}${button === 'left' ? '' : `${button}-`}clicked`;
  action.settling.expectsChange = !SELF_EVIDENT_ROLES.test(element.node.role);
  if (domEvents) {
    await clickByScript(action, element, options);
    return did(`${verb} ${action.name(element)} with synthetic DOM events, which the page can tell from a person's`);
  }
  const clicked = await sendClick(action, element, options);
  const caveat = clicked.verdict === 'split' ? '\n! it changed or was covered between press and release' : '';
  did(`${verb} ${action.name(clicked.element)}${caveat}`);
}

export function sendClick(action: Action, element: Located, options: ClickOptions = {}) {
  const { op, tab } = action;
  const { button = 'left', double, position } = options;
  const modifiers = modifierKeys(options);
  const guardUntil = { left: double ? 'dblclick' : 'click', right: 'contextmenu', middle: 'auxclick' }[button];
  return guarded(action, element, { position, needsEnabled: true, guardUntil }, (point) =>
    tab.keyboard.holding(op, modifiers, () => tab.mouse.click(op, point, button, double ? 2 : 1)),
  );
}

function modifierKeys({ modifiers = [] }: ClickOptions): string[] {
  return modifiers.flatMap((name) => parseChord(name));
}

async function clickByScript(action: Action, element: Located, options: ClickOptions): Promise<void> {
  const events = { count: options.double ? 2 : 1, button: options.button ?? 'left', modifiers: modifierKeys(options) };
  const obstacle = await action.send((op) => element.world.call(op, 'clickByScript', element.handle, events));
  if (!obstacle) return;
  action.sent = false;
  throw refusalFor(action, element, obstacle);
}

export async function hover(action: Action, target: Located, position?: Point): Promise<void> {
  const did = action.step('hover', target, { position });
  const { element, point } = await aimAt(action, target, { position, needsEnabled: false });
  await action.send((op) => action.tab.mouse.move(op, point));
  did(`hovering over ${action.name(element)}`);
}

export async function tap(action: Action, target: Located): Promise<void> {
  const did = action.step('tap', target);
  action.settling.expectsChange = true;
  const { element } = await guarded(action, target, { needsEnabled: true, guardUntil: 'pointerdown' }, (point) =>
    action.tab.mouse.touch(action.op, [point]),
  );
  did(`tapped ${action.name(element)}`);
}

export async function setChecked(action: Action, target: Located, wanted: boolean, domEvents?: boolean): Promise<void> {
  const verb = wanted ? 'check' : 'uncheck';
  const { element, field } = await fieldAt(action, target);
  if (field.kind !== 'toggle') throw notFor(action, verb, element, field);
  const did = action.step(verb, element, { domEvents });
  const name = action.name(element);
  if (field.checked === wanted) return did(`${name} is already ${verb}ed`);
  if (!wanted && /radio$/.test(element.node.role)) {
    throw new Refusal('unsupported', `${name} cannot be unchecked.`, 'check another one of its group');
  }
  const state = async () => (await action.askAfter((op) => element.world.call(op, 'field', element.handle)))?.checked;
  const toggle = () => (domEvents ? clickByScript(action, element, { domEvents }) : sendClick(action, element));
  await toggle();
  // From a mixed state, a click may lead either way.
  if (field.checked === 'mixed' && (await state()) === !wanted) await toggle();
  action.checkLater(async () => {
    const now = await state().catch(() => undefined);
    if (now === undefined || now === wanted) return;
    throw new Refusal('value_mismatch', `${name} was clicked, and is still not ${verb}ed.`);
  });
  did(`${verb}ed ${name}${domEvents ? ' with synthetic DOM events' : ''}`);
}
