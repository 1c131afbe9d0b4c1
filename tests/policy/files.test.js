import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { profileFile, refused, usePolicyYard } from './fixtures.js';

const yard = usePolicyYard();
const at = (...parts) => path.join(yard.home.dir, ...parts);
const inWork = (command, args) => yard.call(command, args, { cwd: at('work') });
const upload = (file) => inWork('upload', { target: '#file', files: [file] });
const PAGE =
  '<input type=file id=file onchange="this.files[0].text().then(log)"><input type=file id=folder webkitdirectory>';

beforeAll(() => {
  for (const folder of ['work/bundle', 'work-beside', 'private']) fs.mkdirSync(at(folder), { recursive: true });
  for (const file of ['work/note.txt', 'work-beside/note.txt', 'private/key.txt']) yard.home.write(file, file);
  fs.symlinkSync(at('private/key.txt'), at('work/link.txt'));
  fs.symlinkSync(at('private/key.txt'), at('work/bundle/link.txt'));
  fs.symlinkSync('../private', at('work/through'));
  fs.symlinkSync('through/../private/new.txt', at('work/dangling.txt'));
  fs.symlinkSync('loop', at('work/loop'));
});

describe('with a page', () => {
  beforeEach(() => yard.open(PAGE));

  test('uploads come from the working folder, the session’s and those listed, wherever links lead', async () => {
    const outside = refused('denied', 'policy.allowedFolders');
    for (const file of [
      '../private/key.txt',
      '../work-beside/note.txt',
      'link.txt',
      'through/key.txt',
      '../private/none',
    ]) {
      expect(await upload(file), file).toMatchObject(outside);
    }
    expect(await inWork('upload', { target: '#folder', files: ['bundle'] })).toMatchObject(outside);
    expect(await inWork('drop', { target: 'body', files: ['link.txt'] })).toMatchObject(outside);
    expect(await yard.call('upload', { target: '#file', files: [at('private/key.txt')] }, { cwd: '/' })).toMatchObject(
      outside,
    );
    expect(await upload('loop')).toMatchObject(refused('invalid_arguments', 'too many symbolic links'));
    expect(await upload('none.txt')).toMatchObject(refused('invalid_arguments', 'there is no such file'));

    await upload('note.txt');
    await yard.set('policy.allowedFolders', [at('private')]);
    await upload('link.txt');
    expect(await yard.site.logged(2)).toEqual(['work/note.txt', 'private/key.txt']);
    expect(await upload((await yard.must('screenshot')).files[0])).toMatchObject({ ok: true });
  });

  test('written files stay within the same folders, and a refusal makes nothing', async () => {
    for (const output of ['../private/made/new.txt', 'through/new.txt', 'dangling.txt', 'link.txt']) {
      expect(await inWork('snapshot', { output }), output).toMatchObject(
        refused('denied', 'outside the working folder'),
      );
    }
    expect(fs.readdirSync(at('private'))).toEqual(['key.txt']);
    expect(fs.readFileSync(at('private/key.txt'), 'utf8')).toBe('private/key.txt');
    expect((await inWork('snapshot', { output: 'out/page.txt' })).files).toEqual([at('work/out/page.txt')]);
  });

  test('tabyard’s own state is closed in every mode, and so are another session’s files', async () => {
    await yard.must('config set', { key: 'policy.mode', value: 'unrestricted', unsafe: true });
    await yard.open('', { session: 'other' });
    const [othersFile] = (await yard.must('screenshot', {}, { session: 'other' })).files;
    const settings = profileFile(yard.home, 'settings.json');
    const closed = refused('denied', 'own state');
    expect(await upload(settings)).toMatchObject(closed);
    expect(await upload(othersFile)).toMatchObject(closed);
    expect(await inWork('snapshot', { output: settings })).toMatchObject(closed);
    expect(await upload('link.txt')).toMatchObject({ ok: true });
  });

  test('programs are held to the same folders', async () => {
    const code = `const ways = {
        own: () => page.setInputFiles('#file', 'note.txt'),
        outside: () => page.setInputFiles('#file', ${JSON.stringify(at('private/key.txt'))}),
        linked: () => page.setInputFiles('#file', 'link.txt'),
        state: () => page.setInputFiles('#file', ${JSON.stringify(profileFile(yard.home, 'daemon.log'))}),
        written: () => page.screenshot({ path: ${JSON.stringify(at('work/through/shot.png'))} }),
      };
      const passed = [];
      for (const [name, way] of Object.entries(ways)) await way().then(() => passed.push(name), () => {});
      return passed;`;
    expect(await inWork('run', { code })).toMatchObject({ value: ['own'] });
    expect(fs.readdirSync(at('private'))).toEqual(['key.txt']);
  });
});

describe('past a limit, the answer is too_large', () => {
  const nested = (depth) => (depth === 0 ? 'tabs' : `batch ${JSON.stringify(nested(depth - 1))}`);

  test.each([
    [
      'a request',
      'fill',
      { target: 'input', text: 'x'.repeat(17 * 2 ** 20) },
      'The request is over the limit of 16 MB',
    ],
    ['a program', 'run', { code: `//${'x'.repeat(2 ** 20)}` }, 'The program is over the limit of 1 MB'],
    ['nested commands', 'batch', { commands: [nested(4)] }, 'may be nested 4 deep'],
    ['nested arguments', 'tabs', { all: JSON.parse('['.repeat(100) + ']'.repeat(100)) }, 'may be nested 64 deep'],
  ])('for %s', async (_, command, args, cause) => {
    expect(await yard.call(command, args)).toMatchObject(refused('too_large', cause));
  });

  test('for an upload and for a result', async () => {
    await yard.open(PAGE);
    fs.truncateSync(yard.home.write('work/sparse.bin', ''), 2 ** 31 + 1);
    expect(await upload('sparse.bin')).toMatchObject(refused('too_large', 'The upload is over the limit of 2048 MB'));
    expect(await yard.call('eval', { code: '"x".repeat(70e6)' })).toMatchObject(refused('too_large'));
  });

  test('for sessions, while those that exist go on', async () => {
    const { length } = (await yard.must('session list')).value;
    for (let count = length; count < 1000; count++) await yard.must('tabs', {}, { session: `s${count}` });
    expect(await yard.call('tabs')).toMatchObject(refused('too_large', '1000 sessions'));
    await yard.must('session end', {}, { session: 's999' });
    expect(await yard.call('tabs')).toMatchObject({ ok: true });
  });
});
