import { createHash } from 'node:crypto';
import fs from 'node:fs';
import fc from 'fast-check';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { estimateTokens } from '../../src/text/tokens.ts';

// None of this text was used to fit the estimate.
const read = (file) => fs.readFileSync(new URL(`../../node_modules/${file}`, import.meta.url), 'utf8').slice(0, 30_000);
const lines = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('\n');
const digest = (index, encoding) => createHash('sha256').update(String(index)).digest(encoding);
const error = (text) => Math.abs(estimateTokens(text) / countTokens(text) - 1);

const ROW = (index) => `    - row: SO-${1041 + index * 7} | Lost in transit | ${index % 28} May
      - checkbox "Select order" [ref=e${index * 2}] [checked]
      - link "View details" [ref=e${index * 2 + 1}]`;

test.each([
  ['a snapshot', lines(200, ROW)],
  ['prose', read('zod/README.md')],
  ['code', read('prosemirror-model/src/node.ts')],
  ['numbers', lines(500, (index) => `${index ** 3} ${(index / 7).toFixed(4)} 2026-05-${index % 28}`)],
  ['URLs', lines(300, (index) => `https://shop.example.com/orders/${index * 977}/items?sort=price&page=${index}`)],
  ['base64', lines(200, (index) => digest(index, 'base64'))],
  ['hexadecimal ids', lines(200, (index) => digest(index, 'hex'))],
  ['emoji', lines(80, (index) => `Done ${String.fromCodePoint(0x1f600 + index, 0x1f400 + index)}`)],
])('%s is estimated to within a tenth', (_, text) => {
  expect(error(text)).toBeLessThan(0.1);
});

test.each(['cs', 'de', 'es', 'fr', 'it', 'ja', 'ko', 'pl', 'ru', 'tr', 'zh-cn', 'zh-tw'])(
  "an editor's interface in %s is estimated to within a tenth",
  (language) => {
    const messages = read(`monaco-editor/esm/vs/nls/lang/${language}.js`).match(/(?<=")[^"\n]{12,}(?=",)/g);
    expect(error(messages.join('\n'))).toBeLessThan(0.1);
  },
);

// A few sentences with the same words over and over do not average out as a page does.
test.each(['ar', 'el', 'fa', 'fi', 'he', 'hi', 'hu', 'ta', 'th', 'uk', 'vi'])(
  'a few messages in %s are estimated to within a fifth',
  (language) => {
    const schemas = [
      z.number(),
      z.array(z.any()),
      z.email(),
      z.iso.date(),
      z.url(),
      z.string().min(9),
      z.enum(['a', 'b']),
    ];
    const options = { error: z.locales[language]().localeError };
    const messages = schemas.map((schema) => schema.safeParse('x', options).error.issues[0].message);
    expect(error(messages.join('\n'))).toBeLessThan(0.2);
  },
);

test('the estimates of lines add up to that of the whole, but for rounding', () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: 'grapheme', minLength: 4 })), (texts) => {
      const parts = texts.map((text) => `${text}\n`);
      const sum = parts.reduce((total, part) => total + estimateTokens(part), 0);
      expect(Math.abs(sum - estimateTokens(parts.join('')))).toBeLessThanOrEqual((parts.length + 1) / 2);
    }),
    { seed: 1 },
  );
});

test('no repeated pattern is free', () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1, maxLength: 4 }), (pattern) => {
      expect(estimateTokens(pattern.repeat(1600))).toBeGreaterThanOrEqual(100);
    }),
    { seed: 1 },
  );
});
