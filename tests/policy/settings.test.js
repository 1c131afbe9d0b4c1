import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { ProfilePaths } from '../../src/platform/paths.ts';
import { changeSettings, readSettings } from '../../src/platform/settings.ts';
import { SETTING_KEYS } from '../../src/platform/settings-schema.ts';
import { createHome } from '../support/home.js';
import { refused } from './fixtures.js';

const home = createHome();
const paths = new ProfilePaths(home.env.TABYARD_HOME, 'default');
const client = home.connect();
const call = (command, args) => client.call({ command, args });
const save = (content) => fs.writeFileSync(paths.settings, content);
const saved = () => fs.readFileSync(paths.settings, 'utf8');

beforeAll(() => call('session end'));
beforeEach(() => fs.rmSync(paths.settings, { force: true }));
afterAll(() => home.remove());

describe('a file as people save it', () => {
  const plain = '{\n  "label": "Büro // 1",\n  "policy.blockedOrigins": ["bank.example"]\n}\n';
  const utf16 = (text) => Buffer.from(text, 'utf16le');

  test.each([
    ['a byte order mark', `\ufeff${plain}`],
    ['CRLF', plain.replaceAll('\n', '\r\n')],
    ['UTF-16', utf16(`\ufeff${plain}`)],
    ['UTF-16, high byte first', utf16(`\ufeff${plain}`).swap16()],
    ['UTF-16 with no mark', utf16(plain)],
    ['comments', `// a lone " quote\n${plain.replace('{', '{ /* why */').replace(']', '] // never')}`],
    ['trailing commas', plain.replace('"]', '",],')],
    ['no-break spaces', plain.replaceAll('  ', '\u00a0\u00a0')],
    ['nested objects', '{ "label": "Büro // 1", "policy": { "blockedOrigins": ["bank.example"] } }'],
  ])('loads with %s, and can be changed', async (_, content) => {
    save(content);
    const expected = { label: 'Büro // 1', 'policy.blockedOrigins': ['bank.example'] };
    expect((await call('config get')).value).toMatchObject(expected);
    await call('config set', { key: 'policy.evaluate', value: 'deny' });
    expect((await call('config get')).value).toMatchObject({ ...expected, 'policy.evaluate': 'deny' });
  });

  test.each([
    ['a missing comma', '{\r\n"label": "a"\r\n"headless": true}', ':3: a comma or a bracket is missing'],
    ['a cut-off end', '{\n"policy.blockedOrigins": ["a.example",', ':2: '],
    ['curly quotes', '{\n“label”: “a”}', ':2: text goes in straight double quotes'],
    ['a Windows path', '{\n"browser": "C:\\Program Files"}', ':2: a backslash is written twice'],
    ['nothing in it', '', ':1: the file is empty'],
    ['a list', '[]', ':1: expected {'],
    [
      'a misspelt key',
      '{\n\n"policy.evalute": "deny"}',
      ':3: there is no setting "policy.evalute" (did you mean policy.evaluate?)',
    ],
    ['a key without its group', '{"blockedOrigins": []}', '(did you mean policy.blockedOrigins?)'],
    ['a key set twice', '{"policy.act": "deny",\n"policy": {"act": "allow"}}', ':2: policy.act is set twice'],
    ['a wrong value', '{\n"policy.act": false}', ':2: policy.act: expected one of "allow"|"ask"|"deny"'],
    ['an object for a list', '{\n"policy.allowedOrigins": {}}', ':2: policy.allowedOrigins: expected array'],
    ['a path in an origin', '{"policy.allowedOrigins": ["a.example/x"]}', '"a.example/x" in policy.allowedOrigins'],
    ['a legacy code page', Buffer.from('{\n"label": "Büro"}', 'latin1'), ', line 2, is not text in UTF-8'],
    ['a version in quotes', '{"version": "1"}', ':1: version: expected the number 1'],
    ['a later format', '{"version": 2}', 'is in format 2'],
  ])('with %s fails with its place and cause, and allows nothing', async (_, content, cause) => {
    save(content);
    const receipt = await call('session list');
    expect(receipt).toMatchObject(refused('denied', cause));
    expect(receipt.text).toContain(paths.settings);
  });
});

describe('config', () => {
  test('keeps comments, line ends and a link to the file', async () => {
    const real = home.write(
      'dotfile.json',
      '{\r\n  // why\r\n  "label": "a", // mine\r\n  "headless": true // last\r\n}\r\n',
    );
    fs.symlinkSync(real, paths.settings);
    await call('config set', { key: 'label', value: '7' });
    await call('config set', { key: 'files.keepDays', value: '7' });
    expect(fs.readFileSync(real, 'utf8')).toBe(
      '{\r\n  // why\r\n  "label": "7", // mine\r\n  "headless": true, // last\r\n  "files.keepDays": 7\r\n}\r\n',
    );
    fs.rmSync(real);
    expect(await call('session list')).toMatchObject(refused('denied', 'a link to a file that is missing'));
  });

  test.each([
    ['["a.example", "[::1]:80"]', ['a.example', '[::1]:80']],
    ['[a.example,b.example]', ['a.example', 'b.example']],
    ['a.example', ['a.example']],
    ['[::1]', ['[::1]']],
    ['[]', []],
  ])('takes the list %s', async (value, list) => {
    expect((await call('config set', { key: 'policy.blockedOrigins', value })).value).toEqual(list);
  });

  test('refuses a bad key or value and loses nothing, and shows no proxy password', async () => {
    expect((await call('config set', { key: 'proxy', value: 'http://me:hidden@proxy.test:1' })).text).toContain(
      ':***@',
    );
    const before = saved();
    expect(await call('config set', { key: 'polcy.act', value: 'deny' })).toMatchObject(
      refused('invalid_arguments', 'policy.act?'),
    );
    expect(await call('config set', { key: 'policy.act', value: 'no' })).toMatchObject(
      refused('invalid_arguments', '"deny"'),
    );
    expect(saved()).toBe(before);
    expect(JSON.stringify(await call('config get'))).not.toContain('hidden');
  });

  test('works without a daemon, starts none, and loses nothing to a change beside it', async () => {
    const changes = { 'policy.act': 'ask', 'policy.read': 'ask', 'policy.files': 'deny' };
    const cli = (...words) => home.json([...words, '--profile', 'cold']);
    await Promise.all(Object.entries(changes).map((change) => cli('config', 'set', ...change)));
    expect((await cli('config', 'get')).value).toMatchObject(changes);
    expect((await cli('status')).value.daemon.pid).toBeNull();
  });

  test('any run of changes leaves plain JSON that says just that', () => {
    const change = fc.oneof(
      fc.record(
        { label: fc.option(fc.string({ unit: 'binary', minLength: 1 }), { nil: undefined }) },
        { noNullPrototype: true },
      ),
      fc.constantFrom({ headless: false }, { headless: undefined }, { flags: ['--a'] }, { flags: undefined }),
    );
    fc.assert(
      fc.property(fc.array(change, { maxLength: 8 }), (changes) => {
        save('{}');
        for (const one of changes) changeSettings(paths, one);
        expect(JSON.parse(saved())).toEqual(Object.assign({}, ...changes));
      }),
      { seed: 6, numRuns: 60 },
    );
  });

  test('any bytes load, or fail by naming the file', () => {
    const part = fc.oneof(
      fc.constantFrom(...'{}[],:"\\\n\0', '//', '/*', '"label"', '"policy"', '"__proto__"', 'null', '['.repeat(9000)),
      fc.string(),
    );
    fc.assert(
      fc.property(fc.array(part), (parts) => {
        save(`{${parts.join('')}`);
        try {
          expect(readSettings(paths)).toHaveProperty('headless');
        } catch (error) {
          expect(error).toMatchObject({ code: 'invalid_arguments', message: expect.stringContaining(paths.settings) });
        }
      }),
      { seed: 6, numRuns: 300 },
    );
  });
});

test('every setting is in the manual', () => {
  const manual = fs.readFileSync(path.resolve(import.meta.dirname, '../../docs/settings.md'), 'utf8');
  expect(SETTING_KEYS.filter((key) => !manual.includes(`\`${key}\``))).toEqual([]);
});
