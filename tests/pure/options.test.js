import fc from 'fast-check';
import { expect, test } from 'vitest';
import { closestNames, optionsMeant, showsChoice } from '../../src/view/matchers/options.ts';

const OPTIONS = [
  { label: 'New York', value: 'a' },
  { label: 'a', value: 'b' },
  { label: 'NEW YORK', value: 'c' },
  { label: '🇰🇪 Kenya +254', value: 'k' },
  { label: 'Editor Writes posts', wordings: ['Editor'], value: 'e' },
  { label: 'South Sudan', value: 's' },
];
const meant = (text, decorated = true) => optionsMeant(OPTIONS, text, decorated).map(({ value }) => value);

test.each([
  ['New York', ['a']],
  ['a', ['b']],
  ['k', ['k']],
  ['new  york', ['a', 'c']],
  ['Kenya', ['k']],
  ['editor', ['e']],
  ['New', []],
  ['Sudan', []],
])('%j means the options %j', (text, values) => {
  expect(meant(text)).toEqual(values);
});

test('a label counts without its decoration only where that is asked for', () => {
  expect(meant('Kenya', false)).toEqual([]);
});

test.each([
  ['Approved', { own: 'Approved', shown: 'Approved' }, true],
  ['Approved', { own: '', shown: 'Status Approved ×' }, true],
  ['Approved', { own: 'Not approved', shown: 'Not approved' }, false],
  ['Approved', { own: '', shown: 'Status Not approved' }, false],
  ['Approved', { own: 'Choose', shown: 'Choose' }, false],
  ['Kenya, East Africa', { own: 'Kenya', shown: 'Kenya' }, true],
  ['★★', { own: '', shown: 'Rated ★★' }, true],
])('the choice of %j shows in %j: %s', (label, widget, expected) => {
  expect(showsChoice(widget, { label }, [{ label: 'Not approved' }, { label: 'Pending' }])).toBe(expected);
});

test('a longer option is never meant by some of its words, nor taken as a sign of them', () => {
  const word = fc.stringMatching(/^[A-Z][a-z]{2,8}$/);
  const property = fc.property(word, word, fc.boolean(), (label, other, leads) => {
    const rival = { label: leads ? `${other} ${label}` : `${label} ${other}` };
    expect(optionsMeant([rival], label, true)).toEqual([]);
    for (const own of ['', rival.label])
      expect(showsChoice({ own, shown: rival.label }, { label }, [rival])).toBe(false);
  });
  fc.assert(property, { seed: 9, numRuns: 200 });
});

test('the closest names are those that share the most words, and none if none does', () => {
  const buttons = [{ name: 'Save' }, { name: 'Save as draft' }, { name: 'Close' }, {}];
  expect(closestNames(buttons, 'save draft')).toEqual([{ name: 'Save as draft' }]);
  expect(closestNames(buttons, 'Print')).toEqual([]);
});
