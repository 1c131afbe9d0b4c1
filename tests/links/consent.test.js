import fs from 'node:fs';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { serveSite } from '../support/site.js';
import { link, manage } from './links.js';
import { startBrowser } from './person.js';

let yard;
let site;
const urls = async () => (await yard.browser.targets()).map(({ url }) => url);
const isPersonal = async () => (await yard.must('config get', { key: 'policy.personal' })).value;

beforeAll(async () => {
  [yard, site] = await Promise.all([
    link('none', async (home) => ({ browser: await startBrowser(home) })),
    serveSite(),
  ]);
});
afterEach(() => yard.call('detach'));
afterAll(async () => {
  site?.close();
  await yard?.remove();
});

test('a grant turns the personal policy on, limits programs, and is revoked at once', async () => {
  const mine = await yard.browser.open(site.page('<title>Mail</title>'));
  const before = await urls();
  await manage(yard.home, ['attach', 'switch']);
  expect(await isPersonal()).toBe(true);
  await yard.must('open', { url: site.page('<h1>Ours</h1>') });
  expect((await yard.must('status')).value.browser).toMatchObject({ link: 'switch', pid: yard.browser.pid });
  expect((await yard.call('tab claim', { id: mine.id })).refusal.code).toBe('needs_approval');

  const code = `return (await context.newCDPSession(page)).send('Debugger.enable')`;
  expect((await yard.call('run', { code })).text).toContain('Debugger.enable is not among the DevTools methods');
  const viaBatch = await yard.call('batch', { commands: ['attach switch --hours 700'] });
  expect(viaBatch.text).toMatch(/person/);

  await manage(yard.home, ['detach']);
  await expect.poll(urls).toEqual(before);
  expect(await isPersonal()).toBe(false);
  expect((await yard.must('status')).text).not.toContain('attached');
  expect((await yard.must('tabs')).text).toContain('The person has taken their browser back.');
  await yard.must('session end');
});

test('a grant that expires ends the work, and no other browser takes over unasked', async () => {
  const before = await urls();
  await yard.must('attach', { by: 'switch' });
  await yard.must('open', { url: site.page('<h1>Ours</h1>') });
  await yard.must('attach', { by: 'switch', hours: 0.0001 });
  await expect.poll(urls).toEqual(before);
  const { refusal } = await yard.call('open', { url: site.url });
  expect(refusal).toEqual({
    code: 'needs_approval',
    message: expect.stringContaining('expired'),
    sent: false,
    next: expect.stringContaining('tabyard attach switch'),
  });

  await yard.must('attach', { by: 'switch' });
  expect((await yard.must('open', { url: site.page('<h1>Again</h1>') })).text).toContain('Again');
});

test('a port that another process has taken is not connected to', async () => {
  const stranger = await serveSite();
  const note = path.join(yard.browser.folder, 'DevToolsActivePort');
  const original = fs.readFileSync(note);
  await yard.must('attach', { by: 'switch' });
  fs.writeFileSync(note, `${new URL(stranger.url).port}\n/devtools/browser/1`);
  const { text } = await yard.call('tabs');
  fs.writeFileSync(note, original);
  stranger.close();
  expect(text).toContain('is not what listens there');
  expect(text).toContain('chrome://inspect/#remote-debugging');
});
