// Dates and times: read from ISO text, written in a field's own form, and recognised in what a page shows.

/** A date, a month, a time of day, or a date with a time. Months count from 1. */
export interface Moment {
  year?: number;
  month?: number;
  day?: number;
  hour?: number;
  minute?: number;
  second?: number;
}

const ISO = /^(?:(\d{4})-(\d\d)(?:-(\d\d))?)?(?:(?:^|(?<=-\d\d-\d\d)[T ])(\d\d):(\d\d)(?::(\d\d))?)?$/;
const RANGE_MARK = /\s*(?:\/|\.\.|~|–)\s*| (?:to|-) /;
const TIME = /(\d\d?):(\d\d)(?::(\d\d))?(?:\s*([ap])\.?m\b\.?)?/gi;
/** Matches the form of a date, as in `MM/DD/YYYY`, `TT.MM.JJJJ` or `jj/mm/aaaa`. */
const FORM = /(?<!\p{L})([ymdtja]{1,4})([./\- ]+)([md]{1,2})([./\- ]+)([ymdtja]{1,4})(?!\p{L})/iu;
const COMMON_LOCALES = ['en', 'de', 'fr', 'es', 'it', 'pt', 'nl', 'ru', 'pl', 'sv', 'tr'];

/** The moment in an ISO text, or the two of a range. Nothing for any other text, or a day that does not exist. */
export function momentsIn(text: string): Moment[] | undefined {
  if (text.length > 50 || !/^\s*\d\d(\d\d-|:)/.test(text)) return undefined;
  const moments = text.trim().split(RANGE_MARK).map(momentIn);
  return moments.length <= 2 && moments.every((moment) => moment !== undefined) ? moments : undefined;
}

function momentIn(text: string): Moment | undefined {
  const [whole, ...fields] = ISO.exec(text) ?? [];
  if (!whole) return undefined;
  const [year, month, day, hour, minute, second] = fields.map((field) => (field ? Number(field) : undefined));
  const trial = new Date(Date.UTC(year ?? 2000, (month ?? 1) - 1, day ?? 1));
  const exists =
    trial.getUTCMonth() === (month ?? 1) - 1 && (hour ?? 0) < 24 && (minute ?? 0) < 60 && (second ?? 0) < 60;
  return exists ? { year, month, day, hour, minute, second } : undefined;
}

/** A moment's month, counted from January of the year 0. */
export const monthCountOf = ({ year = 0, month = 1 }: Moment): number => year * 12 + month - 1;

export const padded = (number: number, length = 2): string => String(number).padStart(length, '0');

const namesByLocale = new Map<string, Map<string, number>>();

function monthNamesOf(locale: string): Map<string, number> {
  let names = namesByLocale.get(locale);
  if (names) return names;
  names = new Map(locale === 'en' ? [['sept', 9]] : []);
  for (const style of ['long', 'short'] as const) {
    // Some languages bend a month's name after a day.
    for (const day of [undefined, 'numeric'] as const) {
      const format = new Intl.DateTimeFormat(locale, { month: style, day, timeZone: 'UTC', calendar: 'gregory' });
      for (let month = 1; month <= 12; month++) {
        const name = format.formatToParts(Date.UTC(2001, month - 1, 15)).find(({ type }) => type === 'month');
        names.set(name?.value.toLowerCase().replace('.', '') ?? '', month);
      }
    }
  }
  namesByLocale.set(locale, names);
  return names;
}

interface Token {
  number: number;
  isMonth: boolean;
}

/** The numbers and the months' names in a text. The first language that has any name in it counts. */
function tokensIn(text: string, locales: string[]): Token[] {
  const words = text.toLowerCase().match(/\d+(?: ?[月월])?|[\p{L}\p{M}]+/gu) ?? [];
  const long = words.filter((word) => /^\D{3}/.test(word));
  const locale =
    long.length > 0 && [...locales, ...COMMON_LOCALES].find((tag) => long.some((word) => monthNamesOf(tag).has(word)));
  return words.flatMap((word): Token[] => {
    if (/^\d/.test(word)) return [{ number: Number.parseInt(word, 10), isMonth: /\D/.test(word) }];
    const month = locale && monthNamesOf(locale).get(word);
    return month ? [{ number: month, isMonth: true }] : [];
  });
}

/** The months that a title or a label names with their years, counted as by `monthCountOf`. */
export function monthsIn(text: string, locales: string[] = []): number[] {
  const numeric = [...text.matchAll(/(?<!\d)(\d{4})[-/.] ?(\d\d?)(?!\d)/g)];
  if (numeric.length > 0)
    return numeric.map(([, year, month]) => monthCountOf({ year: Number(year), month: Number(month) }));
  const tokens = tokensIn(text, locales);
  const years = tokens.filter(({ number }) => number >= 1000 && number <= 9999);
  const months = years.length > 0 ? tokens.filter(({ isMonth }) => isMonth) : [];
  return months.map(({ number: month }, index) => {
    const year = years.length === months.length ? years[index] : years.at(-1);
    return monthCountOf({ year: year?.number, month });
  });
}

/** The order of a date's parts with the marks between them, such as `['m', '/', 'd', '/', 'yyyy']`. */
export type DateForm = string[];

/** The form that a placeholder or a label names, or that a date in the field leaves no doubt about. */
export function dateFormIn(hints: string[], value: string): DateForm | undefined {
  for (const hint of [...hints, value]) {
    const [, first, mark, second, otherMark, third] = FORM.exec(hint.toLowerCase()) ?? [];
    if (!first || !mark || !second || !otherMark || !third) continue;
    const partOf = (letters: string): string =>
      /^(y|a|jjjj)/.test(letters) ? 'y'.repeat(letters.length) : letters.startsWith('m') ? 'm' : 'd';
    const form = [partOf(first), mark, partOf(second), otherMark, partOf(third)];
    if (new Set([0, 2, 4].map((at) => form[at]?.[0])).size === 3) return form;
  }
  const [, first = '', mark = '', second = '', third = ''] = /(\d+)([./-])(\d\d?)\2(\d+)/.exec(value) ?? [];
  if (first.length === 4) return ['yyyy', mark, 'm', mark, 'd'];
  if (third.length !== 4) return undefined;
  if (Number(first) > 12 || mark === '.') return ['d', mark, 'm', mark, 'yyyy'];
  return Number(second) > 12 ? ['m', mark, 'd', mark, 'yyyy'] : undefined;
}

/** A moment as a field of this form takes it. Without a form, that is ISO with a space before the time. */
export function written(moment: Moment, form: DateForm | undefined, clock: { twelveHours: boolean; seconds: boolean }) {
  const { year, month = 1, day, hour, minute = 0, second } = moment;
  const parts: Record<string, string> = { m: padded(month), d: padded(day ?? 1), yy: padded((year ?? 0) % 100) };
  const partOf = (part: string): string => parts[part] ?? (part.startsWith('y') ? padded(year ?? 0, 4) : part);
  const order = day === undefined ? ['yyyy', '-', 'm'] : (form ?? ['yyyy', '-', 'm', '-', 'd']);
  const date = year === undefined ? '' : order.map(partOf).join('');
  if (hour === undefined) return date;
  const seconds = second !== undefined || clock.seconds ? `:${padded(second ?? 0)}` : '';
  const time = `${padded(clock.twelveHours ? hour % 12 || 12 : hour)}:${padded(minute)}${seconds}`;
  return `${date} ${time}${clock.twelveHours ? (hour < 12 ? ' AM' : ' PM') : ''}`.trim();
}

/** Whether a text shows these moments. `unclear` is a text that cannot be read as so many of them. */
export function showsMoments(text: string, moments: Moment[], form?: DateForm): 'same' | 'different' | 'unclear' {
  const times = [...text.matchAll(TIME)];
  const tokens = tokensIn(text.replace(TIME, ' '), []);
  if (times.length + tokens.length === 0) return 'different';
  const size = moments[0]?.year === undefined ? 0 : moments[0].day === undefined ? 2 : 3;
  if (size > 0 && tokens.length !== size * moments.length) return 'unclear';
  const orders = form && size === 3 ? [form.map((part) => part.match(/[ymd]/)?.[0] ?? '').join('')] : undefined;
  const isShown = (moment: Moment, index: number): boolean =>
    (size === 0 || showsDate(tokens.slice(index * size, (index + 1) * size), moment, orders)) &&
    (moment.hour === undefined || showsTime(times[index], moment));
  return moments.every(isShown) ? 'same' : 'different';
}

function showsDate(tokens: Token[], { year = 0, month, day }: Moment, known: string[] | undefined): boolean {
  const fits = ({ number, isMonth }: Token, unit: string | undefined): boolean => {
    if (unit === 'm') return number === month;
    return !isMonth && (unit === 'd' ? number === day : number === year || number === year % 100);
  };
  const isNamed = tokens.some(({ isMonth }) => isMonth);
  const orders = day === undefined ? ['ym', 'my'] : (!isNamed && known) || ['ymd', 'dmy', 'mdy'];
  return orders.some((order) => tokens.every((token, at) => fits(token, order[at])));
}

function showsTime(time: RegExpMatchArray | undefined, { hour, minute, second = 0 }: Moment): boolean {
  const [, hours, minutes, seconds = '0', half] = time ?? [];
  const shown = half ? (Number(hours) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hours);
  return shown === hour && Number(minutes) === minute && Number(seconds) === second;
}
