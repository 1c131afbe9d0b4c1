import type { ScrollDistance, ScrollPlace } from '../../protocol/page-api.ts';
import { isRefusal } from '../../protocol/refusal.ts';
import type { Action } from '../action.ts';
import type { ActionResult } from '../action-result.ts';
import { aimAt, refusalFor } from '../aim.ts';
import { probed } from '../hidden-parts.ts';
import { type Located, locatedAt } from '../locate.ts';
import type { World } from '../world.ts';

export type Direction = 'up' | 'down' | 'left' | 'right' | 'top' | 'bottom';

const TO_THE_END = 1e8;
/** The way to the end of a box that follows only the wheel: turns of this size, until it stops or they are used up. */
const LONG_TURN_PIXELS = 20_000;
const MOST_TURNS = 30;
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
  return { ...(await scrollIn(action, world, box?.handle, by)), step };
}

/** The result's target is the box that has really moved. */
async function scrollIn(
  action: Action,
  world: World,
  handle: number | undefined,
  by: ScrollDistance,
): Promise<ActionResult> {
  const { op, tab } = action;
  const placeNow = () => world.call(op, 'scrollPlace', handle, by.axis);
  const place = await probed(op, world, placeNow);
  const [slot] = place.frames;
  const inner = slot && (await tab.frames.inChild(op, world, slot, (child) => scrollIn(action, child, undefined, by)));
  if (inner && (inner.input?.kind !== 'scroll' || inner.input.state?.limit !== 0)) return inner;
  const turned = await turnWheel(action, world, place, by, async () => (await placeNow()).position);
  if (turned) return { input: { kind: 'scroll' }, target: turned };
  const state = await action.send(() => world.call(op, 'scroll', handle, { ...by, from: place.position }));
  const target = state?.box && locatedAt(world, state.box);
  return { input: { kind: 'scroll', state, inFrame: world.owner !== undefined }, target };
}

/** Tries the wheel on the boxes that only a script can move. Gives the one that did. */
async function turnWheel(
  action: Action,
  world: World,
  { clippers }: ScrollPlace,
  { axis, amount, unit }: ScrollDistance,
  outerPosition: () => Promise<number>,
): Promise<Located | undefined> {
  const { op, tab } = action;
  const [first] = clippers;
  if (!first) return undefined;
  const boxes = clippers.map(({ node }) => locatedAt(world, node));
  const aiming = aimAt(action, locatedAt(world, first.node), { needsEnabled: false }, action.patience(0));
  const aimed = await aiming.catch((error) => {
    if (!isRefusal(error, 'covered', 'not_visible', 'not_stable', 'disabled')) throw error;
  });
  if (!aimed) return undefined;
  await tab.mouse.move(op, aimed.point);
  const isToTheEnd = Math.abs(amount) === TO_THE_END;
  const screens = unit === 'pages' ? first.size * 0.9 : 1;
  const delta = isToTheEnd ? Math.sign(amount) * LONG_TURN_PIXELS : amount * screens;
  const handles = boxes.map(({ handle }) => handle);
  let marks = await world.call(op, 'scrollMarks', handles);
  const outer = await outerPosition();
  let moved: Located | undefined;
  for (let turn = 0; turn < (isToTheEnd ? MOST_TURNS : 1); turn++) {
    await action.send(() => tab.mouse.wheel(op, axis === 'x' ? delta : 0, axis === 'y' ? delta : 0));
    await world.call(op, 'scrollEnd');
    const now = await world.call(op, 'scrollMarks', handles);
    const box = boxes.find((_, index) => now[index] !== marks[index] && now[index] !== '');
    // Where the browser has scrolled the box around them, no script took the wheel, whatever changed meanwhile.
    if (!box || (await outerPosition().catch(() => outer)) !== outer) break;
    [moved, marks] = [box, now];
  }
  return moved;
}

export async function scrollTo(action: Action, element: Located): Promise<ActionResult> {
  const step = action.describe('scrollintoview', element);
  const bring = (op: Action['op']) => element.world.call(op, 'scrollIntoView', element.handle);
  if (!(await action.sendDirect(bring, (isShown) => !isShown)))
    throw refusalFor(action, element, { obstacle: 'not_visible' });
  return { input: { kind: 'scroll into view' }, target: element, step };
}
