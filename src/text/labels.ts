// When a text names a label whole. Every command that acts decides by this, since a part can name the opposite.

/** Emoji, flags, icon fonts, arrows, shapes and bullets. Signs of arithmetic and of currency have a meaning. */
const ICON = String.raw`(?:[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}\p{Co}\u2190-\u21ff\u2500-\u27bf\u27f0-\u27ff\u2900-\u297f\u2b00-\u2bff\u{e0020}-\u{e007f}•·‹›«»⋮⋯]|\ufe0f|\u200d)`;
/** Four digits without a separator are a year or an id. */
const NUMBER = String.raw`(?:\d{1,3}(?:[,. ]\d{3})*|\d{1,3}(?:[.,]\d)?[kK])\+?`;
const DIALLING_CODE = String.raw`\+\d{1,4}(?:[ -]\d{3})?`;

const LEADING = new RegExp(
  `^(?:${[
    `${ICON}+`,
    String.raw`(?:\(${DIALLING_CODE}\)|${DIALLING_CODE} )(?= ?\p{Lu})`,
    String.raw`[+*×<]+(?= ?\p{Lu})`,
    String.raw`(?:[+*]|[-–—]+)(?= \p{L})`,
  ].join('|')})`,
  'u',
);
/** Marks that end a label, and that nobody is expected to copy. In "A*" or "5!" they are a part of the name. */
const END_MARK = String.raw`(?:…|\.\.\.|[:：]|(?<=\p{L}{2}|[ ):])\*|(?<=\p{L}{2} ?)[.!?])`;
const TRAILING = new RegExp(
  `(?:${[
    END_MARK,
    `${ICON}+`,
    String.raw`(?<=\p{L} ?)[>×]+`,
    String.raw`(?<=[ \p{L}])(?:\(${NUMBER}(?: (?:new|unread|items?|results?))?\)|\[${NUMBER}\])`,
    String.raw`(?<=[\p{Ll})] )(?:${DIALLING_CODE}|\(${DIALLING_CODE}\))`,
    String.raw`\((?:[Rr]equired|[Oo]ptional|opens in (?:a )?new (?:tab|window))\)`,
    String.raw`\(?(?:(?:Ctrl|Cmd|Alt|Shift) ?\+ ?|[⌘⌥⇧⌃])+\w{1,6}\)?`,
  ].join('|')})$`,
  'u',
);
const ENDS_IN_MARK = new RegExp(`${END_MARK}$`, 'u');
const WORDY = /[\p{L}\p{N}]/u;
/** A label has a few pieces of decoration at most. A page must not make the search for them long. */
const MOST_PIECES = 6;
const LONGEST_DECORATED = 500;

/** Soft hyphens and zero-width marks go too, since nobody who reads the page can know that they are there. */
export function spaced(text: string): string {
  return text
    .replace(/[\u00ad\u200b\u200e\u200f\u2066-\u2069]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

/** The text without what sets apart two spellings of it: case, spacing, and the style of its quotes and dashes. */
export function folded(text: string): string {
  if (/^[ -~\n\t]*$/.test(text))
    return text
      .trim()
      .replace(/\s{2,}|[\n\t]/g, ' ')
      .toLowerCase();
  return spaced(text)
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”„]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, '-');
}

/** The label, and all that is left of it as decoration is taken from either end. */
export function formsOf(label: string): string[] {
  const whole = spaced(label);
  if (whole.length > LONGEST_DECORATED) return [whole];
  return peeled(whole, LEADING).flatMap((form) => peeled(form, TRAILING));
}

function peeled(text: string, piece: RegExp): string[] {
  const forms = [text];
  for (let form = text; forms.length <= MOST_PIECES; ) {
    const rest = form.replace(piece, '').trim();
    if (rest === form || !WORDY.test(rest)) break;
    forms.push(rest);
    form = rest;
  }
  return forms;
}

/** What a label must hold to be named by `text`. An icon or a count in the text is kept, since it was meant. */
export function coreOf(text: string): string {
  return folded(peeled(spaced(text), ENDS_IN_MARK).at(-1) ?? '');
}

/** Whether `text` is all of `label`, apart from case, spacing and the label's decoration. */
export function namesWhole(text: string, label: string): boolean {
  const core = coreOf(text);
  return formsOf(label).some((form) => folded(form) === core);
}
