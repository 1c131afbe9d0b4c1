// Input at coordinates and to whatever has the focus, for what has no element: canvases, maps, games.
import { z } from 'zod';
import type { Action } from '../../engine/action.ts';
import { tap as tapOn } from '../../engine/actions/pointer.ts';
import { typeIntoFocus } from '../../engine/actions/text.ts';
import { parseChord } from '../../engine/keys.ts';
import type { Point } from '../../protocol/page-tree.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { type Command, type CommandSet, defineCommand } from '../define.ts';
import { act, acting, pointOf, position } from './common.ts';
import { button as anyButton } from './pointer.ts';

const raw = { ...acting, topic: 'Raw input' };
const button = anyButton.default('left').describe('The mouse button');
const [x, y] = [z.number(), z.number()];
const SWIPE_MOVES = 8;

interface RawInput<Args extends z.ZodObject> {
  name: string;
  summary: string;
  examples: string[];
  args: Args;
  positionals: (keyof z.output<Args> & string)[];
  /** The places that it touches, which must be in the viewport. */
  points?(args: z.output<Args>): Point[];
  /** The keys that it presses. */
  chord?(args: z.output<Args>): string;
  /** Whether the page is expected to answer. */
  expectsChange?: boolean;
  send(action: Action, args: z.output<Args>): Promise<void>;
  done(args: z.output<Args>): string;
}

function rawCommand<Args extends z.ZodObject>({
  points,
  chord,
  expectsChange,
  send,
  done,
  ...declaration
}: RawInput<Args>): Command {
  return defineCommand({
    ...raw,
    ...declaration,
    needs: (args) => ({ keys: chord && parseChord(chord(args)) }),
    run: (call, args) =>
      act(
        call,
        async (action) => {
          const step = action.describe(declaration.name, undefined, args);
          await requireInViewport(action, points?.(args) ?? []);
          await action.send(() => send(action, args));
          return { input: { kind: 'other', text: done(args) }, step, expectsChange };
        },
        { tellsOfNoChange: true },
      ),
  });
}

async function requireInViewport({ op, tab }: Action, points: Point[]): Promise<void> {
  if (points.length === 0) return;
  const { width, height } = await tab.frames.inMain(op, (world) => world.call(op, 'viewport'));
  const outside = points.find(({ x, y }) => x < 0 || y < 0 || x >= width || y >= height);
  if (!outside) return;
  throw new Refusal(
    'not_visible',
    `${outside.x},${outside.y} is outside the viewport of ${width}x${height}.`,
    'scroll',
  );
}

function keyCommand(name: 'keydown' | 'keyup', summary: string): Command {
  return rawCommand({
    name,
    summary,
    examples: [`${name} Shift`],
    args: z.object({ key: z.string() }),
    positionals: ['key'],
    chord: name === 'keydown' ? ({ key }) => key : undefined,
    async send({ op, tab }, { key }) {
      for (const part of parseChord(key)) await tab.keyboard[name === 'keydown' ? 'down' : 'up'](op, part);
    },
    done: ({ key }) => `${name === 'keydown' ? 'holding' : 'released'} ${parseChord(key).join('+')}`,
  });
}

const mouseCommands = [
  rawCommand({
    name: 'mouse click',
    summary: 'Click at a point of the viewport, in CSS pixels',
    examples: ['mouse click 320 240', 'mouse click 320 240 --count 2'],
    args: z.object({
      x,
      y,
      button,
      count: z.number().int().min(1).max(3).default(1).describe('2 for a double click'),
      delay: z.number().min(0).max(10_000).optional().describe('Milliseconds to hold the button down'),
    }),
    positionals: ['x', 'y'],
    points: (point) => [point],
    expectsChange: true,
    async send({ op, tab }, { x, y, button, count, delay }) {
      if (!delay || count > 1) return tab.mouse.click(op, { x, y }, button, count);
      await tab.mouse.down(op, button, { x, y });
      await op.pause(delay);
      await tab.mouse.up(op, button);
    },
    done: ({ x, y }) => `clicked at ${x},${y}`,
  }),
  rawCommand({
    name: 'mouse move',
    summary: 'Move the pointer to a point',
    examples: ['mouse move 320 240 --steps 10'],
    args: z.object({ x, y, steps: z.number().int().min(1).max(200).default(1).describe('How many moves to take') }),
    positionals: ['x', 'y'],
    send: ({ op, tab }, { x, y, steps }) => tab.mouse.move(op, { x, y }, steps),
    done: ({ x, y }) => `moved the pointer to ${x},${y}`,
  }),
  ...(['down', 'up'] as const).map((way) =>
    rawCommand({
      name: `mouse ${way}`,
      summary: way === 'down' ? 'Press a mouse button, and hold it' : 'Release a mouse button',
      examples: [`mouse ${way}`],
      args: z.object({ button }),
      positionals: ['button'],
      send: ({ op, tab }, { button }) => tab.mouse[way](op, button),
      done: ({ button }) => `${way === 'down' ? 'holding' : 'released'} the ${button} button`,
    }),
  ),
  rawCommand({
    name: 'mouse drag',
    summary: 'Drag from one point to another',
    examples: ['mouse drag 100 100 400 250'],
    args: z.object({ x, y, toX: x, toY: y }),
    positionals: ['x', 'y', 'toX', 'toY'],
    points: (point) => [point],
    async send({ op, tab: { mouse } }, { x, y, toX, toY }) {
      await mouse.down(op, 'left', { x, y });
      await mouse.move(op, { x: toX, y: toY }, SWIPE_MOVES);
      await mouse.up(op, 'left');
    },
    done: ({ x, y, toX, toY }) => `dragged from ${x},${y} to ${toX},${toY}`,
  }),
  rawCommand({
    name: 'mouse wheel',
    summary: 'Turn the wheel where the pointer is',
    examples: ['mouse wheel 400'],
    args: z.object({ deltaY: y, deltaX: x.default(0) }),
    positionals: ['deltaY', 'deltaX'],
    async send({ op, tab }, { deltaX, deltaY }) {
      await tab.mouse.wheel(op, deltaX, deltaY);
      // The compositor scrolls first, and the page hears of it with its next frames.
      await tab.frames.inMain(op, (world) => world.call(op, 'scrollEnd'));
    },
    done: ({ deltaX, deltaY }) => `turned the wheel by ${deltaX},${deltaY}`,
  }),
];

const tap = defineCommand({
  ...raw,
  name: 'tap',
  summary: 'Touch an element, or a point',
  examples: ['tap e12', 'tap 320,240', 'tap 320,600 --to 320,200'],
  args: z.object({
    target: z.string().describe('A target, or X,Y'),
    to: position.optional().describe('Swipe to this X,Y'),
  }),
  positionals: ['target'],
  run: (call, { target, to }) =>
    act(
      call,
      async (action) => {
        const from = position.safeParse(target).success ? pointOf(target) : undefined;
        const end = pointOf(to);
        if (!from && end) throw new Refusal('invalid_arguments', 'A swipe starts at X,Y.');
        if (!from) return tapOn(action, await action.find(target));
        const step = action.describe('tap', undefined, { ...from, to: end });
        await requireInViewport(action, [from]);
        await action.send((op) => action.tab.mouse.touch(op, end ? pathBetween(from, end) : [from]));
        return { input: { kind: 'other', text: end ? `swiped from ${target} to ${to}` : `tapped at ${target}` }, step };
      },
      { tellsOfNoChange: true },
    ),
});

function pathBetween(from: Point, to: Point): Point[] {
  const shares = Array.from({ length: SWIPE_MOVES + 1 }, (_, step) => step / SWIPE_MOVES);
  return shares.map((share) => ({ x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }));
}

const keyboardType = defineCommand({
  ...raw,
  name: 'keyboard type',
  summary: 'Type into whatever has the focus',
  examples: ['keyboard type "hello"'],
  args: z.object({ text: z.string() }),
  positionals: ['text'],
  input: 'text',
  needs: () => ({ keys: 'text' }),
  run: (call, { text }) => act(call, (action) => typeIntoFocus(action, text)),
});

export default {
  commands: [
    ...mouseCommands,
    tap,
    keyboardType,
    keyCommand('keydown', 'Press a key, and hold it'),
    keyCommand('keyup', 'Release a key'),
  ],
  tools: [],
} satisfies CommandSet;
