import fs from 'node:fs';
import { expect, test } from 'vitest';
import { refOf } from '../support/yard.js';
import { refused, usePolicyYard } from './fixtures.js';

const yard = usePolicyYard();

/** Markdown, CSV, a quoted name, a script's literal and a snapshot's guard against false refs each escape some of it. */
const AWKWARD = `Horse*Battery|"it's"_[ref=e1]\\<b>&Staple`;
const LEAK = /Horse|Battery|Staple/;

/** Repeats a password in a table's cell, where it also names a record, and in a button's name. */
const ECHOING = `<input type=password aria-label=Password
    oninput="cell.textContent = twin.textContent = document.title = localStorage.key1 = this.value; console.log(this.value)">
  <table><tr><th>Key<th>Use<tr><td id=cell><td><button>Drop</button><tr><td>x<td><button>Drop</button></table>
  <button id=twin disabled></button>`;

test('a password stays masked where a reply or a file escapes its characters', async () => {
  await yard.open(ECHOING);
  const replies = [await yard.must('fill', { target: 'input', text: AWKWARD }), await yard.must('snapshot')];
  const drop = refOf(replies[1].text, '"Drop"');
  const steps = [
    ['read'],
    ['read', { output: 'page.md' }],
    ['extract', { target: 'table' }],
    ['extract', { target: 'table', output: 'rows.csv' }],
    ['find', { text: 'Drop' }],
    ['get text', { target: '#cell' }],
    ['get html', { target: 'table' }],
    ['get locator', { target: drop }],
    ['get title'],
    ['console'],
    ['storage get', { area: 'local' }],
    ['tabs'],
    ['eval', { code: 'cell.textContent' }],
    ['screenshot', { annotate: true }],
    ['click', { target: drop }],
    ['batch', { commands: ['read', 'extract table'] }],
    ['export'],
  ];
  for (const [command, args] of steps) replies.push(await yard.must(command, args));
  const disabled = await yard.call('click', { target: '#twin' }, { timeout: 1000 });

  expect(disabled).toMatchObject(refused('disabled', 'button "***"'));
  expect(replies[2].text).toContain('| *** | Drop |');
  expect(replies.filter((reply) => LEAK.test(JSON.stringify(reply)))).toEqual([]);
  const files = replies.flatMap((reply) => reply.files).filter((file) => !file.endsWith('.png'));
  expect(files).toHaveLength(3);
  expect(files.filter((file) => LEAK.test(fs.readFileSync(file, 'utf8')))).toEqual([]);
});

test('find tells no right guess at a password from a wrong one', async () => {
  await yard.open(ECHOING);
  await yard.must('fill', { target: 'input', text: AWKWARD });
  expect((await yard.must('find', { regex: 'Horse.B' })).value).toBe(0);
});

test.each(['table', 'changed', 'button'])('a password that is a word of ours, "%s", garbles no reply', async (text) => {
  await yard.open(`${ECHOING}<p id=said>Before</p><a href=# onclick="said.textContent = 'After'">Say</a>`);
  await yard.must('fill', { target: 'input', text });
  expect((await yard.must('read')).text).toContain('| Key | Use |');
  expect((await yard.must('click', { target: 'text=Say' })).text).toMatch(/^~ text: After/m);
});

test('the pages of a masked snapshot hold each line once', async () => {
  const rows = Array.from({ length: 40 }, (_, index) => `<li><button>Row ${index} hunter2-long</button>`);
  await yard.open(`<input type=password aria-label=Password><ul>${rows.join('')}</ul>`);
  await yard.must('fill', { target: 'input', text: 'hunter2-long' });
  const pages = [];
  for (let more, first = true; (first || more) && pages.length < 20; first = false) {
    pages.push((await yard.must('snapshot', { more }, { budget: 200 })).text);
    more = /--more (c\d+)/.exec(pages.at(-1))?.[1];
  }
  expect(pages.length).toBeGreaterThan(2);
  expect(pages.join('\n').match(/- button "Row \d+ \*\*\*"/g)).toHaveLength(40);
});

test('a fork masks what its parent has typed, and the parent not what the fork types', async () => {
  yard.site.route(
    '/in',
    '<input type=password><p id=said></p><p>other-word</p><script>said.textContent = location.search</script>',
  );
  await yard.open('<form action=/in><input type=password name=password></form>');
  await yard.must('fill', { target: 'input', text: 'Battery-staple', submit: true });
  await yard.must('session fork', { name: 'heir' });
  const heir = { session: 'heir' };
  const replies = [await yard.must('snapshot', {}, heir), await yard.must('tabs', {}, heir)];
  await yard.must('fill', { target: 'input', text: 'other-word' }, heir);
  await yard.must('session end', {}, heir);

  expect(replies[0].text).toContain('text: ?password=***');
  expect(JSON.stringify(replies)).not.toMatch(LEAK);
  expect((await yard.must('snapshot')).text).toContain('other-word');
});

test('whoever claims a tab that was given back has masked what was typed in it', async () => {
  await yard.open(ECHOING);
  await yard.must('fill', { target: 'input', text: 'Battery-staple-2' });
  await yard.must('eval', { code: 'document.title = "Shared"' });
  const id = /u[0-9a-f]{6}/.exec((await yard.must('tab release')).text)[0];
  const claimer = { session: 'claimer' };
  const replies = [await yard.must('tab claim', { id }, claimer), await yard.must('snapshot', {}, claimer)];
  await yard.must('tab close', {}, claimer);
  await yard.must('session end', {}, claimer);

  expect(replies[1].text).toContain('button "***"');
  expect(JSON.stringify(replies)).not.toMatch(LEAK);
});

test.each([
  ['policy.allowedOrigins', ({ url }) => [url]],
  ['policy.blockedOrigins', ({ otherUrl }) => [otherUrl]],
])('the cookies of a site that %s closes are in no reply and no file', async (key, listOf) => {
  const { url, otherUrl } = yard.site;
  yard.site.route('/login', `<script>document.cookie = 'sid=cookie-of-' + location.hostname</script>`);
  for (const origin of [otherUrl, url]) await yard.must('open', { url: `${origin}/login` });
  await yard.set(key, listOf(yard.site));
  const [open, closed] = [url, otherUrl].map((origin) => new URL(origin).hostname);

  const lines = ['cookies --reveal', 'cookies --all --reveal', `cookies --domain ${closed} --reveal`];
  const batch = JSON.stringify(await yard.must('batch', { commands: lines }));
  const saved = fs.readFileSync((await yard.must('state save', { all: true })).files[0], 'utf8');
  for (const shown of [batch, saved]) {
    expect(shown).toContain(`cookie-of-${open}`);
    expect(shown).not.toContain(`cookie-of-${closed}`);
  }
  expect(await yard.call('cookies set', { name: 'sid', value: 'x', domain: closed })).toMatchObject(refused('denied'));
});

test('what a command needs is refused before it begins, which leaves its request id free', async () => {
  await yard.open('<p>Ready</p>');
  await yard.set('policy.clipboard', 'ask');
  const press = () => yard.call('press', { key: 'Control+c' }, { requestId: 'copy' });
  const ask = { class: 'clipboard', site: yard.site.url };
  expect(await press()).toMatchObject({ refusal: { sent: false, ask: { ...ask, repeatable: true } } });
  const batch = await yard.call('batch', { commands: ['press a', 'press Control+c'] });
  expect(batch).toMatchObject({ refusal: { code: 'needs_approval', sent: true } });
  await yard.must('approve', ask);
  expect(await press()).toMatchObject({ ok: true });
});
