import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { FORMATS } from '../../src/platform/formats.ts';
import { parseStoredLine, readStored, storedLine, writeStored } from '../../src/platform/stored.ts';

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tabyard-test-'));
const file = path.join(folder, 'stored.json');
afterAll(() => fs.rmSync(folder, { recursive: true }));

function read(name, content) {
  fs.writeFileSync(file, content);
  return readStored(file, name);
}

test.each(Object.entries(FORMATS))('%s can be read in each earlier version, and in no later one', (name, format) => {
  expect(format.migrations).toHaveLength(format.version - 1);
  expect(() => read(name, `{"version": ${format.version + 1}}`)).toThrow(`is in format ${format.version + 1}`);
});

test.each([
  ['version 1', '"version": 1,', { 'https://a.test': { microphone: 'deny', notifications: 'allow' } }],
  ['no version, which means 1', '', { 'https://a.test': { microphone: 'deny', notifications: 'allow' } }],
])('a file with %s is migrated', (_, version, sites) => {
  const older = {
    'https://a.test': { camera: 'allow', microphone: 'deny', notifications: 'allow' },
    'https://b.test': { location: 'allow' },
  };
  expect(read('permissions', `{${version} "sites": ${JSON.stringify(older)}}`)).toEqual({ sites });
});

test.each(['', '{"sit', 'null', '[]', '{}', '{"version": "1"}', '{"version": 0}', '{"sites": 3, "secrets": 3}'])(
  'the damaged content %j is refused or ignored, as its format says',
  (content) => {
    expect(() => read('secrets', content)).toThrow(`${file} is damaged`);
    expect(read('permissions', content)).toBeUndefined();
  },
);

test('a refusal names the field, and quotes no value', () => {
  const secrets = [{ name: 'shop', origins: [], kind: 'hunter2', value: 'hunter2' }];
  expect(() => read('secrets', JSON.stringify({ secrets }))).toThrow(
    /^[^\n]*: secrets\.0\.kind is missing or wrong\.$/,
  );
});

test('a file that an editor has saved as UTF-16 opens', () => {
  expect(read('journalKey', Buffer.from('\ufeff{"key": "é"}', 'utf16le'))).toEqual({ key: 'é' });
});

test('a line is read back, and a torn one is not', () => {
  const line = storedLine('step', { type: 'gap', what: 'x' });
  expect(parseStoredLine(file, 'step', line)).toEqual({ type: 'gap', what: 'x' });
  expect(parseStoredLine(file, 'step', line.slice(0, -1))).toBeUndefined();
});

test('a write that a full disk cuts short leaves the old content, and no draft', () => {
  writeStored(file, 'journalKey', { key: 'old' });
  const { writeFileSync } = fs;
  const full = vi.spyOn(fs, 'writeFileSync').mockImplementation((draft, content) => {
    writeFileSync(draft, content.slice(0, 5));
    throw new Error('ENOSPC');
  });
  onTestFinished(() => full.mockRestore());
  expect(() => writeStored(file, 'journalKey', { key: 'new' })).toThrow('ENOSPC');
  expect(readStored(file, 'journalKey')).toEqual({ key: 'old' });
  expect(fs.readdirSync(folder)).toEqual(['stored.json']);
});
