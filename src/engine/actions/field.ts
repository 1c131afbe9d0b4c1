// What kind of value an element takes, and whether it can take one now.
import type { Field, FieldKind } from '../../protocol/page-api.ts';
import { isControl } from '../../protocol/page-tree.ts';
import { isRefusal, Refusal } from '../../protocol/refusal.ts';
import type { Action } from '../action.ts';
import type { Doubt } from '../action-result.ts';
import { refusalFor } from '../aim.ts';
import { type Located, locatedAt, relocate } from '../locate.ts';

export interface FoundField {
  element: Located;
  field: Field;
}

const COMMANDS: Record<Exclude<FieldKind, 'none'>, string> = {
  text: 'fill or type',
  rich: 'fill or type',
  code: 'fill',
  picker: 'fill',
  slider: 'fill',
  terminal: 'type',
  toggle: 'check, uncheck or click',
  select: 'select',
  dropdown: 'select',
  file: 'upload',
};

/** The field that a target stands for, which may be a label's control or the input in a wrapper. */
export async function fieldAt({ op }: Action, target: Located): Promise<FoundField> {
  const field = await target.world.call(op, 'field', target.handle);
  return { element: { ...locatedAt(target.world, field.node), rerendered: target.rerendered }, field };
}

/** Asks the page about an element that has had input, or gives the reason why it can no longer say. */
export async function readBack<T extends object>(action: Action, question: () => Promise<T>): Promise<T | Doubt> {
  try {
    return (await action.askAfter(question)) ?? 'page gone';
  } catch (error) {
    if (isRefusal(error, 'ref_stale')) return 'element gone';
    throw error;
  }
}

/** The same, where the page may have drawn the element anew, as a form does that depends on the value. */
export function readBackFrom<T extends object>(
  action: Action,
  element: Located,
  question: (handle: number) => Promise<T>,
): Promise<T | Doubt> {
  return readBack(action, () =>
    question(element.handle).catch(async (error) => {
      if (!isRefusal(error, 'ref_stale')) throw error;
      return question((await relocate(action.op, action.tab, element)).handle);
    }),
  );
}

export function readField(action: Action, element: Located): Promise<Field | Doubt> {
  return readBackFrom(action, element, (handle) => element.world.call(action.op, 'field', handle));
}

/** A field, once it is visible, enabled and under no modal dialog. For typing it must not be read-only. */
export async function whenUsable(
  action: Action,
  found: FoundField,
  use: 'typing' | 'picking' = 'typing',
): Promise<FoundField> {
  const waits = action.patience();
  for (let { element, field } = found; ; ) {
    if (!field.obstacle && !(field.readOnly && use === 'typing')) return { element, field };
    if (!(await waits(element))) {
      if (field.obstacle) throw refusalFor(action, element, field.obstacle);
      throw new Refusal('not_editable', `${action.name(element)} is read-only.`, 'click it: it may open a picker');
    }
    ({ element, field } = await fieldAt(action, await relocate(action.op, action.tab, element)));
  }
}

/** The refusal of a command that the element has no use for, with those that it has. */
export function notFor(action: Action, command: string, element: Located, { kind }: Field): Refusal {
  const next = kind === 'none' ? (isControl(element.node) ? 'click' : undefined) : COMMANDS[kind];
  const code = command === 'fill' || command === 'type' ? 'not_editable' : 'unsupported';
  const advice = next ? `use ${next}` : 'it can be clicked, hovered over or read; snapshot -i lists the fields';
  return new Refusal(code, `${command} does not apply to ${action.name(element)}.`, advice);
}
