// Ages and countdowns, such as "vor 3 Minuten" and "in 5 s". Their wordings come from the runtime's own locale data.

/** The languages whose wordings are known, by the script that shows a text to be in one of them. */
const LANGUAGES: [RegExp, string][] = [
  [/\p{sc=Latin}/u, 'en de fr es pt it nl pl cs sk sl hr ro hu sv da nb fi et lv lt tr id ms vi fil ca sw'],
  [/\p{sc=Cyrillic}/u, 'ru uk bg sr be kk mk'],
  [/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Hangul}]/u, 'zh zh-Hant ja ko'],
  [/[\p{sc=Arabic}\p{sc=Hebrew}]/u, 'ar fa ur he'],
  [/(?![\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Han}])\p{L}/u, 'el th hi mr bn ta te kn ml gu ka hy am'],
];
const UNITS = ['second', 'minute', 'hour', 'day', 'week', 'month', 'year'] as const;
/** One count for each plural form that these languages have. */
const COUNTS = [1, 2, 5, 20];
/** No letter of a script with spaces may touch a wording, or it would be a part of a word. */
const LETTER = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]`;

export type Tense = 'past' | 'future';

/** The words around a count, in lower case. Some languages have a whole phrase for one or two, with no count in it. */
interface Wording {
  before: string;
  after?: string;
}

const known = new Map<string, Wording[]>();

function wordingsIn(languages: string, tense: Tense): Wording[] {
  const key = `${tense} ${languages}`;
  const wordings = known.get(key) ?? [...phrasesIn(languages, tense)].map(wordingOf);
  known.set(key, wordings);
  return wordings;
}

function phrasesIn(languages: string, tense: Tense): Set<string> {
  const phrases = new Set<string>();
  for (const language of Intl.RelativeTimeFormat.supportedLocalesOf(languages.split(' '))) {
    for (const style of ['long', 'short'] as const) {
      const format = new Intl.RelativeTimeFormat(language, { style });
      const said = UNITS.flatMap((unit) => COUNTS.map((n) => format.format(tense === 'past' ? -n : n, unit)));
      for (const phrase of said) phrases.add(phrase.replace(/\p{Nd}+/u, '#'));
    }
  }
  return phrases;
}

function wordingOf(phrase: string): Wording {
  const [before = '', after] = phrase.toLowerCase().replace(/\s/g, ' ').split('#');
  return { before: before.trim(), after: after?.trim().replace(/\.$/, '') };
}

function patternOf({ before, after }: Wording, tense: Tense): RegExp {
  const literal = (words: string): string => words.replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replaceAll(' ', '\\s');
  // Between two words of an age, the count may be spelled out, as in "vor einer Minute".
  const spelled = tense === 'past' && before && after ? String.raw`|(?<=\s)\p{L}+(?:\s\p{L}+)?(?=\s)` : '';
  const rest = after === undefined ? '' : String.raw`\s?(?:\p{Nd}+${spelled})\s?${literal(after)}\.?`;
  return new RegExp(`(?<!${LETTER})${literal(before)}${rest}(?!${LETTER})`, 'giu');
}

/** The text with a space for each age in it, or each countdown. The first call for a script takes some milliseconds. */
export function withoutTimeSpans(text: string, tense: Tense): string {
  const lower = text.toLowerCase().replace(/\s/g, ' ');
  return LANGUAGES.filter(([script]) => script.test(text))
    .flatMap(([, languages]) => wordingsIn(languages, tense))
    .filter(
      ({ before, after = '' }) => /\p{L}/u.test(before + after) && lower.includes(before) && lower.includes(after),
    )
    .reduce((rest, wording) => rest.replace(patternOf(wording, tense), ' '), text);
}
