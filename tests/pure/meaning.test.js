import fc from 'fast-check';
import { expect, test } from 'vitest';
import { meaningOf, sameCommand, sameLabel, sameMeaning } from '../../src/text/meaning.ts';

test.each([
  ['Inbox (3)', 'Inbox (99+)'],
  ['Ann 2 min ago', 'Ann an hour ago'],
  ['Ann just now', 'Ann 5 seconds ago'],
  ['Expires in 5 min', 'Expires in 4 min'],
  ['Synced 10:41:07', 'Synced 10:41:08'],
  ['Built 2027-03-04T10:41:07Z', 'Built 2027-03-04T10:41:09Z'],
  ['12 likes', '13 likes'],
  ['Count is 1', 'Count is 2'],
  ['59s', '1 min'],
])('%j is still the same thing as %j', (before, now) => {
  expect(sameMeaning(before, now)).toBe(true);
});

test.each([
  ['Order 1041', 'Order 1042'],
  ['Delete #7', 'Delete #8'],
  ['Report (2026)', 'Report (2027)'],
  ['Pay $10', 'Pay $100'],
  ['Due 2027-03-04', 'Due 2027-03-05'],
  ['Plan for 3 days', 'Plan for 30 days'],
  ['Follow', 'Unfollow'],
  ['Ann 2 min ago', 'Bob 2 min ago'],
])('%j is another thing than %j', (before, now) => {
  expect(sameMeaning(before, now)).toBe(false);
});

test('a ticking age or a tally never changes a meaning, and never hides another id', () => {
  const tally = fc
    .tuple(
      fc.constantFrom('# min ago', '# days ago', '(#)', '# unread', '# comments'),
      fc.integer({ min: 1, max: 999 }),
    )
    .map(([form, count]) => form.replace('#', count));
  const property = fc.property(fc.nat(), tally, tally, (id, before, now) => {
    expect(meaningOf(`Order ${id} of Ann ${before}`)).toBe(`Order ${id} of Ann`);
    expect(sameMeaning(`Order ${id} ${before}`, `Order ${id} ${now}`)).toBe(true);
    expect(sameMeaning(`Order ${id} ${before}`, `Order ${id + 1} ${now}`)).toBe(false);
  });
  fc.assert(property, { seed: 13, numRuns: 300 });
});

test.each(['en', 'de', 'fr', 'es', 'pl', 'tr', 'fi', 'ru', 'el', 'ar', 'he', 'hi', 'th', 'ja', 'zh', 'ko'])(
  'an age in %s ticks without changing a record or a command, and hides no other number',
  (language) => {
    const age = fc
      .tuple(fc.integer({ min: 3, max: 59 }), fc.constantFrom('second', 'minute', 'hour', 'day'))
      .map(([count, unit]) => new Intl.RelativeTimeFormat(language).format(-count, unit));
    const property = fc.property(fc.nat(), age, age, (id, before, now) => {
      for (const same of [sameMeaning, sameLabel, sameCommand]) {
        expect(same(`#${id}, ${before}`, `#${id}, ${now}`)).toBe(true);
        expect(same(`#${id}, ${before}`, `#${id + 1}, ${now}`)).toBe(false);
      }
    });
    fc.assert(property, { seed: 13, numRuns: 20 });
  },
);

test.each([
  ['Book 10:00', 'Book 15:30', false, false],
  ['Delete 2 items', 'Delete 950 items', false, false],
  ['2 Elemente löschen', '950 Elemente löschen', false, false],
  ['Remind me in 5 minutes', 'Remind me in 30 minutes', false, false],
  ['Inbox (3)', 'Inbox (4)', false, true],
  ['12 Kommentare', '13 Kommentare', false, true],
  ['Weiter in 5 Sekunden', 'Weiter in 4 Sekunden', true, true],
  ['Entwurf, vor einer Minute', 'Entwurf, vor 2 Minuten', true, true],
])('%j and %j: the same command is %s, the same place %s', (before, now, command, place) => {
  expect([sameCommand(before, now), sameLabel(before, now)]).toEqual([command, place]);
});
