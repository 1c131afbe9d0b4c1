// Input as models and people write it, and files that must come out whole.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { describe, expect, onTestFinished, test } from 'vitest';
import { millisecondsIn } from '../../src/parsers/argument-values.ts';
import { splitWords } from '../../src/parsers/command-line.ts';
import { killBrowser, ownHome, sessionIn } from '../sessions/processes.js';
import { browserFlags, browserPath } from '../support/browser.js';
import { connectClient, refused, usePolicyYard } from './fixtures.js';

const yard = usePolicyYard();
const inHome = (name) => path.join(yard.home.dir, name);
const evaluate = async (code, options) => (await yard.must('eval', { code }, options)).value;

describe('a tool', () => {
  test('takes arguments whose meaning is plain', async () => {
    const { session } = await yard.open(
      '<input id=n><input id=c type=checkbox checked><select id=s><option>Red<option>Blue<option>[x]</select>',
    );
    const { call } = await connectClient(yard.home, {
      generation: 'new',
      transport: 'stdio',
      args: ['--session', session],
    });
    const held = [];
    for (const [tool, args] of [
      ['browser_select_option', { target: '#s', values: 'Blue' }],
      ['browser_select_option', { target: '#s', values: '["Red"]' }],
      ['browser_select_option', { target: '#s', values: '[x]', timeout: '5s' }],
      [
        'browser_fill_form',
        {
          fields: [
            { target: '#c', value: false },
            { target: '#n', value: 'Ada', secret: null },
          ],
        },
      ],
      ['browser_type', { target: '#n', text: 12345, submit: 'false', budget: '500' }],
    ]) {
      expect(await call(tool, args)).toMatchObject({ ok: true });
      held.push(await evaluate('[s.value, c.checked, n.value].join()'));
    }
    expect(held).toEqual(['Blue,true,', 'Red,true,', '[x],true,', '[x],false,Ada', '[x],false,12345']);
    expect((await call('browser_type', { target: '#n', text: 2 ** 60 })).ok).toBe(false);
  });

  test('passes over an argument that the host adds, and says so once, but refuses a slip', async () => {
    await yard.open('<p>Up</p>');
    const look = () => yard.must('browser_snapshot', { wait_for_previous: true });
    expect((await look()).text).toContain('"wait_for_previous" is passed over');
    expect((await look()).text).not.toContain('passed over');
    for (const slip of [{ targte: 'p' }, { submit: true }])
      expect(await yard.call('browser_snapshot', slip)).toMatchObject(refused('invalid_arguments', 'unknown argument'));
  });
});

test('a time may have a unit', async () => {
  const times = ['500', '500ms', '1.5s', '2 MIN', '.5s', '1.5', 's', '5x', 'e5'].map(millisecondsIn);
  expect(times).toEqual([500, 500, 1500, 120_000, 500, undefined, undefined, undefined, undefined]);
  const { session } = await yard.open('<p>Up</p>');
  expect((await yard.home.json(['wait', '0.02s', '--timeout', '5s', '--session', session])).text).toContain(
    'waited 20 ms',
  );
});

test('a time-out that is too short is not blamed on the page', async () => {
  await yard.open('<button>Save</button>');
  const { refusal } = await yard.call('click', { target: 'button' }, { timeout: 5 });
  expect(refusal.code).toBe('timeout');
  expect(refusal.next ?? '').not.toContain('recovers');
});

test('a batch passes over comments, and keeps apostrophes or refuses them', async () => {
  await yard.open('<input id=n>');
  await yard.must('batch', { commands: ["# The customer's name", '', "fill #n O'Brien's"] });
  expect(await evaluate('n.value')).toBe("O'Brien's");
  expect(splitWords(`a 'b c' --d='e f' James' "it's"`)).toEqual(['a', 'b c', '--d=e f', "James'", "it's"]);
  expect(() => splitWords("fill e5 'O'Brien's'")).toThrow('never closed');
});

test('secret set says when it is given a line of a dotenv file, or all of one', async () => {
  const set = (value, more) => yard.call('secret set', { name: 'shop', origin: [yard.site.url], value, ...more });
  expect(await set('PASSWORD=hunter22')).toMatchObject(refused('invalid_arguments', 'NAME=VALUE'));
  expect(await set('# shop\nUSER=ann\nexport PIN = 1234\n')).toMatchObject(refused('invalid_arguments', 'dotenv'));
  for (const stored of [await set('a2V5key=='), await set('Xy=9zzz'), await set('PASSWORD=hunter22', { asIs: true })])
    expect(stored.ok).toBe(true);
});

test.each([
  'async function main() { BODY }\nmain()',
  'const main = async () => { BODY }; void main().then(() => 1);',
  ';(async () => { BODY })()',
])('a program that does not await its own work is waited for: %s', async (frame) => {
  await yard.open('<button onclick="this.textContent = `Done`">Go</button>');
  const body = "await new Promise((r) => setTimeout(r, 30)); await page.click('button'); throw new Error('late')";
  expect(await yard.call('run', { code: frame.replace('BODY', body) })).toMatchObject(refused('script_error', 'late'));
  expect(await evaluate('document.body.innerText')).toBe('Done');
});

test('an init script with a syntax error is refused', async () => {
  expect(await yard.call('init-script add', { code: 'if (' })).toMatchObject(refused('script_error', 'not added'));
});

test('~/ is the home folder', async () => {
  await yard.open('<p>Up</p>');
  await yard.set('policy.allowedFolders', [yard.home.env.HOME]);
  const { files } = await yard.must('batch', { commands: ['read --output ~/tilde.md'] });
  expect(files).toEqual([path.join(yard.home.env.HOME, 'tilde.md')]);
});

test('a PDF past the limit is refused unread', async () => {
  fs.writeFileSync(inHome('big.pdf'), '%PDF-1.4\n');
  fs.truncateSync(inHome('big.pdf'), 51 * 2 ** 20);
  expect(await yard.call('read', { pdf: 'big.pdf' })).toMatchObject(refused('too_large', '50 MB'));
});

describe('a storage state', () => {
  const FILL = `new Promise((resolve) => {
    const request = indexedDB.open('auth', 3);
    request.onupgradeneeded = () => {
      request.result.createObjectStore('keys').put({ at: new Date(5), bytes: new Uint8Array([1, 2]) }, 'me');
      const users = request.result.createObjectStore('users', { keyPath: 'id' });
      users.createIndex('name', 'name');
      users.put({ id: 7, name: 'Ann' });
    };
    request.onsuccess = () => resolve(request.result.close());
    document.cookie = 'part=1; Secure; Partitioned; SameSite=None';
  })`;
  const READ = `new Promise((resolve) => {
    indexedDB.open('auth').onsuccess = ({ target: { result } }) => {
      const transaction = result.transaction(['keys', 'users']);
      const [key, user] = [transaction.objectStore('keys').get('me'), transaction.objectStore('users').index('name').get('Ann')];
      transaction.oncomplete = () => resolve([result.version, key.result.at.getTime(), key.result.bytes[1], user.result.id, document.cookie]);
    };
  })`;

  test('carries IndexedDB and partitioned cookies, to tabyard and to Playwright', async () => {
    const [source, target] = ['source', 'target'].map((session) => ({ session, isolated: true }));
    const { tab } = await yard.open('<p>App</p>', source);
    await evaluate(FILL, source);
    await yard.must('state save', { output: 'login.json' }, source);
    expect(JSON.parse(fs.readFileSync(inHome('login.json'))).cookies).toMatchObject([
      { partitionKey: 'http://127.0.0.1' },
    ]);

    const loaded = await yard.must('state load', { filename: 'login.json' }, target);
    await yard.must('open', { url: tab.url }, target);
    expect(loaded.text).toBe('loaded 1 cookie and the localStorage of 1 origin, with 1 IndexedDB database');
    expect(await evaluate(READ, target)).toEqual([3, 5, 2, 7, 'part=1']);

    const browser = await chromium.launch({ executablePath: browserPath, args: browserFlags });
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ storageState: inHome('login.json') });
    await page.goto(tab.url);
    expect(await page.evaluate(READ)).toEqual([3, 5, 2, 7, 'part=1']);
    for (const session of [source, target]) await yard.must('session end', {}, session);
  });

  test('counts only the cookies that the browser took, and names the rest', async () => {
    const cookie = { value: '1', domain: '127.0.0.1' };
    const cookies = [
      { name: 'good' },
      { name: 'old', expires: 1e9 },
      { name: 'cross', sameSite: 'None' },
      { name: 'a;b' },
    ];
    fs.writeFileSync(inHome('odd.json'), JSON.stringify({ cookies: cookies.map((own) => ({ ...cookie, ...own })) }));
    const { text, partial } = await yard.must(
      'state load',
      { filename: 'odd.json' },
      { session: 'odd', isolated: true },
    );
    expect(text.split('\n')).toEqual([
      'loaded 1 cookie and the localStorage of 0 origins',
      '! cookies that have expired: old (127.0.0.1)',
      '! cookies that the browser or the policy did not take: cross (127.0.0.1), a;b (127.0.0.1)',
    ]);
    expect(partial).toBe(true);
  });
});

test.runIf(process.platform === 'linux')(
  'with no locale, a full disk and a dying browser, files stay whole',
  async () => {
    const home = ownHome({ LANG: undefined, LC_ALL: undefined });
    const { call, must } = sessionIn(home, 'a');
    const endless = yard.site.route('/endless.bin', (_, response) =>
      response.writeHead(200, { 'content-type': 'application/zip' }).write('x'.repeat(9999)),
    );
    const url = yard.site.route(
      '/files',
      `<input type=file id=f><a href="${endless}">Get</a><script>localStorage.big = 'x'.repeat(300000)</script>`,
    );
    await must('open', { url });
    fs.writeFileSync(path.join(home.dir, 'résumé.txt'), 'content');
    await must('upload', { target: '#f', files: ['résumé.txt'] });
    expect((await must('eval', { code: 'f.files[0].text()' })).value).toBe('content');

    await must('click', { target: 'a' });
    await killBrowser(home);
    expect((await must('tabs')).events).toContainEqual({ type: 'download', state: 'failed', name: 'endless.bin' });

    await must('open', { url });
    execFileSync('prlimit', [`--pid=${(await must('status')).value.daemon.pid}`, '--fsize=100000']);
    expect(await call('state save', { output: 'new.json' })).toMatchObject(
      refused('too_large', 'new.json could not be written'),
    );
    expect(fs.readdirSync(home.dir).filter((name) => /new\.json|\.tmp$/.test(name))).toEqual([]);
  },
);
