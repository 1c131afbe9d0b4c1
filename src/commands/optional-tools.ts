// Playwright MCP's tools that a server lists only with `--caps`, each as the command that does its job.
import { z } from 'zod';
import type { Capability } from '../protocol/catalogue.ts';
import { type CommandSet, defineTool, type Invocation, type Tool } from './define.ts';

type Shape = z.ZodRawShape;

const text = z.string();
const number = z.number();
const filename = text.optional();
const button = z.enum(['left', 'right', 'middle']).optional();
const VERIFY_MS = 3000;

function toolsOf(capability: Capability) {
  const tool =
    (readOnly: boolean) =>
    <Args extends Shape>(
      name: string,
      description: string,
      shape: Args,
      invocation: (args: z.output<z.ZodObject<Args>>) => [string, object],
    ): Tool =>
      defineTool({
        name: `browser_${name}`,
        description,
        args: z.object(shape),
        readOnly,
        capability,
        invocation(given): Invocation {
          const [command, args] = invocation(given);
          return { command, args: { ...args } };
        },
      });
  return { reads: tool(true), changes: tool(false) };
}

function visionTools(): Tool[] {
  const { changes } = toolsOf('vision');
  const point = { x: number, y: number };
  return [
    changes('mouse_move_xy', 'Move the pointer to a point.', point, (args) => ['mouse move', args]),
    changes(
      'mouse_click_xy',
      'Click at a point of the viewport.',
      { ...point, button, clickCount: number.optional(), delay: number.optional() },
      ({ clickCount, ...args }) => ['mouse click', { ...args, count: clickCount }],
    ),
    changes(
      'mouse_drag_xy',
      'Drag from one point to another.',
      { startX: number, startY: number, endX: number, endY: number },
      (args) => ['mouse drag', { x: args.startX, y: args.startY, toX: args.endX, toY: args.endY }],
    ),
    changes('mouse_down', 'Press a mouse button.', { button }, (args) => ['mouse down', args]),
    changes('mouse_up', 'Release a mouse button.', { button }, (args) => ['mouse up', args]),
    changes('mouse_wheel', 'Turn the wheel.', { deltaX: number.optional(), deltaY: number.default(0) }, (args) => [
      'mouse wheel',
      args,
    ]),
  ];
}

function networkTools(): Tool[] {
  const { reads, changes } = toolsOf('network');
  const route = {
    pattern: text.describe('Such as **/api/users'),
    status: number.optional(),
    body: text.optional(),
    contentType: text.optional(),
    headers: z.array(text).optional().describe('Name: value'),
    removeHeaders: text.optional().describe('Names, with commas'),
  };
  return [
    changes('network_state_set', 'Go offline or online.', { state: z.enum(['online', 'offline']) }, ({ state }) => [
      'set offline',
      { state: state === 'offline' ? 'on' : 'off' },
    ]),
    changes('route', 'Mock or change matching requests.', route, ({ headers, removeHeaders, ...args }) => [
      'network route',
      { ...args, header: headers, removeHeader: removeHeaders?.split(/\s*,\s*/) },
    ]),
    reads('route_list', 'List the routes.', {}, () => ['network routes', {}]),
    changes('unroute', 'Remove a route, or all.', { pattern: text.optional() }, (args) => ['network unroute', args]),
  ];
}

function storageTools(): Tool[] {
  const { reads, changes } = toolsOf('storage');
  const place = { domain: text.optional(), path: text.optional() };
  const flags = {
    expires: number.optional(),
    httpOnly: z.boolean().optional(),
    secure: z.boolean().optional(),
    sameSite: z.enum(['Strict', 'Lax', 'None']).optional(),
  };
  const areas = (['local', 'session'] as const).flatMap((area) => [
    reads(`${area}storage_list`, `List ${area}Storage.`, {}, () => ['storage get', { area }]),
    reads(`${area}storage_get`, 'Get an entry.', { key: text }, (args) => ['storage get', { area, ...args }]),
    changes(`${area}storage_set`, 'Set an entry.', { key: text, value: text }, (args) => [
      'storage set',
      { area, ...args },
    ]),
    changes(`${area}storage_delete`, 'Delete an entry.', { key: text }, (args) => ['storage clear', { area, ...args }]),
    changes(`${area}storage_clear`, 'Delete all entries.', {}, () => ['storage clear', { area }]),
  ]);
  return [
    reads('cookie_list', 'List the cookies of this session’s sites, without their values.', place, (args) => [
      'cookies',
      args,
    ]),
    reads('cookie_get', 'Get a cookie with its value.', { name: text }, (args) => [
      'cookies',
      { ...args, reveal: true },
    ]),
    changes('cookie_set', 'Set a cookie.', { name: text, value: text, ...place, ...flags }, (args) => [
      'cookies set',
      args,
    ]),
    changes('cookie_delete', 'Delete a cookie.', { name: text, ...place }, (args) => ['cookies clear', args]),
    changes('cookie_clear', 'Delete the cookies of this session’s sites.', {}, () => ['cookies clear', {}]),
    changes('storage_state', 'Save cookies and localStorage to a file.', { filename }, (args) => [
      'state save',
      { output: args.filename },
    ]),
    changes('set_storage_state', 'Load such a file.', { filename: text }, (args) => ['state load', args]),
    ...areas,
  ];
}

function devtoolsTools(): Tool[] {
  const { changes } = toolsOf('devtools');
  const film = {
    filename,
    size: z.object({ width: number, height: number }).optional(),
    fps: number.optional(),
    cursor: z.boolean().optional(),
  };
  return [
    changes('start_tracing', 'Begin a Playwright trace.', {}, () => ['trace start', {}]),
    changes('stop_tracing', 'End the trace, and get its file.', {}, () => ['trace stop', {}]),
    changes('start_video', 'Begin to film the tab.', film, ({ filename, size, fps }) => [
      'video start',
      { output: filename, fps, size: size && `${size.width}x${size.height}` },
    ]),
    changes('stop_video', 'End the film, and get its file.', {}, () => ['video stop', {}]),
  ];
}

function testingTools(): Tool[] {
  const { reads } = toolsOf('testing');
  const verify = (args: object): [string, object] => ['wait', { ...args, within: VERIFY_MS }];
  return [
    reads('generate_locator', 'Get a Playwright locator for an element.', { target: text }, (args) => [
      'get locator',
      args,
    ]),
    reads(
      'verify_element_visible',
      'Check that an element is visible.',
      { role: text, accessibleName: text },
      ({ role, accessibleName }) =>
        verify({ target: `getByRole(${JSON.stringify(role)}, { name: ${JSON.stringify(accessibleName)} })` }),
    ),
    reads('verify_text_visible', 'Check that the page shows a text.', { text }, verify),
    reads(
      'verify_list_visible',
      'Check that a list shows these items.',
      { target: text, items: z.array(text) },
      ({ target, items }) => verify({ target, contains: items }),
    ),
    reads(
      'verify_value',
      'Check a field’s value; true or false for a checkbox.',
      { target: text, value: text, type: text.optional() },
      ({ target, value }) => verify({ target, value }),
    ),
  ];
}

const pdfTool = toolsOf('pdf').changes('pdf_save', 'Print the page to a PDF file.', { filename }, (args) => [
  'pdf',
  { output: args.filename },
]);

export default {
  commands: [],
  tools: [...visionTools(), pdfTool, ...networkTools(), ...storageTools(), ...devtoolsTools(), ...testingTools()],
} satisfies CommandSet;
