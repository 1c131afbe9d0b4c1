import type { Action } from '../action.ts';
import { refusalFor } from '../aim.ts';
import type { Located } from '../locate.ts';

export type Direction = 'up' | 'down' | 'left' | 'right' | 'top' | 'bottom';

const TO_THE_END = 1e8;

/** Scrolls the page, or the box that an element is or is in: by a screen, unless `pixels` says otherwise. */
export async function scroll(action: Action, direction: Direction, pixels?: number, box?: Located): Promise<void> {
  const did = action.step('scroll', box, { direction, pixels });
  const world = box?.world ?? (await action.tab.frames.main(action.op));
  const sign = /up|left|top/.test(direction) ? -1 : 1;
  const distance = direction === 'top' || direction === 'bottom' ? TO_THE_END : pixels;
  const by = {
    axis: direction === 'left' || direction === 'right' ? 'x' : 'y',
    amount: sign * (distance ?? 1),
    unit: distance === undefined ? 'pages' : 'pixels',
  } as const;
  const state = await action.send((op) => world.call(op, 'scroll', box?.handle, by));
  const what = box ? action.name(box) : 'the page';
  if (!state) return did(`scrolled ${what}`);
  const place = `at ${state.position} of ${state.limit} px`;
  if (state.moved > 0) did(`scrolled ${what} by ${state.moved} px, now ${place}`);
  else did(state.limit > 0 ? `${what} is ${place}, and goes no further that way` : `${what} does not scroll that way`);
}

export async function scrollTo(action: Action, element: Located): Promise<void> {
  const did = action.step('scrollintoview', element);
  if (!(await element.world.call(action.op, 'scrollIntoView', element.handle))) {
    throw refusalFor(action, element, { obstacle: 'not_visible' });
  }
  action.sent = true;
  did(`scrolled to ${action.name(element)}`);
}
