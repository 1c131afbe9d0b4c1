import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { refused, usePolicyYard } from './fixtures.js';

const yard = usePolicyYard();
const at = (name) => path.join(yard.home.dir, name);
const read = (file) => fs.readFileSync(file, 'utf8');
const keptBy = ({ text }) => /held before is kept in (.*)/.exec(text)?.[1];
function write(name, content = `the user’s ${name}`) {
  fs.mkdirSync(path.dirname(at(name)), { recursive: true });
  return yard.home.write(name, content);
}

beforeEach(() =>
  yard.open(`<table><tr><th>A<tr><td>1</table><input type=file id=file><input type=file id=folder webkitdirectory>
    <script>onchange = ({ target }) => log([...target.files].map(({ name }) => name).sort())</script>`),
);

describe('an output', () => {
  test('keeps a file that tabyard did not write, or that has changed since, and says where', async () => {
    for (const [command, args] of [
      ['screenshot'],
      ['pdf'],
      ['snapshot'],
      ['export'],
      ['extract', { target: 'table' }],
    ]) {
      const output = write(`${command}.csv`);
      expect(read(keptBy(await yard.must(command, { ...args, output }))), command).toBe(`the user’s ${command}.csv`);
      expect(keptBy(await yard.must(command, { ...args, output })), command).toBeUndefined();
    }
    write('snapshot.csv', 'edited');
    const batch = await yard.must('batch', { commands: [`snapshot --output ${at('snapshot.csv')}`] });
    expect(read(keptBy(batch))).toBe('edited');
  });

  test('of a command that fails leaves the file as it was', async () => {
    const output = write('failed.png');
    const receipt = await yard.call('screenshot', { output, target: '#none' }, { timeout: 500 });
    expect([receipt.ok, keptBy(receipt), read(output)]).toEqual([false, undefined, 'the user’s failed.png']);
  });

  test('of a program, a film or a trace is treated alike, and those with logins are private', async () => {
    const state = write('state.json');
    const ran = await yard.must('run', { code: `await context.storageState({ path: ${JSON.stringify(state)} })` });
    expect(read(keptBy(ran))).toBe('the user’s state.json');

    const [film, trace] = [write('film.webm'), write('trace.zip')];
    await yard.must('video start', { output: film });
    expect(read(film)).toBe('the user’s film.webm');
    expect(read(keptBy(await yard.must('video stop')))).toBe('the user’s film.webm');
    await yard.must('trace start');
    expect(read(keptBy(await yard.must('trace stop', { output: trace })))).toBe('the user’s trace.zip');
    expect([state, trace].map((file) => fs.statSync(file).mode & 0o777)).toEqual([0o600, 0o600]);
  });
});

describe('hidden files', () => {
  const asks = refused('needs_approval', 'hidden files');

  test('are neither uploaded nor written until a person approves', async () => {
    for (const name of ['.env', '.ssh/key', 'site/index.html', 'site/.git/config']) write(name);
    fs.symlinkSync(at('.ssh/key'), at('key.txt'));
    const inHome = (command, args) => yard.call(command, args, { cwd: yard.home.dir });
    for (const file of ['.env', '.ssh/key', 'key.txt']) {
      expect(await inHome('upload', { target: '#file', files: [file] }), file).toMatchObject(asks);
      expect(await inHome('drop', { target: 'body', files: [file] }), file).toMatchObject(asks);
    }
    expect(await inHome('screenshot', { output: '.new/shot.png' })).toMatchObject(asks);
    for (const code of [
      `await page.setInputFiles('#file', '.env')`,
      `await page.addScriptTag({ path: '.env' })`,
      `await page.screenshot({ path: ${JSON.stringify(at('.new/shot.png'))} })`,
    ])
      expect((await inHome('run', { code })).refusal, code).toMatchObject({
        ...asks.refusal,
        ask: { repeatable: false },
      });
    expect(fs.existsSync(at('.new'))).toBe(false);

    const upload = () => yard.call('upload', { target: '#folder', files: [at('site')] }, { requestId: 'folder' });
    expect((await upload()).refusal.next).toContain(`tabyard approve hidden ${at('site/.git')}`);
    expect((await yard.cli(['approve', 'hidden', at('site/.git')])).status).toBe(0);
    expect(await upload()).toMatchObject({ ok: true });
    expect(await yard.site.logged()).toEqual([['config', 'index.html']]);
    expect(await inHome('upload', { target: '#file', files: ['.env'] })).toMatchObject(asks);
    await yard.must('revoke', { site: at('site/.git') });
    expect(await inHome('upload', { target: '#folder', files: ['site'] })).toMatchObject(asks);
  });

  test('are those below the working folder, and a program may be loaded from among them', async () => {
    const cwd = path.dirname(write('.cache/work/note.txt'));
    write('.cache/work/.scripts/title.js', 'return 7');
    await yard.must('upload', { target: '#file', files: ['note.txt'] }, { cwd });
    await yard.must('snapshot', { output: 'out/page.txt' }, { cwd });
    expect((await yard.must('run', { filename: '.scripts/title.js' }, { cwd })).value).toBe(7);
    expect(await yard.call('snapshot', { output: '.env' }, { cwd })).toMatchObject(asks);
  });
});

test('tabyard knows its own output after a restart', async () => {
  const output = at('own.txt');
  await yard.must('snapshot', { output });
  await yard.home.cli(['stop']);
  await yard.cli(['open', yard.site.page('<p>Other</p>')]);
  const { stdout } = await yard.cli(['snapshot', '--output', output]);
  expect([stdout.includes('kept in'), read(output).includes('Other')]).toEqual([false, true]);
});
