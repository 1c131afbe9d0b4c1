import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { SHARED_FLAGS } from '../../src/cli/shared-flags.ts';
import { commandEntry } from '../../src/commands/catalogue.ts';
import { parseCommandLine, splitWords } from '../../src/parsers/command-line.ts';

const entry = (name, shape, syntax) => commandEntry({ name, args: z.object(shape), ...syntax });
const flag = z.boolean().optional();
const ENTRIES = [
  entry(
    'fill',
    { target: z.string(), text: z.string(), submit: flag },
    { positionals: ['target', 'text'], input: 'text' },
  ),
  entry('select', { target: z.string(), values: z.array(z.string()) }, { positionals: ['target', 'values'] }),
  entry(
    'look',
    { interactive: flag, compact: flag, maxDepth: z.int().optional() },
    { short: { interactive: 'i', compact: 'c', maxDepth: 'd' } },
  ),
  entry('wheel', { x: z.number(), y: z.number() }, { positionals: ['x', 'y'] }),
  entry('dialog', { answer: z.enum(['accept', 'dismiss']) }, { positionals: ['answer'] }),
  entry('form', {
    fields: z.array(z.object({ name: z.string() })).optional(),
    data: z.record(z.string(), z.string()).optional(),
    keys: z.array(z.string()).optional(),
  }),
  entry('tab', { tab: z.string().optional() }, { positionals: ['tab'] }),
  entry('tab new', { url: z.string().optional() }, { positionals: ['url'] }),
  entry('profile add', { browser: z.string().optional() }),
];
const parse = (line) => parseCommandLine(splitWords(line), ENTRIES, SHARED_FLAGS);

test.each([
  ['fill e3 "a b" --submit', 'fill', { target: 'e3', text: 'a b', submit: true }],
  ["fill e3 ''", 'fill', { target: 'e3', text: '' }],
  ['fill e3 -dashed', 'fill', { target: 'e3', text: '-dashed' }],
  ['fill e3 "--- a rule" --no-submit', 'fill', { target: 'e3', text: '--- a rule', submit: false }],
  ['fill e3 -- --json', 'fill', { target: 'e3', text: '--json' }],
  ['fill --target=e3 hello', 'fill', { target: 'e3', text: 'hello' }],
  ['select e3 a b', 'select', { target: 'e3', values: ['a', 'b'] }],
  ['look -ic -d 3', 'look', { interactive: true, compact: true, maxDepth: 3 }],
  ['look -id3', 'look', { interactive: true, maxDepth: 3 }],
  ['look --max-depth=2 --compact=false', 'look', { maxDepth: 2, compact: false }],
  ['wheel -5 -.5', 'wheel', { x: -5, y: -0.5 }],
  ['dialog Accept', 'dialog', { answer: 'accept' }],
  [`form --fields '[{"name":"a"}]' --fields '{"name":"b"}'`, 'form', { fields: [{ name: 'a' }, { name: 'b' }] }],
  [`form --data a=1=2 --data '{"b":"3"}' --keys x --keys y`, 'form', { data: { a: '1=2', b: '3' }, keys: ['x', 'y'] }],
  ['tab t2', 'tab', { tab: 't2' }],
  ['tab new x.test', 'tab new', { url: 'x.test' }],
  ['profile add --browser edge', 'profile add', { browser: 'edge' }],
])('%s', (line, command, args) => {
  expect(parse(line)).toEqual({ command, args, options: {} });
});

test.each([
  ['--session a fill --budget 0 e3 --request-id=r1 x', 'fill', { session: 'a', budget: 0, requestId: 'r1' }],
  ['profile --json add', 'profile add', { json: true }],
  ['tab --json new', 'tab new', { json: true }],
  ['tab --tab t1', 'tab', { tab: 't1' }],
  ['fill e3 --stdin', 'fill', { stdin: true }],
])('shared flags are lifted out of: %s', (line, command, options) => {
  expect(parse(line)).toMatchObject({ command, options });
});

test.each([
  ['', 'No command'],
  ['fil e3', 'Did you mean fill?'],
  ['profile', 'needs one of add'],
  ['fill e3', 'fill needs TEXT'],
  ['fill e3 a b', '"b" is one argument too many'],
  ['fill e3 a --sumbit', 'Did you mean --submit?'],
  ['fill e3 a --stdin', 'one argument too many'],
  ['fill e3 --text a --stdin', 'TEXT was given twice'],
  ['fill e3 "a', 'never closed'],
  ['look --stdin', 'takes nothing from --stdin'],
  ['look -x', 'no flag "-x"'],
  ['look -d', '-d needs a value'],
  ['look --session --json', '--session needs a value'],
  ['look -d 1.5', 'takes a whole number'],
  ['look -d 1 -d 2', 'given twice'],
  ['wheel 1 ""', 'Y takes a number'],
  ['dialog maybe', 'one of accept, dismiss'],
  ['form --fields {', '--fields takes JSON'],
  ['form --data plain', 'KEY=VALUE'],
])('"%s" is refused: %s', (line, cause) => {
  const refusal = expect.objectContaining({ code: 'invalid_arguments', message: expect.stringContaining(cause) });
  expect(() => parse(line)).toThrow(refusal);
});

test('words are cut as a shell would, and Windows paths survive', () => {
  expect(splitWords(String.raw` a"b c"'d' e\ f "\"\n" C:\Users\me $HOME `)).toEqual([
    'ab cd',
    'e f',
    '"\\n',
    'C:\\Users\\me',
    '$HOME',
  ]);
});

test('any text survives quoting and reaches its argument after --', () => {
  fc.assert(
    fc.property(fc.string(), fc.string({ unit: 'binary' }), (target, text) => {
      const line = `fill -- '${target.replaceAll("'", "'\\''")}' "${text.replace(/["\\]/g, '\\$&')}"`;
      expect(parse(line).args).toEqual({ target, text });
    }),
    { seed: 1 },
  );
});

test('a schema that some MCP client would reject cannot enter the catalogue', () => {
  expect(() => entry('wait', { until: z.union([z.string(), z.number()]) })).toThrow('wait.until needs one plain type');
  expect(() => entry('wait', { list: z.array(z.unknown()) })).toThrow('wait.list[] needs one plain type');
});
