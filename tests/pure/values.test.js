import fc from 'fast-check';
import { expect, test } from 'vitest';
import { likenessAfterTyping, likenessOf } from '../../src/view/matchers/entered-text.ts';
import { csvLines } from '../../src/view/table.ts';

const SETTINGS = { seed: 7, numRuns: 300 };

test.each([
  ['5551234567', '(555) 123-4567'],
  ['5551234567', '+1 (555) 123-4567'],
  ['5551234567', '555.123.4567'],
  ['555-123-4567', '5551234567'],
  ['555.123.4567', '(555) 123-4567'],
  ['0712345678', '+254 712 345678'],
  ['0712345678', '0712 345 678'],
  ['555', '(555) ___-____'],
  ['', '(___) ___-____'],
  ['4242424242424242', '4242 4242 4242 4242'],
  ['de89370400440532013000', 'DE89 3704 0044 0532 0130 00'],
  ['1225', '12/25'],
  ['3/4/2027', '03/04/2027'],
  ['ada', 'ADA'],
  ['1000', '$1,000.00'],
  ['1234.5', '1.234,50 €'],
  ['1234,5', '1 234,50 €'],
  ['1,000', '1000'],
  ['1.5', '1.500'],
  ['-50', '($50.00)'],
  ['-50', '−$50'],
  ['10', '10 kg'],
  ['05', '5'],
  ['example.com', 'https://example.com'],
])('%j is reformatted as %j', (entered, value) => {
  expect(likenessOf(value, entered)).toBe('reformatted');
});

test.each([
  ['10', '100'],
  ['10', '110'],
  ['10', '1.0'],
  ['10', '10k'],
  ['1.5', '15'],
  ['1,5', '15'],
  ['1.5', '1,500'],
  ['1.250', '1,250'],
  ['1.5 kg', '15 kg'],
  ['Pay 1.5 now', 'Pay 15 now'],
  ['1250', '12.50'],
  ['1.005', '1.01'],
  ['-5', '5'],
  ['5', '-5'],
  ['$10', '€10'],
  ['01234', '1234'],
  ['12345678901234567891', '12345678901234567000'],
  ['5551234567', '15551234567'],
  ['1/12/2027', '11/2/2027'],
  ['Zoë', 'Zo'],
  ['hi 🙂', 'hi'],
  ['C++', 'C'],
  ['a@b.com', 'ab.com'],
  ['Approved', 'Not approved'],
  ['...', ''],
  ['', 'left'],
])('%j has changed if the field holds %j', (entered, value) => {
  expect(likenessOf(value, entered)).toBe('different');
});

test('a sum is itself in every locale, and never its tenfold or its negative', () => {
  const locale = fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'en-IN', 'de-CH', 'sv-SE', 'pt-BR');
  const property = fc.property(fc.integer({ min: -1e10, max: 1e10 }).filter(Boolean), locale, (cents, name) => {
    const { format } = new Intl.NumberFormat(name, { style: 'currency', currency: 'EUR' });
    const sum = cents / 100;
    expect(likenessOf(format(sum), String(sum))).toBe('reformatted');
    for (const other of [sum * 10, -sum]) expect(likenessOf(format(other), String(sum))).toBe('different');
  });
  fc.assert(property, SETTINGS);
});

test.each([
  ['Ber', 'lin', 'Berlin', 'same'],
  ['Bin', 'erl', 'Berlin', 'same'],
  ['dd/mm', '12', '12/mm', 'same'],
  ['$1,000', '5', '$10,005', 'reformatted'],
  ['$100', '55', '$10,055', 'reformatted'],
  ['', '10', '100', 'different'],
  ['5', '10', '100', 'different'],
])('%j and the keys %j, held as %j, are %s', (before, typed, value, likeness) => {
  expect(likenessAfterTyping(value, typed, before)).toBe(likeness);
});

const cellOf = (text) => csvLines(['a'], [{ a: text }])[1].replace(/^"|"$/g, '');

test.each(['-$50.00', '+3.5', '-5%', '-1.234,50 €', '-1\u00a0234 kr', '-R$ 5,00', '+12 USD', '-.5', '-1e-5', '-'])(
  'CSV keeps %j',
  (text) => expect(cellOf(text)).toBe(text),
);

test.each([
  '=1',
  '@x',
  '-1+1',
  '+A1',
  '-$A$1',
  '-R$5',
  '-2+cmd|x!A0',
  '+SUM(1)',
  '-1 A1',
  ' =1',
  '\t-1',
  '-1\n=2',
  '＝1',
])('CSV marks %j as text', (text) => expect(cellOf(text)).toBe(`'${text}`));
