import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseTarget } from '../../src/parsers/target.ts';
import { matchesText } from '../../src/text/match.ts';

const exact = (text) => ({ text, exact: true });
const loose = (text) => ({ text, exact: false });
const refusal = expect.objectContaining({ code: 'invalid_arguments' });

test.each([
  'e12',
  '@e12',
  'ref=e12',
  '[ref=e12]',
  'aria-ref=e12',
  "page.locator('aria-ref=e12')",
  '  - button "Save" [ref=e12] [focused]',
  '+   main [ref=e12]',
  '- heading "Orders" [level=1] [ref=e12]:',
  '- textbox "see [ref=e7]" [ref=e12]: or [ref=e8]',
])('%s is a ref', (text) => {
  expect(parseTarget(text)).toEqual({ kind: 'ref', ref: 12 });
});

test.each([
  ['button "Save"', { kind: 'role', role: 'button', name: exact('Save'), orWhole: true }],
  ['- link "A \\"B\\"" [guessed]', { kind: 'role', role: 'link', name: exact('A "B"'), orWhole: true }],
  ['link "see [ref=e7]"', { kind: 'role', role: 'link', name: exact('see [ref=e7]'), orWhole: true }],
  ['text=Save all', { kind: 'text', text: loose('Save all') }],
  ['text="Save"', { kind: 'text', text: exact('Save') }],
  ['"Save"', { kind: 'text', text: exact('Save') }],
  ['text=/^sa[/]ve$/i', { kind: 'text', text: { regex: '^sa[/]ve$', flags: 'i' } }],
  ["getByRole('button')", { kind: 'role', role: 'button' }],
  ["page.getByRole('button', { name: 'It\\'s, ok' })", { kind: 'role', role: 'button', name: loose("It's, ok") }],
  ['getByRole("tab", {exact: true, name: "A"})', { kind: 'role', role: 'tab', name: exact('A') }],
  ["getByRole('tab', { name: /a}/i })", { kind: 'role', role: 'tab', name: { regex: 'a}', flags: 'i' } }],
  ["getByText('Save', { exact: true })", { kind: 'text', text: exact('Save') }],
  ['getByLabel(`Email`)', { kind: 'label', text: loose('Email') }],
  ["getByPlaceholder('Search')", { kind: 'placeholder', text: loose('Search') }],
  ["getByTestId('row-1')", { kind: 'testId', id: 'row-1' }],
  ['css=e12', { kind: 'css', selector: 'e12' }],
  ["locator('#a > b')", { kind: 'css', selector: '#a > b' }],
])('%s is read', (text, target) => {
  expect(parseTarget(text)).toEqual(target);
});

test.each([
  'button',
  '#save',
  'a[href="//x >> y"]',
  'input[name=q]:checked',
  'li:nth-child(2) a',
  '[title="[ref=e1]"]',
])('%s is CSS', (selector) => {
  expect(parseTarget(selector)).toEqual({ kind: 'css', selector });
});

test.each([
  ' ',
  'text=',
  'css=',
  "getByRole('row').nth(2)",
  "getByRole('row', { name: 'A' }).getByRole('button', { name: 'B' })",
  "getByRole('heading', { level: 2 })",
  "getByText('a', { name: 'b' })",
  "getByAltText('logo')",
  'getByText(/(/)',
  '//div[1]',
  'xpath=//div',
  'form >> button',
  'text=Save >> nth=1',
  'button:has-text("Save")',
])('%s is refused rather than half understood', (text) => {
  expect(() => parseTarget(text)).toThrow(refusal);
});

test('any name survives quoting, and none can pose as a ref', () => {
  const names = fc.array(fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('" [ref=e1]', '\\', '\n', ': ')));
  fc.assert(
    fc.property(names, (parts) => {
      const name = parts.join('');
      const line = `button ${JSON.stringify(name)}`;
      expect(parseTarget(line)).toEqual({ kind: 'role', role: 'button', name: exact(name), orWhole: true });
      expect(parseTarget(`- ${line} [ref=e9]: ${name}`)).toEqual({ kind: 'ref', ref: 9 });
    }),
    { seed: 1 },
  );
});

test('text is compared as a reader sees it', () => {
  expect(matchesText(exact('Save all'), ' Save\n\u00a0a\u00adll ')).toBe(true);
  expect(matchesText(exact('Save'), 'save')).toBe(false);
  expect(matchesText(exact('Save'), 'Save all')).toBe(false);
  expect(matchesText(loose('ve  AL'), 'Save all')).toBe(true);
  expect(matchesText(loose('Send'), 'Save all')).toBe(false);
  expect(matchesText({ regex: '^save all$', flags: 'gi' }, ' Save  all')).toBe(true);
});
