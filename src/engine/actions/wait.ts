import { parseTarget } from '../../parsers/target.ts';
import { isRefusal, Refusal } from '../../protocol/refusal.ts';
import { folded } from '../../text/labels.ts';
import { matchesText } from '../../text/match.ts';
import type { Action } from '../action.ts';
import { evaluate } from '../evaluate.ts';
import { type Located, locate, matchesOf } from '../locate.ts';
import { askAll } from '../reading.ts';
import { placesOf } from '../search.ts';
import { DocumentGone } from '../world.ts';

export const ELEMENT_STATES = [
  'visible',
  'hidden',
  'attached',
  'detached',
  'enabled',
  'disabled',
  'checked',
  'unchecked',
] as const;
export type ElementState = (typeof ELEMENT_STATES)[number];

export interface Condition {
  /** Completes "waited for …". */
  description: string;
  holds(action: Action): Promise<boolean>;
}

/** Waits until all conditions hold, through any navigation. A dialog ends the wait, since nothing can change under it. */
export async function waitFor(action: Action, conditions: Condition[], limitMs: number): Promise<void> {
  const waits = action.patience(limitMs);
  const began = performance.now();
  const holds = (condition: Condition): Promise<boolean> =>
    condition.holds(action).catch((error) => {
      if (error instanceof DocumentGone) return false;
      throw error;
    });
  for (const condition of conditions) {
    action.op.waitingFor(condition.description);
    while (!(await holds(condition))) {
      if (await waits()) continue;
      throw new Refusal(
        'timeout',
        `Waited ${Math.round(performance.now() - began)} ms for ${condition.description}, in vain.`,
      );
    }
  }
}

export async function showsText(action: Action, text: string): Promise<boolean> {
  const { op, tab } = action;
  const ask = (around?: string[]) => askAll(op, tab.frames, (world) => world.call(op, 'visibleText', around));
  const shows = ({ answer }: { answer: { text: string } }): boolean =>
    matchesText({ text, exact: false }, action.masked(answer.text));
  const parts = await ask(folded(text).match(/[\p{L}\p{N}]+/gu) ?? []);
  return parts.some(shows) || (parts.some(({ answer }) => answer.isPart) && (await ask()).some(shows));
}

/** A part of the address, a glob with `*`, or `/regex/`. */
export async function hasUrl(action: Action, pattern: RegExp): Promise<boolean> {
  const { state } = action.tab;
  return !state.pending && (await placesOf(action.op, pattern, [action.masked(state.url)]))[0] !== -1;
}

export async function isTruthy({ op, tab }: Action, code: string): Promise<boolean> {
  return Boolean((await evaluate(op, tab, code)).value);
}

export async function isInState(action: Action, target: string, state: ElementState): Promise<boolean> {
  const elements = await elementsFor(action, target);
  if (state === 'attached' || state === 'detached') return elements.length > 0 === (state === 'attached');
  const test = async ({ world, handle, node }: Located): Promise<boolean> => {
    if (state === 'visible' || state === 'hidden') return world.call(action.op, 'isVisible', handle);
    if (state === 'enabled' || state === 'disabled')
      return (node.states?.includes('disabled') === true) === (state === 'disabled');
    return (await world.call(action.op, 'field', handle)).checked === (state === 'checked');
  };
  const results = await Promise.allSettled(elements.map(test));
  return results.some((result) => result.status === 'fulfilled' && result.value) !== (state === 'hidden');
}

/** A password's value is never compared, since that would give it away guess by guess. */
export async function hasValue(action: Action, target: string, wanted: string): Promise<boolean> {
  const [element] = await elementsFor(action, target);
  const field = await element?.world.call(action.op, 'field', element.handle);
  if (!element || !field || field.secret || action.masked(field.value) !== field.value) return false;
  if (field.kind === 'toggle') return String(field.checked) === wanted;
  return (
    field.value === wanted ||
    (await element.world.call(action.op, 'property', field.node.handle as number, 'value')) === wanted
  );
}

export async function holdsText(action: Action, target: string, text: string): Promise<boolean> {
  const [element] = await elementsFor(action, target);
  return matchesText(
    { text, exact: false },
    action.masked((await element?.world.call(action.op, 'property', element.handle, 'text')) ?? ''),
  );
}

async function elementsFor({ op, tab }: Action, written: string): Promise<Located[]> {
  const target = parseTarget(written);
  if (target.kind !== 'ref') return matchesOf(op, tab, target);
  try {
    return [await locate(op, tab, written)];
  } catch (error) {
    if (isRefusal(error, 'ref_stale')) return [];
    throw error;
  }
}
