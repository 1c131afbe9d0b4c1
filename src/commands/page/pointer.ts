import { z } from 'zod';
import { drag as dragElement, drop as dropOn } from '../../engine/actions/drag.ts';
import { click as clickOn, hover as hoverOver, setChecked } from '../../engine/actions/pointer.ts';
import { scroll as scrollBy, scrollTo } from '../../engine/actions/scroll.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { type Command, type CommandSet, defineCommand, defineTool } from '../define.ts';
import { act, acting, pointOf, position, target } from './common.ts';

const pointing = { ...acting, topic: 'Point' };
const TELLING = { tellsOfNoChange: true };
const within = position.optional().describe('X,Y from the element’s top left corner');
const domEvents = z.boolean().optional().describe('Send synthetic DOM events, which reach what no pointer can');
export const button = z.enum(['left', 'right', 'middle']);
const modifiers = z.array(z.enum(['Alt', 'Control', 'ControlOrMeta', 'Meta', 'Shift']));

function clickCommand(name: 'click' | 'dblclick', summary: string, examples: string[]): Command {
  return defineCommand({
    ...pointing,
    name,
    summary,
    examples,
    args: z.object({
      target,
      button: button.optional().describe('The mouse button'),
      modifiers: modifiers.optional().describe('A key to hold; may be repeated'),
      position: within,
      domEvents,
    }),
    positionals: ['target'],
    run(call, args) {
      const options = { ...args, position: pointOf(args.position), double: name === 'dblclick' };
      return act(call, async (action) => clickOn(action, await action.find(args.target), options), TELLING);
    },
  });
}

function checkCommand(name: 'check' | 'uncheck', summary: string): Command {
  return defineCommand({
    ...pointing,
    name,
    summary,
    examples: [`${name} e7`],
    args: z.object({ target, domEvents }),
    positionals: ['target'],
    run: (call, args) =>
      act(call, async (action) => setChecked(action, await action.find(args.target), name === 'check', args.domEvents)),
  });
}

const hover = defineCommand({
  ...pointing,
  name: 'hover',
  summary: 'Move the pointer over an element',
  examples: ['hover e4'],
  args: z.object({ target, position: within }),
  positionals: ['target'],
  run: (call, args) =>
    act(call, async (action) => hoverOver(action, await action.find(args.target), pointOf(args.position)), TELLING),
});

const scroll = defineCommand({
  ...pointing,
  name: 'scroll',
  summary: 'Scroll the page or a box, and get what comes into view',
  examples: ['scroll down', 'scroll down 300 -s e9', 'scroll bottom'],
  args: z.object({
    direction: z.enum(['up', 'down', 'left', 'right', 'top', 'bottom']),
    pixels: z.number().positive().optional().describe('How far (default: a screen)'),
    scope: target.optional().describe('The box to scroll, or an element in it'),
  }),
  positionals: ['direction', 'pixels'],
  short: { scope: 's' },
  run: (call, { direction, pixels, scope }) =>
    act(call, async (action) =>
      scrollBy(action, direction, pixels, scope ? await action.find(scope, 'part') : undefined),
    ),
});

const scrollIntoView = defineCommand({
  ...pointing,
  name: 'scrollintoview',
  summary: 'Scroll to an element. Actions do this by themselves',
  examples: ['scrollintoview e40'],
  args: z.object({ target }),
  positionals: ['target'],
  run: (call, args) => act(call, async (action) => scrollTo(action, await action.find(args.target, 'part'))),
});

const drag = defineCommand({
  ...pointing,
  name: 'drag',
  summary: 'Drag one element onto another',
  examples: ['drag e3 e9', 'drag e3 e20 --to-position 200,120'],
  args: z.object({
    from: target,
    to: target,
    fromPosition: position.optional().describe('X,Y within the element that is dragged'),
    toPosition: position.optional().describe('X,Y within the element that it is dropped on'),
  }),
  positionals: ['from', 'to'],
  run: (call, args) =>
    act(
      call,
      async (action) => {
        const from = { element: await action.find(args.from), position: pointOf(args.fromPosition) };
        return dragElement(action, from, { element: await action.find(args.to), position: pointOf(args.toPosition) });
      },
      TELLING,
    ),
});

const dropData = z.record(z.string(), z.string()).optional();

const drop = defineCommand({
  ...pointing,
  name: 'drop',
  summary: 'Drop files or data on an element',
  examples: ['drop e5 photo.png', 'drop e5 --data text/plain=hello'],
  args: z.object({
    target,
    files: z.array(z.string()).optional(),
    data: dropData.describe('TYPE=TEXT; may be repeated'),
  }),
  positionals: ['target', 'files'],
  paths: { files: 'read' },
  run(call, { target, files = [], data = {} }) {
    if (files.length + Object.keys(data).length === 0)
      throw new Refusal('invalid_arguments', 'drop needs files or data.');
    return act(call, async (action) => dropOn(action, await action.find(target), files, data), TELLING);
  },
});

const clickTool = defineTool({
  name: 'browser_click',
  description: 'Click an element, and get what changed.',
  args: z.object({
    target: target.describe('Ref (e12), button "Save", text=Save, or CSS'),
    doubleClick: z.boolean().optional(),
    button: button.optional(),
    modifiers: modifiers.optional(),
  }),
  readOnly: false,
  invocation: ({ doubleClick, ...args }) => ({ command: doubleClick ? 'dblclick' : 'click', args }),
});

const hoverTool = defineTool({
  name: 'browser_hover',
  description: 'Hover over an element.',
  args: z.object({ target }),
  readOnly: false,
  invocation: (args) => ({ command: 'hover', args }),
});

const dragTool = defineTool({
  name: 'browser_drag',
  description: 'Drag one element onto another.',
  args: z.object({
    startTarget: target,
    endTarget: target,
    endPosition: position.optional().describe('X,Y within it'),
  }),
  readOnly: false,
  invocation: (args) => ({
    command: 'drag',
    args: { from: args.startTarget, to: args.endTarget, toPosition: args.endPosition },
  }),
});

const dropTool = defineTool({
  name: 'browser_drop',
  description: 'Drop files, or data by MIME type, on an element.',
  args: z.object({ target, paths: z.array(z.string()).optional(), data: dropData }),
  readOnly: false,
  invocation: ({ paths, ...args }) => ({ command: 'drop', args: { ...args, files: paths } }),
});

const scrollTool = defineTool({
  name: 'browser_scroll',
  description: 'Scroll the page or a box by a screen.',
  args: z.object({ direction: z.enum(['up', 'down', 'left', 'right', 'top', 'bottom']), target: target.optional() }),
  readOnly: false,
  invocation: ({ direction, target }) => ({ command: 'scroll', args: { direction, scope: target } }),
});

export default {
  commands: [
    clickCommand('click', 'Click an element', ['click e12', `click 'button "Save"'`, 'click e12 --button right']),
    clickCommand('dblclick', 'Double-click an element', ['dblclick e12']),
    hover,
    checkCommand('check', 'Tick a checkbox, radio button or switch'),
    checkCommand('uncheck', 'Untick a checkbox or switch'),
    scroll,
    scrollIntoView,
    drag,
    drop,
  ],
  tools: [clickTool, hoverTool, dragTool, dropTool, scrollTool],
} satisfies CommandSet;
