import { z } from 'zod';
import { boxOf } from '../../engine/capture.ts';
import { addressOf, locate, queryAll } from '../../engine/locate.ts';
import { heightOf, widthOf } from '../../geometry/rects.ts';
import { parseTarget } from '../../parsers/target.ts';
import { PAGE } from '../../programs/replay/entry.ts';
import { locatorCode } from '../../programs/replay/locator.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Outcome } from '../../render/outcome.ts';
import { view } from '../../render/outcome.ts';
import { textView } from '../../render/text.ts';
import { UNDRAWN_LINES } from '../../text/shorten.ts';
import { mention, plain } from '../../view/line.ts';
import { type Command, type CommandSet, defineCommand } from '../define.ts';
import { looking, target } from './common.ts';

const getting = { ...looking, topic: 'Get' };

function textOutcome(value: string, fileName: string): Outcome<string> {
  return { text: textView(value || '(empty)', fileName), value };
}

function contentCommand(kind: 'text' | 'html', summary: string, fileName: string): Command {
  const name = `get ${kind}`;
  return defineCommand({
    ...getting,
    name,
    summary,
    examples: [`${name} e5`],
    args: z.object({ target }),
    positionals: ['target'],
    result: z.string(),
    async run(call, { target }) {
      const { world, handle } = await locate(call.op, await call.tab(), target);
      return textOutcome((await world.call(call.op, 'property', handle, kind)) ?? '', fileName);
    },
  });
}

const fieldValue = defineCommand({
  ...getting,
  name: 'get value',
  summary: 'A field’s value; never a password',
  examples: ['get value e5'],
  args: z.object({ target }),
  positionals: ['target'],
  result: z.union([z.string(), z.boolean()]),
  async run(call, { target }) {
    const { world, handle, node } = await locate(call.op, await call.tab(), target);
    const field = await world.call(call.op, 'field', handle);
    if (field.kind === 'none' && node.value === undefined)
      throw new Refusal('unsupported', `${mention(node)} has no value.`, 'get text');
    if (field.kind === 'toggle') return { text: String(field.checked), value: field.checked };
    const value = (await world.call(call.op, 'property', field.node.handle ?? handle, 'value')) ?? '';
    const isCut = field.kind === 'code' && value.includes(UNDRAWN_LINES);
    return { ...textOutcome(value, 'value.txt'), partial: isCut || undefined };
  },
});

const attribute = defineCommand({
  ...getting,
  name: 'get attr',
  summary: 'An element’s attribute',
  examples: ['get attr e5 href'],
  args: z.object({ target, name: z.string() }),
  positionals: ['target', 'name'],
  result: z.string().nullable(),
  async run(call, { target, name }) {
    const { world, handle, node } = await locate(call.op, await call.tab(), target);
    const value = await world.call(call.op, 'property', handle, 'attr', name);
    return value === null ? { text: `${mention(node)} has no such attribute`, value } : textOutcome(value, 'attr.txt');
  },
});

const count = defineCommand({
  ...getting,
  name: 'get count',
  summary: 'How many elements match, in all frames, seen or not',
  examples: ['get count "tbody tr"'],
  args: z.object({ target }),
  positionals: ['target'],
  result: z.number(),
  async run(call, args) {
    const { op } = call;
    const tab = await call.tab();
    const target = parseTarget(args.target);
    if (target.kind === 'ref') return locate(op, tab, args.target).then(() => ({ text: '1', value: 1 }));
    const parts = await queryAll(op, tab, target);
    const value = parts.reduce((sum, { answer }) => sum + answer.count, 0);
    return { text: String(value), value };
  },
});

const box = defineCommand({
  ...getting,
  name: 'get box',
  summary: 'An element’s x, y, width and height in the viewport',
  examples: ['get box e5'],
  args: z.object({ target }),
  positionals: ['target'],
  result: z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() }),
  async run(call, { target }) {
    const element = await locate(call.op, await call.tab(), target);
    const rect = await boxOf(call.op, element);
    if (!rect) throw new Refusal('not_visible', `${mention(element.node)} is not rendered.`);
    const value = { x: rect.left, y: rect.top, width: widthOf(rect), height: heightOf(rect) };
    return {
      text: Object.entries(value)
        .map(([name, length]) => `${name}=${Number(length.toFixed(1))}`)
        .join(' '),
      value,
    };
  },
});

const locator = defineCommand({
  ...getting,
  name: 'get locator',
  summary: 'A lasting Playwright locator for an element',
  examples: ['get locator e5'],
  args: z.object({ target }),
  positionals: ['target'],
  result: z.string(),
  async run(call, { target }) {
    const address = await addressOf(call.op, await locate(call.op, await call.tab(), target));
    const code = view(address, (masked) => {
      const value = locatorCode(masked).replaceAll(PAGE, 'page');
      return { text: plain(value), value };
    });
    return { text: code };
  },
});

const url = defineCommand({
  ...getting,
  name: 'get url',
  summary: 'The page’s address',
  examples: ['get url'],
  args: z.object({}),
  blockedByDialog: false,
  result: z.string(),
  async run(call) {
    const value = (await call.tab()).info.url;
    return { text: view(value, plain), value };
  },
});

const title = defineCommand({
  ...getting,
  name: 'get title',
  summary: 'The page’s title',
  examples: ['get title'],
  args: z.object({}),
  result: z.string(),
  async run(call) {
    const value = await (await call.tab()).frames.inMain(call.op, (world) => world.call(call.op, 'title'));
    return textOutcome(value, 'title.txt');
  },
});

export default {
  commands: [
    contentCommand('text', 'An element’s text', 'text.txt'),
    fieldValue,
    attribute,
    contentCommand('html', 'An element’s HTML', 'html.html'),
    count,
    box,
    locator,
    url,
    title,
  ],
  tools: [],
} satisfies CommandSet;
