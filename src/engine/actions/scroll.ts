import type { Action } from '../action.ts';
import type { ActionResult } from '../action-result.ts';
import { refusalFor } from '../aim.ts';
import type { Located } from '../locate.ts';

export type Direction = 'up' | 'down' | 'left' | 'right' | 'top' | 'bottom';

const TO_THE_END = 1e8;
const BACKWARDS = new Set<Direction>(['up', 'left', 'top']);

/** Scrolls the page, or the box that an element is or is in: by a screen, unless `pixels` says otherwise. */
export async function scroll(
  action: Action,
  direction: Direction,
  pixels?: number,
  box?: Located,
): Promise<ActionResult> {
  const step = action.describe('scroll', box, { direction, pixels });
  const world = box?.world ?? (await action.tab.frames.main(action.op));
  const sign = BACKWARDS.has(direction) ? -1 : 1;
  const distance = direction === 'top' || direction === 'bottom' ? TO_THE_END : pixels;
  const by = {
    axis: direction === 'left' || direction === 'right' ? 'x' : 'y',
    amount: sign * (distance ?? 1),
    unit: distance === undefined ? 'pages' : 'pixels',
  } as const;
  const state = await action.send((op) => world.call(op, 'scroll', box?.handle, by));
  return { input: { kind: 'scroll', state }, target: box, step };
}

export async function scrollTo(action: Action, element: Located): Promise<ActionResult> {
  const step = action.describe('scrollintoview', element);
  const bring = (op: Action['op']) => element.world.call(op, 'scrollIntoView', element.handle);
  if (!(await action.sendDirect(bring, (isShown) => !isShown)))
    throw refusalFor(action, element, { obstacle: 'not_visible' });
  return { input: { kind: 'scroll into view' }, target: element, step };
}
