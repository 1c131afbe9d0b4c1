// What an agent can find out about a secret or a closed origin without being shown it.
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { Mask } from '../../src/policy/mask.ts';
import { shellWord } from '../../src/policy/shell-word.ts';
import { profileFile, refused, serveStranger, usePolicyYard } from './fixtures.js';

const yard = usePolicyYard();

describe('a guess at a stored secret', () => {
  beforeAll(() => yard.must('secret set', { name: 'shop', origin: [yard.site.url], value: 'kq7zw3xm9' }));

  test('looks the same whether it is right or wrong', async () => {
    await yard.open(`<form><input type=password id=p oninput="this.setAttribute('value', this.value);
      echo.textContent = echo.dataset.v = copy.value = location.hash = this.value"><input id=copy placeholder=Copy>
      <input id=open value=plain><button id=echo></button></form>`);
    await yard.must('fill', { target: '#p', secret: 'shop' });
    const counts = (start) =>
      [
        `input[value^="${start}"]`,
        `[\\76 alue^=${start} i]`,
        `form:has([data-v*="${start}"])`,
        `input:not([value^="${start}"])`,
        `text=${start}`,
        `text=/^${start}/`,
        `getByRole('button', { name: /^${start}/ })`,
      ].map((target) => ['get count', { target }]);
    const waits = (start) =>
      [
        { text: start },
        { url: `#${start}` },
        { target: '#echo', contains: [start] },
        { target: '#copy', value: `${start}zw3xm9` },
      ].map((args) => ['wait', { ...args, within: 1 }]);
    const answersTo = async (start) => {
      const answers = [];
      for (const [command, args] of [...counts(start), ...waits(start), ['find', { text: start }]]) {
        const { ok, value } = await yard.call(command, args);
        answers.push({ ok, value });
      }
      return answers;
    };

    const right = await answersTo('kq7');
    expect(right).toEqual(await answersTo('kz7'));
    expect(right.slice(0, 7).map(({ value }) => value)).toEqual([0, 0, 0, 3, 0, 0, 0]);
    expect((await yard.must('get count', { target: 'input[value^="pl"]' })).value).toBe(1);
  });

  test('is not answered by a download’s name', async () => {
    await yard.open(
      `<input id=p type=password oninput="a.download = this.value + '.txt'"><a id=a href="data:,x">Get</a>`,
    );
    await yard.must('fill', { target: '#p', secret: 'shop' });
    expect((await yard.must('click', { target: '#a' })).files.map((file) => path.basename(file))).toEqual(['___.txt']);
  });

  test('leaves a mark in a saved file, and the reply says so', async () => {
    await yard.open('<table><tr><th>Key<tr><td>kq7zw3xm9</table>');
    const { events } = await yard.must('extract', { target: 'table', output: 'keys.csv' });
    expect(events).toContainEqual({ type: 'warning', text: 'where the data held a secret, the file has ***' });
  });
});

test.each([
  ['PHP', String.raw`p\/\u00e4<\"'&x9`],
  ['Python', String.raw`p/\u00e4<\"'&x9`],
  ['Go', String.raw`p/ä\u003c\"'\u0026x9`],
  ['Go’s templates', 'p/ä&lt;&#34;&#39;&amp;x9'],
  ['PHP’s templates', 'p/ä&lt;&quot;&#039;&amp;x9'],
])('the mask knows a value as %s writes it', (_, written) => {
  expect(new Mask([`p/ä<"'&x9`]).text(`{"v":"${written}"}`)).toBe('{"v":"***"}');
});

test('a card’s number and code are kept in no file, and a field that only fends off autofill is no secret', async () => {
  const { session } =
    await yard.open(`<input id=n aria-label=Card autocomplete=cc-number><input id=c aria-label=CVC autocomplete=cc-csc>
    <input id=l aria-label=Country autocomplete=new-password><input id=w aria-label="New password" autocomplete=new-password>`);
  for (const [id, text] of Object.entries({ n: '4000056655665556', c: '73919', l: 'Sweden', w: 'Horse-battery' }))
    await yard.must('fill', { target: `#${id}`, text });
  const { text } = await yard.must('snapshot');
  const folder = profileFile(yard.home, `sessions/${session}`);
  const files = fs.readdirSync(folder, { recursive: true }).filter((name) => /\.jsonl?$/.test(name));
  const stored = files.map((name) => fs.readFileSync(path.join(folder, name), 'utf8')).join();

  expect(text).toContain('Sweden');
  expect(stored).toContain('Sweden');
  expect(text + stored).not.toMatch(/4000056655665556|\b73919\b|Horse/);
});

test('an allow list holds for a host that Node cannot parse', async () => {
  const { port, seen } = await serveStranger();
  await yard.set('policy.allowedOrigins', [yard.site.url]);
  await yard.open('<h1>Open</h1>');
  const code = `fetch('http://xn--a.localhost:${port}/').then(() => 'reached', () => 'blocked')`;
  expect((await yard.must('eval', { code })).value).toBe('blocked');
  expect(seen).toEqual([]);
});

test('a page and a frame that were there before their origin was closed tell nothing', async () => {
  const { url, otherUrl } = yard.site;
  yard.site.route('/private', '<title>Salaries</title><p>Salaries</p><script>console.log("Salaries")</script>');
  await yard.open(`<h1>Open</h1><iframe src="${otherUrl}/private"></iframe>`);
  expect((await yard.must('snapshot')).text).toContain('Salaries');
  await yard.must('tab new', { url: `${otherUrl}/private?of=Salaries` });
  await yard.set('policy.allowedOrigins', [url]);

  const replies = [
    await yard.must('tabs', { all: true }),
    await yard.call('snapshot'),
    await yard.must('open', { url }),
  ];
  for (const command of ['console', 'network requests']) replies.push(await yard.must(command, { all: true }));
  replies.push(await yard.must('tab select', { id: 't1' }), await yard.must('snapshot'), await yard.must('read'));

  expect(replies[1]).toMatchObject(refused('denied'));
  expect(replies.at(-2).text).toContain('[unreadable]');
  expect(JSON.stringify(replies)).not.toContain('Salaries');
});

test('a command that the person is asked to run is safe to paste', async () => {
  await yard.set('policy.act', 'ask');
  const { refusal } = await yard.call('open', { url: "http://a;id;$'b.localhost/" });
  expect(refusal.next).toBe(String.raw`ask the person to run: tabyard approve act 'http://a;id;$'\''b.localhost'`);
  expect(shellWord("a'b’;c", 'win32')).toBe("'a''b’’;c'");
});

test('a slow pattern holds up no other session', async () => {
  await yard.open(`<p>${'a'.repeat(60)}!</p>`);
  let isSearching = true;
  const search = yard.call('find', { regex: '^(a+)+$' }).finally(() => (isSearching = false));
  let answered = 0;
  for (; isSearching; answered++) await yard.must('tabs', {}, { session: 'warm-up' });
  expect(await search).toMatchObject(refused('timeout', 'The pattern took over'));
  expect(answered).toBeGreaterThan(30);
});
