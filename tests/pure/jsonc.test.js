import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { parseJsonc, withValue } from '../../src/platform/jsonc.ts';

const SETTINGS = { seed: 17, numRuns: 300 };
const name = fc.constantFrom('a', 'b', 'c.d', '// e', '}');
const value = fc.oneof(fc.integer(), fc.constantFrom('x, y', '/* z */', [1, 2], { inner: {} }));
const gaps = (...choices) => fc.infiniteStream(fc.constantFrom(...choices));
const commentsIn = (text) => text.match(/note/g)?.length ?? 0;

function textOf(object, gapStream, trailingComma) {
  const gap = () => gapStream.next().value;
  const members = Object.entries(object).map(([key, held]) => `${gap()}"${key}": ${JSON.stringify(held)}${gap()}`);
  return `${gap()}{${members.join(',')}${trailingComma && members.length ? ',' : ''}${gap()}}${gap()}`;
}

test('an edit changes one value, and keeps every comment', () => {
  const withComments = gaps('', ' ', '\n  ', '\r\n', ' // note,\n', '/* note } */');
  const edits = [fc.dictionary(name, value), withComments, fc.boolean(), name, fc.option(value, { nil: undefined })];
  fc.assert(
    fc.property(...edits, (object, gapStream, trailingComma, key, to) => {
      const text = textOf(object, gapStream, trailingComma);
      const edited = withValue(text, [key], to);
      expect(parseJsonc(edited).fault).toBeUndefined();
      expect(parse(edited)).toEqual({ ...object, [key]: to });
      expect(commentsIn(edited)).toBe(commentsIn(text));
    }),
    SETTINGS,
  );
});

test('plain JSON stays plain JSON, also where the objects on the way have to be made', () => {
  fc.assert(
    fc.property(fc.dictionary(name, value), gaps('', ' ', '\n\t'), name, value, (object, gapStream, key, to) => {
      const added = withValue(textOf(object, gapStream, false), ['group', key], to);
      expect(JSON.parse(added)).toEqual({ ...object, group: { [key]: to } });
      expect(JSON.parse(withValue(added, [key], undefined))).toEqual({ ...JSON.parse(added), [key]: undefined });
    }),
    SETTINGS,
  );
});
