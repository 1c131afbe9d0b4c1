import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dateFormIn, momentsIn, monthsIn, showsMoments, written } from '../../src/text/dates.ts';

const days = fc.date({ min: new Date('1900-01-01'), max: new Date('2099-12-31'), noInvalidDate: true });
const isoOf = (date) => date.toISOString().slice(0, 16);

test('a moment is recognised in the form that it was written in, and no other moment is', () => {
  const hints = fc.constantFrom('MM/DD/YYYY', 'dd.mm.yyyy', 'TT.MM.JJJJ', 'jj/mm/aaaa', 'YYYY/MM/DD');
  const property = fc.property(days, days, hints, fc.boolean(), (date, other, hint, twelveHours) => {
    const form = dateFormIn([hint], '');
    const text = written(momentsIn(isoOf(date))[0], form, { twelveHours, seconds: false });
    expect(showsMoments(text, momentsIn(isoOf(date)), form)).toBe('same');
    expect(showsMoments(text, momentsIn(isoOf(other)), form)).toBe(isoOf(date) === isoOf(other) ? 'same' : 'different');
  });
  fc.assert(property, { seed: 1 });
});

test('a calendar’s title names its month in the page’s language', () => {
  const property = fc.property(days, fc.constantFrom('en', 'de', 'fr', 'ru', 'ja', 'ko', 'fi'), (date, locale) => {
    const title = date.toLocaleString(locale, { month: 'long', year: 'numeric', timeZone: 'UTC' });
    expect(monthsIn(title, [locale])).toEqual([date.getUTCFullYear() * 12 + date.getUTCMonth()]);
  });
  fc.assert(property, { seed: 1 });
});

test.each(['2027-02-30', '2027-13', '25:00', '2027-03-04 at noon', '555-0104', '2027-03-04/'])(
  '%s is no moment',
  (text) => {
    expect(momentsIn(text)).toBeUndefined();
  },
);
