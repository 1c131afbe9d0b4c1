import type { Field } from '../../protocol/page-api.ts';
import { hasState } from '../../protocol/page-tree.ts';
import { isRefusal, Refusal } from '../../protocol/refusal.ts';
import { counted, mention, quoted, shortened } from '../../view/line.ts';
import { type Likeness, likenessAfterTyping, likenessOf } from '../../view/matchers/entered-text.ts';
import type { Action } from '../action.ts';
import { parseChord } from '../keys.ts';
import type { Located } from '../locate.ts';
import { type FoundField, fieldAt, notFor, whenUsable } from './field.ts';
import { sendClick } from './pointer.ts';

export interface Entry {
  text: string;
  /** The name under which the text is stored. It must then not be repeated, whatever the field is. */
  secret?: string;
}

/** How long an editor may take to carry input over into what it shows. */
const READ_BACK_MS = 300;
const PASTE_MS = 2000;
const PICKER_FORMS: Record<string, string> = {
  date: '2027-03-04',
  time: '13:45',
  'datetime-local': '2027-03-04T13:45',
  month: '2027-03',
  week: '2027-W09',
  color: '#1a73e8',
  range: 'a number on its scale',
};

/** Replaces a field's value, and reads it back. */
export async function fill(action: Action, found: FoundField, entry: Entry): Promise<void> {
  if (!/^(text|rich|code|picker)$/.test(found.field.kind)) throw notFor(action, 'fill', found.element, found.field);
  const { element, field } = await whenUsable(action, found);
  const text = fitted(action, element, field, entry.text);
  const did = stepFor(action, 'fill', { element, field }, { ...entry, text });
  const { keyboard } = action.tab;
  if (field.kind === 'picker') await setPicker(action, element, field, text);
  else {
    await intoField(action, element, 'all', async () => {
      // Editors with a model of their own follow their own command for selecting all, and no other selection.
      if (field.kind !== 'text') await keyboard.press(action.op, parseChord('ControlOrMeta+a'));
      if (text === '') await keyboard.press(action.op, ['Delete']);
      else if (field.kind === 'code') await element.world.call(action.op, 'paste', element.handle, text);
      else await keyboard.insert(action.op, text);
    });
  }
  if (field.kind === 'code' && text !== '' && text !== field.value) await untilPasted(action, element, field);
  const judge = (value: string): Likeness => {
    if (field.kind === 'code') return value === text.replace(/\r\n?/g, '\n') ? 'same' : 'different';
    // A picker has taken the value as it is, and may write it in its own way.
    return likenessOf(value, field.kind === 'picker' ? text.replace(' ', 'T') : text, field.kind === 'rich');
  };
  const check = () => readBack(action, element, { ...entry, text }, judge);
  const note = await check();
  if (field.kind !== 'code') action.checkLater(check);
  did(`${text === '' ? 'cleared' : 'filled'} ${action.name(element)}${note}`);
}

/** Sends a keystroke for each character, after what the field holds. */
export async function type(action: Action, found: FoundField, entry: Entry): Promise<void> {
  const { kind } = found.field;
  const takesKeys = kind === 'none' ? !/^(button|link|heading|img)$/.test(found.element.node.role) : kind !== 'file';
  if (!takesKeys || kind === 'toggle') throw notFor(action, 'type', found.element, found.field);
  const { element, field } = await whenUsable(action, found);
  const did = stepFor(action, 'type', { element, field }, entry);
  const [first, ...rest] = charactersOf(entry.text);
  if (first !== undefined) await intoField(action, element, 'end', () => action.tab.keyboard.type(action.op, first));
  await typeOn(action, rest, 1);
  const after = await action.askAfter((op) => element.world.call(op, 'field', element.handle)).catch(() => undefined);
  // Where the focus has moved on, as it does through the boxes of a code, the changes show where the text went.
  const isCheckable =
    after && hasState(after.node, 'focused') && /text|rich/.test(kind) && !/[\n\r\t]/.test(entry.text);
  const judge = (value: string): Likeness => likenessAfterTyping(value, entry.text, field.value, kind === 'rich');
  const needsLook = isCheckable && entry.text.trim() !== '' && judge(after.value) !== 'same';
  did(`typed into ${action.name(element)}${needsLook ? await readBack(action, element, entry, judge) : ''}`);
}

export function charactersOf(text: string): string[] {
  return [...new Intl.Segmenter().segment(text.replace(/\r\n/g, '\n'))].map(({ segment }) => segment);
}

/** Types into whatever has the focus, and stops when the page is no longer the one that was typed into. */
export async function typeOn(action: Action, characters: string[], alreadyTyped = 0): Promise<void> {
  const { state, keyboard } = action.tab;
  const world = await action.askAfter((op) => action.tab.frames.main(op));
  for (const [index, character] of characters.entries()) {
    if (!world || world.gone || state.isHeld || state.pending) {
      const typed = counted(alreadyTyped + index, 'character');
      throw new Refusal('value_mismatch', `The page left or opened a dialog after ${typed}. The rest was not typed.`);
    }
    await action.send((op) => keyboard.type(op, character));
  }
}

export async function press(action: Action, chord: string, element?: Located): Promise<void> {
  const keys = parseChord(chord);
  const did = action.step('press', element, { key: chord });
  const send = () => action.tab.keyboard.press(action.op, keys);
  if (element) await intoField(action, element, 'keep', send);
  else await action.send(send);
  action.settling.expectsChange = keys.includes('Enter');
  did(`pressed ${keys.join('+')}${element ? ` on ${action.name(element)}` : ''}`);
}

function stepFor(action: Action, name: string, { element, field }: FoundField, { text, secret }: Entry) {
  return secret || field.secret
    ? action.step(name, element, { secret }, { secret: true })
    : action.step(name, element, { text });
}

/** The text as this field can take it. What it would lose is refused before anything is sent. */
function fitted(action: Action, element: Located, field: Field, given: string): string {
  if (field.type === undefined && field.maxLength === undefined) return given;
  // A file or a pipe ends its one line with a line break.
  const line = field.type === undefined ? given : given.replace(/\r?\n$/, '');
  const text = field.kind === 'picker' || field.type === 'number' ? line.trim() : line;
  const refuse = (cause: string, next?: string) =>
    new Refusal('value_mismatch', `${action.name(element)} ${cause}.`, next);
  if (field.type !== undefined && /[\r\n]/.test(text)) throw refuse('holds one line, and the text has several');
  if (field.type === 'number' && text !== '' && !Number.isFinite(Number(text))) throw refuse('takes a number');
  const length = text.replace(/\r\n/g, '\n').length;
  if (field.maxLength !== undefined && field.kind === 'text' && field.type !== 'number' && length > field.maxLength) {
    const next = field.maxLength === 1 ? 'use type, which follows the focus from box to box' : 'shorten the text';
    throw refuse(`takes ${counted(field.maxLength, 'character')}, and the text has ${length}`, next);
  }
  return text;
}

async function setPicker(action: Action, element: Located, { type = '' }: Field, value: string): Promise<void> {
  const hadSent = action.sent;
  if ((await action.send((op) => element.world.call(op, 'setPicker', element.handle, value))) !== false) return;
  action.sent = hadSent;
  const cause = `${action.name(element)} cannot hold ${quoted(shortened(value, 60))}.`;
  throw new Refusal('value_mismatch', cause, `give a value such as ${PICKER_FORMS[type]}`);
}

/** Gives the focus and sends input, which a guard stops if the page has moved the focus away in between. */
async function intoField(action: Action, element: Located, caret: 'all' | 'end' | 'keep', input: () => Promise<void>) {
  const { world, handle } = element;
  const focus = () => world.call(action.op, 'focus', handle, caret);
  for (let tries = 0; tries < 3; tries++) {
    if (!(await focus())) {
      // Some widgets give their field the focus only after a click.
      if (caret === 'keep' || tries > 0 || !/textbox|searchbox|combobox|spinbutton/.test(element.node.role)) break;
      await sendClick(action, element);
      continue;
    }
    const hadSent = action.sent;
    await action.send(input);
    if ((await action.askAfter((op) => world.call(op, 'verdict'))) !== 'blocked') return;
    action.sent = hadSent;
  }
  const { node } = await world.call(action.op, 'focused');
  const holder = node ? `, which is on ${mention(node, action.tab.refs.of)}` : '';
  throw new Refusal('not_editable', `${action.name(element)} does not take the focus${holder}.`, 'click it first');
}

/** Monaco pastes a moment later, and gives the paste up if the selection moves, as it does for reading back. */
async function untilPasted(action: Action, element: Located, before: Field): Promise<void> {
  const { world, handle } = element;
  const waits = action.patience(PASTE_MS);
  const drawn = () => action.askAfter((op) => world.call(op, 'field', handle)).catch(() => undefined);
  while ((await drawn())?.value === before.value) if (!(await waits(element))) return;
}

/** Refuses if the field holds another value. Otherwise gives what the receipt should add. */
async function readBack(
  action: Action,
  element: Located,
  { text, secret }: Entry,
  judge: (value: string) => Likeness,
): Promise<string> {
  const waits = action.patience(READ_BACK_MS);
  for (;;) {
    const field = await action.askAfter(() => currentField(action, element));
    if (!field) return '';
    const likeness = judge(field.value);
    const held =
      secret || field.secret ? counted(field.value.length, 'character') : quoted(shortened(field.value, 200));
    if (likeness !== 'different') {
      action.tab.lastSnapshot.acknowledge(field.node);
      const differsInSpacing =
        field.kind === 'rich' && field.value.replace(/\s+/g, ' ') === text.trim().replace(/\s+/g, ' ');
      return likeness === 'same' || differsInSpacing ? '' : `, which holds it as ${held}`;
    }
    if (field.suggestedFrom !== undefined && judge(field.value.slice(0, field.suggestedFrom)) !== 'different')
      return `, which suggests ${held}`;
    if (!(await waits(element))) {
      throw new Refusal(
        'value_mismatch',
        `${action.name(element)} holds ${field.value ? held : 'nothing'}, not the text.`,
      );
    }
  }
}

/** Nothing if the field has left the page, as one that submits itself does. */
async function currentField(action: Action, element: Located): Promise<Field | undefined> {
  try {
    const { field } = await fieldAt(action, element);
    return field.kind === 'code' ? { ...field, value: await codeIn(action, element, field) } : field;
  } catch (error) {
    if (isRefusal(error, 'ref_stale')) return undefined;
    throw error;
  }
}

/** An editor draws only the lines in view, but copies them all. */
async function codeIn({ op, tab }: Action, { world, handle }: Located, drawn: Field): Promise<string> {
  await tab.keyboard.press(op, parseChord('ControlOrMeta+a'));
  const copied = await world.call(op, 'copy', handle);
  await tab.keyboard.press(op, ['ArrowRight']);
  // With nothing to select, an editor copies its one empty line.
  return drawn.value === '' && !copied?.trim() ? '' : (copied?.replace(/\r\n/g, '\n') ?? drawn.value);
}
