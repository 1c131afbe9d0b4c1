import { z } from 'zod';
import type { Action } from '../../engine/action.ts';
import type { ActionResult } from '../../engine/action-result.ts';
import { type FoundField, fieldAt } from '../../engine/actions/field.ts';
import { type Filled, fill as fillIn } from '../../engine/actions/fill.ts';
import { setChecked } from '../../engine/actions/pointer.ts';
import { pickOrFill, select as selectIn } from '../../engine/actions/select.ts';
import { type Entry, press as pressKeys, selectWords, type as typeIn } from '../../engine/actions/text.ts';
import { upload as uploadTo } from '../../engine/actions/upload.ts';
import { parseChord } from '../../engine/keys.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { actionOutcome } from '../../render/action.ts';
import { momentsIn } from '../../text/dates.ts';
import { type Call, type Command, type CommandSet, defineCommand, defineTool } from '../define.ts';
import { act, acting, oneOf, target } from './common.ts';

const entering = { ...acting, topic: 'Enter' };
const secret = z.string().optional().describe('The name of a stored secret, in place of the text');
/** The target that stands for the file chooser that is open. */
const CHOOSER = 'chooser';

interface Source {
  text?: string;
  secret?: string;
}

async function entryFor(call: Call, { element }: FoundField, { text = '', secret }: Source): Promise<Entry> {
  return secret === undefined ? { text } : { text: await call.secretFor(secret, element), secret };
}

function textCommand(name: 'fill' | 'type', summary: string, examples: string[]): Command {
  return defineCommand({
    ...entering,
    name,
    summary,
    examples,
    args: z.object({
      target,
      text: z.string().optional(),
      secret,
      submit: z.boolean().optional().describe('Press Enter afterwards'),
    }),
    positionals: ['target', 'text'],
    input: 'text',
    needs: () => (name === 'type' ? { keys: 'text' } : {}),
    run(call, { target, submit, ...source }) {
      oneOf(name, { text: source.text, secret: source.secret });
      return act(call, async function* (action) {
        const found = await fieldAt(action, await action.find(target));
        const entered: Filled = await (name === 'fill' ? fillIn : typeIn)(
          action,
          found,
          await entryFor(call, found, source),
        );
        if (!submit) return yield entered;
        // Submitting may rightly empty the field, so it is read before that.
        yield { ...entered, check: entered.check ?? (await entered.recheck?.()), recheck: undefined };
        yield await pressKeys(
          action,
          'Enter',
          entered.hasLeft ? (await fieldAt(action, found.element)).element : undefined,
        );
      });
    },
  });
}

const formField = z.object({
  target,
  value: z.string().optional(),
  values: z.array(z.string()).optional(),
  secret: z.string().optional(),
});

async function* setField(
  call: Call,
  action: Action,
  { target, value, values, secret }: z.output<typeof formField>,
): AsyncGenerator<ActionResult> {
  const found = await fieldAt(action, await action.find(target));
  const { kind, hasSuggestions, readOnly, isBacked } = found.field;
  const { role } = found.element.node;
  if (values) return yield await selectIn(action, found, values);
  const isChoice = value !== undefined && !momentsIn(value);
  const isRating = /^radio/.test(role) && /^[2-9](\.5)?$/.test(value ?? '');
  const opensList =
    kind === 'dropdown' || (kind === 'text' ? readOnly : kind === 'none' && /button|clickable/.test(role));
  if (value !== undefined && kind === 'toggle' && !isRating)
    yield await setChecked(action, found.element, stateFrom(action, found, value));
  else if (value !== undefined && (kind === 'select' || (isChoice && opensList && !isRating)))
    yield await selectIn(action, found, [value]);
  else if (value && isChoice && role === 'combobox' && !hasSuggestions) yield await pickOrFill(action, found, value);
  else if (value && isChoice && isBacked) yield await selectIn(action, found, [value]);
  else yield await fillIn(action, found, await entryFor(call, found, { text: value, secret }));
}

function stateFrom(action: Action, found: FoundField, value: string): boolean {
  const wanted = /^(true|on|yes|checked|1)$/i.test(value);
  if (wanted || /^(false|off|no|unchecked|0)$/i.test(value)) return wanted;
  throw new Refusal('invalid_arguments', `${action.name(found.element)} takes true or false.`);
}

const fillForm = defineCommand({
  ...entering,
  name: 'fill-form',
  summary: 'Set several fields in one call',
  details: 'Each field is set as by fill or select, and checkboxes take true or false. It stops at the first refusal.',
  examples: ['fill-form e3 "Ada Lovelace" e4 Kenya e5 true', `fill-form --fields '[{"target":"e6","secret":"shop"}]'`],
  args: z.object({
    pairs: z.array(z.string()).optional().describe('A target and its value, for each field'),
    fields: z
      .array(formField)
      .optional()
      .describe('The same as JSON: target, and value, values (a list’s options) or secret'),
  }),
  positionals: ['pairs'],
  input: 'fields',
  async run(call, { pairs = [], fields = [] }) {
    const paired = pairs.flatMap((word, index) => (index % 2 === 0 ? { target: word, value: pairs[index + 1] } : []));
    const all: z.output<typeof formField>[] = [...paired, ...fields];
    if (all.length === 0) throw new Refusal('invalid_arguments', 'fill-form needs a target and a value.');
    for (const { target, value, values, secret } of all)
      oneOf(`The field ${JSON.stringify(target.slice(0, 60))}`, { value, ...(values && { values }), secret });
    const tab = await call.tab();
    const waiting = [...all];
    const performed = await call.perform(tab, {}, async function* (action) {
      for (let field = waiting.shift(); field; field = waiting.shift()) yield* setField(call, action, field);
    });
    const isCutShort = waiting.length > 0 && waiting.length < all.length;
    return actionOutcome(
      tab,
      performed,
      isCutShort ? [`not started: ${waiting.map(({ target }) => target).join(', ')}`] : [],
    );
  },
});

const press = defineCommand({
  ...entering,
  name: 'press',
  summary: 'Press a key or a chord',
  examples: ['press Enter', 'press ControlOrMeta+a', 'press ArrowDown --target e5'],
  args: z.object({ key: z.string(), target: target.optional().describe('Give this element the focus first') }),
  positionals: ['key'],
  needs: ({ key }) => ({ keys: parseChord(key) }),
  run(call, { key, target }) {
    return act(call, async (action) => pressKeys(action, key, target ? await action.find(target) : undefined), {
      tellsOfNoChange: true,
    });
  },
});

const select = defineCommand({
  ...entering,
  name: 'select',
  summary: 'Choose options in a native list or a custom dropdown',
  details: 'An option is named by its label or its value, and one in a cascade by its path. Any others are unselected.',
  examples: ['select e8 Kenya', 'select e9 Red Blue', 'select e7 "Asia > Japan"'],
  args: z.object({ target, values: z.array(z.string()) }),
  positionals: ['target', 'values'],
  run: (call, { target, values }) =>
    act(call, async (action) => selectIn(action, await fieldAt(action, await action.find(target)), values)),
});

const selectText = defineCommand({
  ...entering,
  name: 'select-text',
  summary: 'Select words in an editor, to format or replace them',
  examples: ['select-text e5 "by Friday"', 'select-text e5 draft --nth 2'],
  args: z.object({
    target,
    text: z.string().regex(/\S/, 'expected some words'),
    nth: z.number().int().min(1).optional().describe('Which place, from 1, where the words stand in several'),
  }),
  positionals: ['target', 'text'],
  run: (call, { target, text, nth }) =>
    act(call, async (action) => selectWords(action, await fieldAt(action, await action.find(target)), text, nth)),
});

const upload = defineCommand({
  ...entering,
  name: 'upload',
  summary: 'Give files to a file field, its label, or a button that opens a chooser',
  details: `The target ${CHOOSER} answers the file chooser that a click has opened; without files, it cancels it.`,
  examples: ['upload e6 report.pdf', `upload ${CHOOSER} a.png b.png`],
  args: z.object({ target, files: z.array(z.string()).optional() }),
  positionals: ['target', 'files'],
  safety: 'files',
  paths: { files: 'read' },
  run(call, { target, files = [] }) {
    if (target !== CHOOSER && files.length === 0) {
      throw new Refusal(
        'invalid_arguments',
        'upload needs a target and a file.',
        `upload e6 FILE, or upload ${CHOOSER} FILE`,
      );
    }
    return act(call, async (action) =>
      uploadTo(action, target === CHOOSER ? undefined : await action.find(target), files),
    );
  },
});

const typeTool = defineTool({
  name: 'browser_type',
  description: 'Replace a field’s text.',
  args: z.object({
    target,
    text: z.string().optional(),
    secret: z.string().optional().describe('Stored secret’s name, in place of text'),
    submit: z.boolean().optional().describe('Then press Enter'),
    slowly: z.boolean().optional().describe('Append key by key'),
  }),
  readOnly: false,
  invocation: ({ slowly, ...args }) => ({ command: slowly ? 'type' : 'fill', args }),
});

const fillFormTool = defineTool({
  name: 'browser_fill_form',
  description: 'Set several fields: text, an option’s label, or true/false.',
  // The field's own kind decides how it is set, so `name` and `type` are accepted and passed over.
  args: z.object({ fields: z.array(formField) }),
  readOnly: false,
  invocation: (args) => ({ command: 'fill-form', args }),
});

const pressTool = defineTool({
  name: 'browser_press_key',
  description: 'Press a key or chord: Enter, Control+a.',
  args: z.object({ key: z.string() }),
  readOnly: false,
  invocation: (args) => ({ command: 'press', args }),
});

const selectTool = defineTool({
  name: 'browser_select_option',
  description: 'Choose options in a native or custom dropdown.',
  args: select.args,
  readOnly: false,
  invocation: (args) => ({ command: 'select', args }),
});

const uploadTool = defineTool({
  name: 'browser_file_upload',
  description: 'Give files to a target, or to the open file chooser.',
  args: z.object({ paths: z.array(z.string()).optional(), target: target.optional() }),
  readOnly: false,
  invocation: ({ paths, target = CHOOSER }) => ({ command: 'upload', args: { target, files: paths } }),
});

export default {
  commands: [
    textCommand('fill', 'Set a field, editor, slider, date picker or grid cell', [
      'fill e5 "lost in transit" --submit',
      'fill e7 2027-03-04',
      'fill e6 --secret shop',
      'fill e9 --file query.sql',
    ]),
    textCommand('type', 'Add text key by key', ['type e5 "Berl"']),
    fillForm,
    press,
    select,
    selectText,
    upload,
  ],
  tools: [typeTool, fillFormTool, pressTool, selectTool, uploadTool],
} satisfies CommandSet;
