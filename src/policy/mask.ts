import { printable } from '../view/line.ts';

export const MASK = '***';
/** Masking anything shorter would hide too much else. */
export const MIN_MASKED_LENGTH = 3;
/** A value shorter than this is masked only as a word of its own: a PIN also turns up within other numbers. */
const DISTINCT_LENGTH = 8;
/** How much of a value must stand beside an ellipsis to count as the value, cut short. */
const MIN_FRAGMENT_LENGTH = 4;
const ELLIPSIS = '…';
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

type Span = [start: number, end: number];

/** Replaces known values in text, in the spellings that pages, addresses and JSON give them. */
export class Mask {
  /** How many texts it has changed. */
  hits = 0;
  private readonly spellings: string[];
  /** Matches each text that holds the start or the end of a spelling. Most of a page's many strings hold neither. */
  private suspects: RegExp | undefined;

  /** `findSealed` lists those in a text that are known only by their seals. */
  constructor(
    values: Iterable<string>,
    private readonly findSealed?: (text: string) => string[],
  ) {
    const spellings = new Set([...values].flatMap(spellingsOf));
    this.spellings = [...spellings].filter(({ length }) => length >= MIN_MASKED_LENGTH);
  }

  /** One mask for both, since masking in turn would leave part of a value that contains another. */
  and(other: Mask): Mask {
    if (other.isEmpty) return this;
    const both = new Mask([], other.findSealed ?? this.findSealed);
    for (const spelling of [...this.spellings, ...other.spellings]) both.spellings.push(spelling);
    return both;
  }

  get isEmpty(): boolean {
    return this.spellings.length === 0 && !this.findSealed;
  }

  text(text: string): string {
    this.suspects ??= endsOf(this.spellings);
    const sealed = this.findSealed?.(text) ?? [];
    if (sealed.length === 0 && !this.suspects.test(text)) return text;
    const spans = [...this.spellings, ...sealed].flatMap((spelling) => [
      ...wholeIn(text, spelling),
      ...cutIn(text, spelling),
    ]);
    if (spans.length > 0) this.hits++;
    let masked = '';
    let done = 0;
    for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
      if (start >= done) masked += text.slice(done, start) + MASK;
      done = Math.max(done, end);
    }
    return masked + text.slice(done);
  }

  /** A copy of a JSON value, with its keys, strings and numbers masked. */
  value(value: unknown): unknown {
    if (typeof value === 'string') return this.text(value);
    if (typeof value === 'number') return this.isKnown(String(value)) ? MASK : value;
    if (Array.isArray(value)) return value.map((item) => this.value(item));
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.text(key), this.value(item)]));
  }

  private isKnown(text: string): boolean {
    return this.spellings.includes(text) || this.findSealed?.(text).includes(text) === true;
  }
}

function endsOf(spellings: string[]): RegExp {
  const ends = spellings.flatMap((spelling) => [
    spelling.slice(0, MIN_FRAGMENT_LENGTH),
    spelling.slice(-MIN_FRAGMENT_LENGTH),
  ]);
  return new RegExp([...new Set(ends)].map((end) => end.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'));
}

export function spellingsOf(given: string): string[] {
  if (given.length < MIN_MASKED_LENGTH) return [];
  const value = given.replace(/\p{Cs}/gu, '\ufffd');
  const inJson = (text: string) => JSON.stringify(text).slice(1, -1);
  const inForm = new URLSearchParams({ v: value }).toString().slice(2);
  const inQuery = new URL(`http://host/?${value}`).href.slice('http://host/?'.length);
  const inUrls = [encodeURIComponent(value), encodeURI(value), inForm, inQuery];
  const inHtml = value.replaceAll('&', '&amp;');
  const withoutTags = (text: string) => text.replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const inAttribute = inHtml.replaceAll('"', '&quot;');
  const onOneLine = value.replace(/\s+/g, ' ').trim();
  // A page's markup arrives with numeric references, and a table's row as one line of cells between bars.
  const byNumber = (text: string) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const asRead = [byNumber(value), byNumber(onOneLine), onOneLine.replaceAll('|', '\\|')];
  // Servers differ in how they write quotes in HTML, and in what they escape in JSON.
  const served = ['&quot;', '&#34;'].flatMap((double) =>
    ['&#39;', '&#039;', '&#x27;', '&apos;'].map((single) =>
      withoutTags(inHtml).replaceAll('"', double).replaceAll("'", single),
    ),
  );
  const byCode = (text: string, signs: RegExp) =>
    text.replace(signs, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const byPython = byCode(inJson(value), /[\u0080-\uffff]/g);
  const inOtherJson = [byPython, byPython.replaceAll('/', '\\/'), byCode(inJson(value), /[<>&\u2028\u2029]/g)];
  const inText = [
    given,
    onOneLine,
    withoutTags(inHtml),
    inAttribute,
    withoutTags(inAttribute),
    ...asRead,
    ...served,
    ...inOtherJson,
  ];
  return [
    // A refusal's sentence is made where its cause is known, and so reaches the mask with the page's text escaped.
    ...inText.flatMap((text) => [text, inJson(text), inJson(inJson(text))]).flatMap((text) => [text, printable(text)]),
    ...inUrls.flatMap((text) => [text, text.replace(/%../g, (code) => code.toLowerCase()), encodeURIComponent(text)]),
  ];
}

function* wholeIn(text: string, spelling: string): Generator<Span> {
  for (let start = text.indexOf(spelling); start >= 0; start = text.indexOf(spelling, start + 1)) {
    const end = start + spelling.length;
    if (spelling.length >= DISTINCT_LENGTH || standsAlone(text, start, end)) yield [start, end];
  }
}

function standsAlone(text: string, start: number, end: number): boolean {
  // The last character of an escape, such as \n or %3D, is no letter.
  const before = text.slice(Math.max(0, start - 3), start).replace(/(\\[nrt]|%[\da-f]{2})$/i, ' ');
  return !WORD_CHARACTER.test(before.slice(-1) + text.charAt(end));
}

/** A value that has been cut short at either end, as the page's walk and a refusal's sentence do to long text. */
function* cutIn(text: string, spelling: string): Generator<Span> {
  const head = spelling.slice(0, MIN_FRAGMENT_LENGTH);
  const tail = spelling.slice(-MIN_FRAGMENT_LENGTH);
  for (let start = text.indexOf(head); start >= 0; start = text.indexOf(head, start + 1)) {
    const [kept = '', rest] = text.slice(start, start + spelling.length).split(ELLIPSIS, 2);
    if (rest !== undefined && spelling.startsWith(kept)) yield [start, start + kept.length];
  }
  for (let found = text.indexOf(tail); found >= 0; found = text.indexOf(tail, found + 1)) {
    const end = found + tail.length;
    const window = text.slice(Math.max(0, end - spelling.length), end);
    const kept = window.slice(window.lastIndexOf(ELLIPSIS) + 1);
    if (kept !== window && spelling.endsWith(kept)) yield [end - kept.length, end];
  }
}
