import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { refOf, useYard } from '../support/yard.js';

const yard = useYard({ oneTab: true });

const notes = () => yard.home.write('notes.txt', 'contents');

test('a file reaches a web component’s button that says something of popups', async () => {
  const { text } = await yard.open(`<x-button id=h>Add receipt</x-button>
    <input id=f type=file hidden onchange="this.files[0].text().then(log)"><script>
    $('h').attachShadow({ mode: 'open' }).innerHTML = '<button aria-haspopup=false><slot></slot></button>';
    $('h').shadowRoot.firstChild.onclick = () => $('f').click()</script>`);
  await yard.must('upload', { target: refOf(text, 'Add receipt'), files: [notes()] });
  expect(await yard.site.logged()).toEqual(['contents']);
});

test('the system’s picker takes an upload, and what the page writes back is a download', async () => {
  await yard.open(`<button id=o>Open</button><button id=s>Save</button><script>let handle;
    $('o').onclick = async () => { [handle] = await showOpenFilePicker(); log([structuredClone(handle).name, await (await handle.getFile()).text()]) };
    $('s').onclick = async () => { const out = await handle.createWritable({ keepExistingData: true });
      await out.seek(3); await out.write('T'); await out.truncate(7); await out.close() }</script>`);
  const file = notes();
  await yard.must('upload', { target: '#o', files: [file] });
  expect(await yard.site.logged()).toEqual([['notes.txt', 'contents']]);
  const { files } = await yard.must('click', { target: '#s' });
  expect([files[0], file].map((each) => fs.readFileSync(each, 'utf8'))).toEqual(['conTent', 'contents']);
});

test('a page that saves through the system’s picker gives a download', async () => {
  await yard.open(`<button onclick="showSaveFilePicker({ suggestedName: 'rows.csv' })
    .then(async (file) => new Blob(['a,b']).stream().pipeTo(await file.createWritable()))">Export</button>`);
  const { files } = await yard.must('click', { target: 'button' });
  expect([path.basename(files[0]), fs.readFileSync(files[0], 'utf8')]).toEqual(['rows.csv', 'a,b']);
});

test('download saves under the name given, also where the server takes a while', async () => {
  yard.site.route('/report', (_, response) => {
    response.writeHead(200, { 'content-disposition': 'attachment; filename=r.csv' }).write('a,');
    setTimeout(() => response.end('b'), 2300);
  });
  await yard.open('<a href=/report>Report</a><button>Nothing</button>');
  const { files, text } = await yard.must('download', { target: 'a', output: 'mine.csv' });
  expect(files).toEqual([path.join(yard.home.dir, 'mine.csv')]);
  expect(text).toContain(files[0]);
  const failed = await yard.call('download', { target: 'button', output: 'mine.csv' }, { timeout: 2000 });
  expect(failed.refusal).toMatchObject({ code: 'timeout', sent: true });
  expect(fs.readFileSync(files[0], 'utf8')).toBe('a,b');
});

test('an HTTP login takes a stored secret, for its own origin alone, and a wrong one is tried once', async () => {
  const heard = [];
  const url = yard.site.route('/private', ({ headers: { authorization } }, response) => {
    if (authorization) heard.push(atob(authorization.slice(6)));
    const status = authorization === `Basic ${btoa('ann:open sesame')}` ? 200 : 401;
    response.writeHead(status, { 'www-authenticate': 'Basic realm="r"', 'content-type': 'text/html' });
    response.end(`<h1>Status ${status}</h1>`);
  });
  await yard.cli(['secret', 'set', 'staging', '--origin', yard.site.url], { input: 'open sesame' });
  const open = (address, user) => yard.call('open', { url: address, user, secret: 'staging' });
  expect((await open(`${yard.site.otherUrl}/private`, 'ann')).refusal.code).toBe('denied');
  expect((await open(url, 'bob')).text).toContain('Status 401');
  expect(heard).toEqual(['bob:open sesame']);
  await open(
    yard.site.page(`<button onclick="fetch('/private').then(({ status }) => log(status))">Go</button>`),
    'ann',
  );
  await yard.must('click', { target: 'button' });
  expect(await yard.site.logged()).toEqual([200]);
  expect((await yard.must('open', { url })).text).toContain('Status 200');
  expect((await yard.must('open', { url: `${yard.site.otherUrl}/private` })).text).toContain('Status 401');
});
