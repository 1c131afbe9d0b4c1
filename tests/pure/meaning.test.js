import fc from 'fast-check';
import { expect, test } from 'vitest';
import { meaningOf, sameMeaning } from '../../src/text/meaning.ts';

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
