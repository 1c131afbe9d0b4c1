import { folded } from '../../text/labels.ts';
import { amountIn, isSameAmount } from './numbers.ts';

/** How a field's value stands to the text that was entered. `reformatted` is the same value in another form. */
export type Likeness = 'same' | 'reformatted' | 'different';

const PUNCTUATION = /[\s\p{P}\p{Sc}\p{Sm}`\ufeff]/gu;
/** What a mask puts between the parts of a code, and so may also take out. */
const SEPARATORS = /[\s\-()/_]/g;
/** Digits with what may stand between them: a phone or card number, a date, a time. */
const CODE = /^\+?[\d\s().\-/:_]+$/;
const LEAST_PHONE_DIGITS = 7;
/** The marks that a rich editor turns into formatting. */
const MARKDOWN = /[*_`~]|^\s*(?:#+|>|-|\d+\.) /gm;

const essenceOf = (text: string): string => text.replace(PUNCTUATION, '');
const digitsOf = (text: string): string => text.replace(/\D/g, '');

/**
 * Compares a field's value with what was entered. It may change case, spacing, grouping and separators, and add a unit
 * or a mask. All else is another value.
 */
export function likenessOf(value: string, entered: string, isRich = false): Likeness {
  const lines = (text: string): string => text.replace(/\r\n?/g, '\n');
  if (lines(value) === lines(entered)) return 'same';
  const isAlike =
    isSameValue(value, entered) || (isRich && isSameValue(value.replace(MARKDOWN, ''), entered.replace(MARKDOWN, '')));
  return isAlike ? 'reformatted' : 'different';
}

/** The same for keys that were typed into a field that held `before`, wherever its caret or its selection was. */
export function likenessAfterTyping(value: string, typed: string, before: string, isRich = false): Likeness {
  const [now, added, old] = [value, typed, before].map((text) => text.replace(/\s/g, '')) as [string, string, string];
  for (let at = now.indexOf(added); at >= 0 && at <= old.length; at = now.indexOf(added, at + 1)) {
    const keepsEnds = old.startsWith(now.slice(0, at)) && old.slice(at).endsWith(now.slice(at + added.length));
    if (keepsEnds && folded(value).includes(folded(typed))) return value.includes(typed) ? 'same' : 'reformatted';
  }
  // A mask groups the old digits anew as further ones come.
  const regrouped = before !== '' && /^\d+$/.test(typed) && digitsOf(value) === digitsOf(before) + typed;
  const isAlike = [before + typed, typed].some((text) => likenessOf(value, text, isRich) !== 'different');
  return regrouped || isAlike ? 'reformatted' : 'different';
}

function isSameValue(value: string, entered: string): boolean {
  const [now, wanted] = [folded(value), folded(entered)];
  if (now === wanted) return true;
  // A mask that has been emptied still shows its slots.
  if (wanted === '') return essenceOf(now) === '';
  const [held, meant] = [amountIn(value), amountIn(entered)];
  if (held && meant && isSameAmount(held, meant)) return true;
  if (CODE.test(now) && CODE.test(wanted) && isSamePhone(now, wanted)) return true;
  if (meant && (held || meant.negative || /[.,]/.test(meant.figure))) return false;
  if (CODE.test(now) && CODE.test(wanted)) return isSameCode(now, wanted);
  return isSameText(/^\w+:\/\//.test(wanted) ? now : now.replace(/^https?:\/\//, ''), wanted);
}

/** Whether two phone numbers are one. A field may put its country's dialling code first, in place of a leading zero. */
function isSamePhone(now: string, wanted: string): boolean {
  const national = digitsOf(wanted).replace(/^0+/, '');
  const added = digitsOf(now).length - national.length;
  if (national.length < LEAST_PHONE_DIGITS || !/^\+|^1[ -]\(?\d{3}\)?[ -]\d{3}-/.test(now)) return false;
  return /^[\d(]/.test(wanted) && added >= 0 && added <= 3 && digitsOf(now).endsWith(national);
}

function isSameCode(now: string, wanted: string): boolean {
  const partsOf = (text: string): string[] => text.match(/\d+/g) ?? [];
  const [held, meant] = [partsOf(now), partsOf(wanted)];
  if (/^-\d/.test(now) !== /^-\d/.test(wanted)) return false;
  // The parts of a date, a time or a version may be padded, and no digit may move from one to the next.
  const hasParts = /\d[./:]\d/.test(wanted) && meant.every((part) => part.length <= 4);
  if (hasParts && held.length === meant.length) return held.every((part, at) => Number(part) === Number(meant[at]));
  return meant.length > 0 && held.join('') === meant.join('');
}

function isSameText(now: string, wanted: string): boolean {
  if (essenceOf(now) !== essenceOf(wanted) || now === '') return false;
  const signsIn = (text: string): string => (text.match(/(?<![\p{L}\p{N}])-\d|\d[.,]\d{1,2}(?!\d)/gu) ?? []).join();
  if (signsIn(now) !== signsIn(wanted)) return false;
  // Punctuation may be added, and none but separators may be lost: "C++" is not "C".
  const kept = now.replace(SEPARATORS, '');
  let from = 0;
  for (const character of wanted.replace(SEPARATORS, '')) {
    from = kept.indexOf(character, from) + 1;
    if (from === 0) return false;
  }
  return true;
}
