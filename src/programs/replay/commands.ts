import { parseChord } from '../../engine/keys.ts';
import { parseTarget } from '../../parsers/target.ts';
import type { Point } from '../../protocol/page-tree.ts';
import type { Step } from '../../protocol/step.ts';
import type { TextMatch } from '../../protocol/target.ts';
import { type Action, type Entry, PAGE, SECRET } from './entry.ts';
import { literal } from './literal.ts';
import { locatorCode } from './locator.ts';

/** The arguments that commands put in their steps. */
interface Args extends Partial<Point> {
  url?: string;
  text?: string;
  secret?: string;
  key?: string;
  code?: string;
  button?: string;
  count?: number;
  modifiers?: string[];
  position?: Point;
  fromPosition?: Point;
  toPosition?: Point;
  domEvents?: boolean;
  values?: string[];
  native?: boolean;
  files?: string[];
  isField?: boolean;
  direction?: string;
  pixels?: number;
  steps?: number;
  toX?: number;
  toY?: number;
  deltaX?: number;
  deltaY?: number;
  target?: string;
  state?: string;
  gone?: string;
  fn?: string;
}

interface Given {
  /** The element's locator. */
  on: string;
  to: string;
  /** The text to type, as code. */
  text: string;
  args: Args;
}

const MOUSE = `${PAGE}.mouse`;
const KEYBOARD = `${PAGE}.keyboard`;
const SCREEN_PIXELS = 700;
const TO_THE_END = 1e7;
const DRAG_MOVES = 8;

/** Arguments at the end that say nothing are left out. */
function call(receiver: string, method: string, ...args: unknown[]): string {
  const written = args.map((arg) => literal(arg));
  while (/^(undefined|\{\})$/.test(written.at(-1) ?? '')) written.pop();
  return `${receiver}.${method}(${written.join(', ')})`;
}

const unlessLeft = (button?: string): string | undefined => (button === 'left' ? undefined : button);
const chord = (key = ''): string => (/ControlOrMeta/i.test(key) ? key : parseChord(key).join('+'));

function click(method: string) {
  return ({ on, args: { button, modifiers, position, domEvents } }: Given): string =>
    domEvents
      ? call(on, 'dispatchEvent', method)
      : call(on, method, { button: unlessLeft(button), modifiers: modifiers?.map(chord), position });
}

function select({ on, args: { values = [], native } }: Given): string[] {
  if (native) return [call(on, 'selectOption', values.length === 1 ? values[0] : values)];
  const scope = on.match(/^.*\.contentFrame\(\)/)?.[0] ?? PAGE;
  const options = values.map((name) => call(scope, 'getByRole', 'option', { name, exact: true }));
  return [on, ...options].map((locator) => `${locator}.click()`);
}

function scroll({ on, args: { direction = 'down', pixels = SCREEN_PIXELS } }: Given): string[] {
  const distance = (/top|bottom/.test(direction) ? TO_THE_END : pixels) * (/up|left|top/.test(direction) ? -1 : 1);
  const delta = /left|right/.test(direction) ? [distance, 0] : [0, distance];
  if (on) return [`${on}.hover()`, call(MOUSE, 'wheel', ...delta)];
  return [`${PAGE}.evaluate(() => scrollBy(${delta.join(', ')}))`];
}

/** The command takes an expression, statements or a function, and Playwright's `evaluate` only some of these. */
function evaluate({ on, args: { code = '' } }: Given): string {
  const isFunction = /^\s*(async\s*)?(function\b|\([^()]*\)\s*=>|[\w$]+\s*=>)/.test(code);
  const bare = code.replace(/[\s;]+$/, '');
  if (on)
    return `${on}.evaluate(new Function('element', ${literal(`return (${bare}\n)${isFunction ? '(element)' : ''}`)}))`;
  if (isFunction) return call(PAGE, 'evaluate', `(${bare}\n)()`);
  return call(PAGE, 'evaluate', /\b(await|return)\b/.test(code) ? `(async () => {${code}\n})()` : code);
}

/** Undefined for a ref, which meant something only at the time. */
function targetCode(given: string): string | undefined {
  const target = parseTarget(given);
  const matching = (match: TextMatch): [unknown, { exact?: true }] =>
    'regex' in match ? [new RegExp(match.regex, match.flags), {}] : [match.text, match.exact ? { exact: true } : {}];
  if (target.kind === 'ref') return undefined;
  if (target.kind === 'css') return call(PAGE, 'locator', target.selector);
  if (target.kind === 'testId') return call(PAGE, 'getByTestId', target.id);
  if (target.kind !== 'role') {
    const method = { text: 'getByText', label: 'getByLabel', placeholder: 'getByPlaceholder' }[target.kind];
    return call(PAGE, method, ...matching(target.text));
  }
  const [name, exact] = target.name ? matching(target.name) : [];
  return call(PAGE, 'getByRole', target.role, { name, ...exact });
}

function wait({ args: { target, state = 'visible', text, gone, url, fn } }: Given): string[] {
  const showing = (words: string): string => `${call(PAGE, 'getByText', words)}.visible().first()`;
  const isPause = /^\d+$/.test(target ?? '');
  const element = target && !isPause && /^(visible|hidden|attached|detached)$/.test(state) && targetCode(target);
  const pattern = url?.match(/^\/(.*[\\^$|()[\]+].*)\/([imsu]*)$/);
  const parts = url?.split(/\*+/).map((part) => part.replace(/[\\^$.|?+()[\]{}]/g, '\\$&'));
  return [
    isPause && call(PAGE, 'waitForTimeout', Number(target)),
    parts && call(PAGE, 'waitForURL', new RegExp(pattern?.[1] ?? parts.join('.*'), pattern?.[2])),
    gone && call(showing(gone), 'waitFor', { state: 'hidden' }),
    text && call(showing(text), 'waitFor'),
    element && call(`${element}.first()`, 'waitFor', { state }),
    fn && call(PAGE, 'waitForFunction', /=>|^\s*function\b/.test(fn) ? `(${fn}\n)()` : fn),
  ].filter((code) => typeof code === 'string');
}

/** The Playwright calls that do what each command did. */
const CALLS: Record<string, (given: Given) => string | string[]> = {
  open: ({ args }) => call(PAGE, 'goto', args.url),
  back: () => call(PAGE, 'goBack'),
  forward: () => call(PAGE, 'goForward'),
  reload: () => call(PAGE, 'reload'),
  click: click('click'),
  dblclick: click('dblclick'),
  hover: ({ on, args: { position } }) => call(on, 'hover', { position }),
  check: ({ on }) => call(on, 'check'),
  uncheck: ({ on }) => call(on, 'uncheck'),
  fill: ({ on, text }) => `${on}.fill(${text})`,
  type: ({ on, text }) => [call(on, 'press', 'End'), `${on}.pressSequentially(${text})`],
  press: ({ on, args }) => call(on || KEYBOARD, 'press', chord(args.key)),
  select,
  scroll,
  scrollintoview: ({ on }) => call(on, 'scrollIntoViewIfNeeded'),
  drag: ({ on, to, args }) =>
    `${on}.dragTo(${to}, ${literal({ sourcePosition: args.fromPosition, targetPosition: args.toPosition, steps: DRAG_MOVES })})`,
  eval: evaluate,
  wait,
  'keyboard type': ({ text }) => `${KEYBOARD}.type(${text})`,
  keydown: ({ args }) => parseChord(args.key ?? '').map((key) => call(KEYBOARD, 'down', key)),
  keyup: ({ args }) => parseChord(args.key ?? '').map((key) => call(KEYBOARD, 'up', key)),
  'mouse click': ({ args: { x, y, button, count } }) =>
    call(MOUSE, 'click', x, y, { button: unlessLeft(button), clickCount: count === 1 ? undefined : count }),
  'mouse move': ({ args: { x, y, steps } }) => call(MOUSE, 'move', x, y, { steps: steps === 1 ? undefined : steps }),
  'mouse down': ({ args }) => call(MOUSE, 'down', { button: unlessLeft(args.button) }),
  'mouse up': ({ args }) => call(MOUSE, 'up', { button: unlessLeft(args.button) }),
  'mouse wheel': ({ args }) => call(MOUSE, 'wheel', args.deltaX, args.deltaY),
  'mouse drag': ({ args: { x, y, toX, toY } }) => [
    call(MOUSE, 'move', x, y),
    call(MOUSE, 'down'),
    call(MOUSE, 'move', toX, toY, { steps: DRAG_MOVES }),
    call(MOUSE, 'up'),
  ],
};

/** A command's step, as the entries that repeat it. */
export function entriesOf(step: Step, place: Pick<Action, 'tab' | 'url'>): Entry[] {
  const { action } = step;
  const { tab } = place;
  const args: Args = step.args;
  const on = step.element ? locatorCode(step.element) : '';
  const acting = (code: string): Action => ({ type: 'action', ...place, code });

  if (action.startsWith('dialog '))
    return [{ type: 'dialog', tab, accept: action === 'dialog accept', text: args.text }];
  if (action === 'upload') {
    const files = literal(args.files);
    if (args.isField) return [acting(`${on}.setInputFiles(${files})`)];
    return [...(on ? [acting(`${on}.click()`)] : []), { type: 'chooser', tab, files }];
  }
  const write = Object.hasOwn(CALLS, action) ? CALLS[action] : undefined;
  if (!write) return [{ type: 'gap', what: `the command ${action}` }];
  const text = step.secret ? SECRET : literal(args.text);
  return [write({ on, to: step.to ? locatorCode(step.to) : '', text, args })].flat().map((code) => ({
    ...acting(code),
    ...(action === 'open' && { opens: true }),
    ...(action === 'wait' && { waits: true }),
    ...(code.includes(SECRET) && { secret: args.secret ? { name: args.secret } : { field: on } }),
  }));
}
