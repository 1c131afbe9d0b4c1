import { expect, test } from 'vitest';
import { useYard } from '../support/yard.js';

const yard = useYard();
const SECRET = 'made-up-Kq27xw';
const FIELDS = '<input id=from><input id=to>';

const press = (key, target, options) => yard.call('press', { key: `ControlOrMeta+${key}`, target }, options);
const textIn = async (target, options) => (await yard.must('get value', { target }, options)).value;
const copied = async (options) => (await yard.must('clipboard read', {}, options)).value;
const onOtherSite = (html) => yard.site.page(html).replace(yard.site.url, yard.site.otherUrl);

async function copyAll(target, options) {
  await press('a', target, options);
  await press('c', undefined, options);
}

test('each session pastes what it has copied, by a command or in a program', async () => {
  const other = { session: 'other' };
  for (const [text, options] of [['mine'], ['theirs', other]]) {
    await yard.open(`<input id=from value=${text}><input id=to>`, options);
    await copyAll('#from', options);
  }
  await press('v', '#to');
  await yard.must('run', { code: `await page.press('#to', 'ControlOrMeta+v')` }, other);
  expect([await textIn('#to'), await textIn('#to', other)]).toEqual(['mine', 'theirs']);
  await yard.must('session end', {}, other);
  expect(await copied(other)).toBe('');
});

test('a cut keeps its formatting, in a frame of another site too, and the page’s listeners have their say', async () => {
  const frame = onOtherSite(`<div id=to contenteditable aria-label=To oninput="log(innerHTML)"
    onpaste="log(event.clipboardData.getData('text/plain'))"></div>`);
  await yard.open(`<div id=from contenteditable>Very <b>bold</b></div><iframe src="${frame}"></iframe>`);
  await press('a', '#from');
  await press('x');
  await press('v', '#to');
  expect(await yard.site.logged(2)).toEqual(['Very bold', expect.stringMatching(/^Very.*<b>bold<\/b>/)]);
  expect((await yard.must('eval', { code: `$('from').textContent` })).value).toBe('');
});

test('a page’s own buttons copy to the session’s clipboard, and paste from it', async () => {
  await yard.open(`<input id=old value=older>
    <button onclick="navigator.clipboard.writeText('newer')">New</button>
    <button onclick="$('old').select(); document.execCommand('copy')">Old</button>
    <button onclick="navigator.clipboard.readText().then(log)">Paste</button>`);
  await yard.must('click', { target: 'button "New"' });
  await expect.poll(() => copied()).toBe('newer');
  await yard.must('click', { target: 'button "Old"' });
  await yard.must('click', { target: 'button "Paste"' });
  expect(await yard.site.logged(1)).toEqual(['older']);
});

test.each([
  ['whole', []],
  ['in part', ['Shift+ArrowLeft', 'Shift+ArrowLeft']],
])('a secret that is copied %s is pasted on its own origin alone, and is not read', async (_, keys) => {
  await yard.must('secret set', { name: 'key', origin: [yard.site.url], value: SECRET });
  await yard.open(FIELDS);
  await yard.must('fill', { target: '#from', secret: 'key' });
  for (const key of keys) await yard.must('press', { key });
  await (keys.length > 0 ? press('c') : copyAll('#from'));
  expect((await press('v', '#to')).ok).toBe(true);
  await yard.must('eval', { code: `log($('to').value)` });
  expect(await yard.site.logged(1)).toEqual([SECRET.slice(-keys.length)]);
  expect((await yard.call('clipboard read')).refusal.code).toBe('denied');

  const reading = '<button onclick="navigator.clipboard.readText().then(log, ({ name }) => log(name))">Read</button>';
  await yard.must('open', { url: onOtherSite(FIELDS + reading) });
  expect((await press('v', '#to')).refusal.code).toBe('denied');
  expect(await textIn('#to')).toBe('');
  await yard.must('click', { target: 'button' });
  expect((await yard.site.logged(2))[1]).toBe('NotAllowedError');
});

test('the person’s clipboard needs their approval', async () => {
  const { refusal } = await yard.call('clipboard read', { system: true });
  expect(refusal).toMatchObject({ code: 'needs_approval', next: expect.stringContaining('clipboard this-computer') });
  await yard.must('approve', { class: 'clipboard', site: 'this-computer' });
  expect((await yard.call('clipboard write', { text: 'x', system: true })).text).toContain('A headless browser');
});
