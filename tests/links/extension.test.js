import fs from 'node:fs';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { serveSite } from '../support/site.js';
import { link } from './links.js';
import { startBrowser, until } from './person.js';

const ORIGIN = 'chrome-extension://gehbeebfihgamcghnemadomjiaploigi';

let yard;
let person;
let site;
const attached = async () => (await person.targets()).filter((tab) => tab.attached).map(({ title }) => title);
const workerOf = () =>
  until(async () => (await person.targets('service_worker')).find(({ url }) => url.startsWith(ORIGIN)));
const untilApart = () => until(async () => (await yard.must('status')).text.includes('not connected'));
const told = (text) => expect.poll(async () => (await yard.call('tabs')).text).toContain(text);

/** The popup, in a tab behind the one that it is to take for the current one. */
async function openPopup() {
  const { targetId } = await person.open(`${ORIGIN}/popup.html`, { background: true });
  const find = (label) =>
    `[...document.querySelectorAll('button')].find((button) => button.textContent === '${label}')`;
  return {
    text: () => person.evaluate(targetId, 'document.body.innerText'),
    press: (label) =>
      until(() => person.evaluate(targetId, `{ const button = ${find(label)}; button?.click(); !!button }`)),
    close: () => person.send('Target.closeTarget', { targetId }),
  };
}

beforeAll(async () => {
  [yard, site] = await Promise.all([link('extension'), serveSite()]);
  person = yard.browser;
});
afterEach(() => yard.call('session end'));
afterAll(async () => {
  site?.close();
  await yard?.remove();
});

test('a tab outlives a restart of the service worker, and then one of the daemon', async () => {
  await yard.must('open', { url: site.page('<input aria-label="Draft">') });
  await yard.must('fill', { target: 'input', text: 'unsent' });
  await person.send('Target.closeTarget', { targetId: (await workerOf()).targetId });
  await untilApart();
  // Any event wakes it, and spares the test the wait for its alarm.
  const { targetId } = await person.open(site.page('<title>Waking</title>'));
  await person.send('Target.closeTarget', { targetId });
  expect((await yard.must('snapshot')).text).toContain('unsent');

  await yard.killDaemon();
  await expect.poll(attached).toEqual([]);
  expect((await yard.must('snapshot')).text).toContain('unsent');
});

test('messages of several megabytes pass both ways, whole', async () => {
  await yard.must('open', { url: site.page('') });
  const text = 'a"😀\\'.repeat(400_000);
  const { value } = await yard.must('eval', { code: `${JSON.stringify(text)}.repeat(2)` }, { budget: 0 });
  expect(value === text.repeat(2)).toBe(true);
});

test('a page’s popup leaves the person’s tab in front', async () => {
  const mine = await person.open(site.page('<title>Front</title>'));
  await yard.must('open', { url: site.page(`<button onclick="window.open('${site.page('Next')}')">Pop</button>`) });
  await yard.must('click', { target: 'button' });
  await expect.poll(person.selected).toBe(mine.url);
});

test('the popup shows who holds what, hands a tab over, takes it back, and disconnects', async () => {
  await yard.must('tabs');
  const mine = await person.open(site.page('<title>Invoice</title><h1>Due</h1>'));
  const popup = await openPopup();
  await popup.press('Hand over');
  await told(`The person has handed you a tab: tab select ${mine.id}`);
  expect((await yard.must('snapshot')).text).toContain('heading "Due"');
  await expect.poll(popup.text).toMatch(/Held by default\s+Invoice/);

  await popup.press('Take back');
  await told(`The person has taken back tab ${mine.id}`);
  expect((await yard.must('tabs', { all: true })).text).not.toContain('Invoice');

  await yard.must('open', { url: site.page('<title>Ours</title>') });
  await popup.press('Disconnect everything');
  await expect.poll(attached).toEqual([]);
  await untilApart();
  expect((await yard.call('snapshot', {}, { timeout: 300 })).text).toContain('with Connect chosen in its popup');
  await popup.press('Connect');
  expect((await yard.must('snapshot')).text).toContain('"Ours"');
  await popup.close();
});

test('an extension of another version is refused, with the way to mend that', async () => {
  const worker = path.join(yard.home.env.TABYARD_HOME, 'bridge/extension/worker.js');
  const installed = fs.readFileSync(worker, 'utf8');
  // Uninstalling would keep an edited file.
  onTestFinished(() => fs.writeFileSync(worker, installed));
  fs.writeFileSync(worker, installed.replace('BRIDGE_VERSION = 1', 'BRIDGE_VERSION = 99'));
  await yard.must('stop');
  await person.kill();
  fs.rmSync(path.join(person.folder, 'Default'), { recursive: true });
  person = await startBrowser(yard.home, { flags: [`--load-extension=${path.dirname(worker)}`] });
  expect((await yard.call('tabs')).text).toMatch(/version 99 .*\nnext: .*extension install/);
});

test('uninstall removes what install wrote, and a dry run removes nothing', async () => {
  const { places } = (await yard.must('extension uninstall', { dryRun: true })).value;
  expect(places.filter(fs.existsSync)).toHaveLength(2);
  await yard.must('extension uninstall');
  await yard.must('extension install', { dryRun: true });
  expect(places.filter(fs.existsSync)).toEqual([]);
  expect((await yard.call('tabs')).text).toContain('not installed');
});
