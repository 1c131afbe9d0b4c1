// Widgets that are a row of like parts: the boxes of a code, and the stars of a rating.
import { Refusal } from '../../../protocol/refusal.ts';
import type { Part } from '../../../protocol/widget-api.ts';
import { counted } from '../../../view/line.ts';
import { type Check, notVerified, VERIFIED } from '../../action-result.ts';
import { charactersOf, intoField } from '../keystrokes.ts';
import { checked, unlessGone, type Widget } from './widget.ts';

/** Types a character into each box. Its replies never repeat the code. */
export async function setCode(widget: Widget, boxes: Part[], text: string): Promise<() => Promise<Check>> {
  const { action, element } = widget;
  const { keyboard } = action.tab;
  const characters = charactersOf(text.replace(/[\s-]/g, ''));
  if (characters.length > boxes.length) {
    const cause = `${widget.name} takes ${counted(boxes.length, 'character')}, and the text has ${characters.length}.`;
    throw new Refusal('value_mismatch', cause);
  }
  // Some rows move their characters up as one is taken out, so they are emptied from the end.
  for (const { node } of boxes.filter(({ value }) => value !== '').reverse())
    await intoField(action, widget.part(node), 'all', () => keyboard.press(action.op, ['Backspace']));
  for (const [index, character] of characters.entries()) {
    const { node } = (await widget.ask('parts', 'boxes'))[index] ?? (boxes[index] as Part);
    await intoField(action, widget.part(node), 'all', () => keyboard.type(action.op, character));
    await action.askAfter((op) => element.world.call(op, 'focusPassed'));
  }
  return () =>
    checked(async () => {
      const held = (await widget.ask('parts', 'boxes')).map(({ value }) => value).join('');
      if (held.toLowerCase() === characters.join('').toLowerCase()) return VERIFIED;
      if (/^[•●*]+$/.test(held)) return notVerified('no value');
      return widget.mismatch(`was typed into, and holds ${counted(held.length, 'character')} that are not the code`);
    });
}

/** The place of the star that gives a rating. Stars that have numbers may be halves, or stand in reverse. */
function placeOf(stars: Part[], rating: number): number {
  const numbers = stars.map(({ node, value }) => Number.parseFloat(/\d/.test(value) ? value : (node.name ?? '')));
  return new Set(numbers.filter(Number.isFinite)).size > 1 ? numbers.indexOf(rating) : rating - 1;
}

export async function setRating(widget: Widget, stars: Part[], rating: number): Promise<() => Promise<Check>> {
  const place = placeOf(stars, rating);
  const star = stars[place];
  if (!star) throw new Refusal('value_mismatch', `${widget.name} has no rating of ${rating}.`);
  // Some ratings tick every star up to the chosen one, and a second click on that clears them.
  const isSet = (now: Part[]): boolean => now.findLastIndex(({ checked }) => checked) === place;
  if (!isSet(stars)) await widget.click(star);
  await unlessGone(() => widget.read());
  return () =>
    checked(async () => {
      const now = await widget.ask('parts', 'stars');
      if (now.every(({ checked }) => checked === undefined)) return notVerified('no value');
      return isSet(now) ? VERIFIED : widget.mismatch(`was clicked, and its rating is not ${rating}`);
    });
}
