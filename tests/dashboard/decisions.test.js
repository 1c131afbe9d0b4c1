import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { send } from '../policy/fixtures.js';
import { killDaemon } from '../sessions/processes.js';
import { cliPath } from '../support/home.js';
import { useYard } from '../support/yard.js';
import { clickAt, DEVICES, inspect, openLine, usePerson } from './person.js';

const yard = useYard();
const visit = usePerson();
const dashboardUrl = async () => (await yard.must('dashboard')).value.url;
const button = (page, name) => page.getByRole('button', { name, exact: true });
const FIELD = '<input autofocus style="width: 900px; height: 300px" oninput="log(document.title + value)">';

function otherSession() {
  const options = { session: `${yard.session}-other` };
  onTestFinished(() => yard.call('session end', {}, options));
  return options;
}

async function set(key, value) {
  await yard.must('config set', { key, value });
  onTestFinished(() => yard.must('config unset', { key }));
}

test('an end is told to the agent, and neither it nor a restart lifts a pause', async () => {
  await yard.open('<h1>Orders</h1>');
  const person = await visit(await dashboardUrl());
  await button(person, 'Pause').click();
  await button(person, 'End').dblclick();
  await button(person, 'End it, and close its tabs').click();
  await person.getByText('No agent is at work').waitFor();
  await killDaemon(yard.home);
  const next = async () => (await yard.call('tabs', {}, { timeout: 2000 })).refusal;
  expect(await next()).toMatchObject({ code: 'denied', sent: false, message: expect.stringContaining('has ended') });
  expect((await next()).code).toBe('paused');
  await button(person, 'Resume').click();
  await yard.must('tabs');
});

test('when the watched session ends, keys go to no other tab, and a reload keeps the chosen session', async () => {
  const other = otherSession();
  await yard.open(`<title>mine</title>${FIELD}`);
  await yard.open(`<title>other</title>${FIELD}`, other);
  const line = await openLine(await dashboardUrl());
  await line.takeOver(other.session);
  const person = await visit(await dashboardUrl());
  await person.locator('nav button', { hasText: 'mine' }).click();
  await person.getByRole('heading', { name: yard.session, exact: true }).waitFor();
  await person.reload();
  await button(person, 'Take over').click();
  await button(person, 'Hand back').waitFor();
  await clickAt(person, 300, 100);
  await person.keyboard.type('a');
  expect(await yard.site.logged()).toEqual(['minea']);

  await yard.must('session end');
  await person.getByText(`${yard.session} has ended`).waitFor();
  await person.keyboard.type('secret');
  await inspect(person, 'session-ended');
  await person.locator('nav button', { hasText: 'other' }).click();
  await clickAt(person, 300, 100);
  await person.keyboard.type('b');
  expect(await yard.site.logged(2)).toEqual(['minea', 'otherb']);
});

test('an answer reaches every session that asked, holds, and can be withdrawn', async () => {
  const other = otherSession();
  const third = { tab: (await yard.open('<p>One')).tab.id };
  await yard.open('<p>Two', other);
  await yard.must('tab new', { url: yard.site.page('<p>Three').replace(yard.site.url, yard.site.otherUrl) });
  await set('policy.evaluate', 'ask');
  const codeOf = async (options) => (await yard.call('eval', { code: '1' }, options)).refusal?.code;
  const person = await visit(await dashboardUrl());
  await person.getByAltText(/Live view/).waitFor();
  await person.evaluate(() => {
    Object.defineProperty(document, 'hidden', { value: true, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
  });
  expect([await codeOf(third), await codeOf(other), await codeOf()]).toEqual(Array(3).fill('needs_approval'));
  await expect.poll(() => person.title()).toContain('(2 waiting)');
  await person.reload();
  await button(person, 'Allow').first().waitFor();
  await inspect(person, 'approvals');
  const phone = await visit(await dashboardUrl(), DEVICES.phone);
  await button(phone, 'Allow').first().waitFor();
  await inspect(phone, 'approvals');

  const waiting = yard.must('handoff', {}, other);
  await person.locator('nav').getByText('Working').first().waitFor();
  const first = await button(person, 'Allow').first().boundingBox();
  await person.mouse.click(first.x + 5, first.y + 5);
  await expect.poll(() => button(person, 'Allow').count()).toBe(1);
  for (const half of ['down', 'up']) await person.mouse[half]({ clickCount: 2 });
  expect((await waiting).text).toContain('has approved');
  expect((await yard.must('eval', { code: '1' }, third)).text).toContain('has approved');

  expect((await yard.must('handoff', {}, { timeout: 1000 })).value.state).toBe('waiting');
  await button(person, 'Decline').click();
  await button(person, 'Decline').waitFor({ state: 'detached' });
  await killDaemon(yard.home);
  expect(await codeOf()).toBe('denied');

  await person.getByText('Your answers (2)').click();
  await inspect(person, 'answers');
  for (const left of [1, 0]) {
    await button(person, 'Withdraw').first().click();
    await expect.poll(() => button(person, 'Withdraw').count()).toBe(left);
  }
  expect([await codeOf(third), await codeOf()]).toEqual(Array(2).fill('needs_approval'));
}, 120_000);

test('two requests for help are both kept, and Done on a paused session tells both sides', async () => {
  await yard.open('<p>One');
  await yard.must('handoff', { message: 'First' });
  await yard.must('tab new');
  expect((await yard.must('handoff', { message: 'Second' })).text).toContain('beside 1 open request');
  const line = await openLine(await dashboardUrl());
  const done = async (message, note) => {
    const { key } = await line.tabOf(yard.session, ({ request }) => request === message);
    line.send({ type: 'hand back', tab: key, note });
    await line.tabOf(yard.session, (tab) => tab.key === key && !tab.request);
  };
  await done('First', 'one note');
  line.send({ type: 'pause', session: yard.session, paused: true });
  await done('Second', 'another');
  const { text, value } = await yard.must('handoff', {}, { timeout: 3000 });
  expect(text).toMatch(/done in tab t1. They say: "one note".*"another" The session is still paused/s);
  expect(value.state).toBe('waiting');
  line.send({ type: 'pause', session: yard.session, paused: false });
  expect((await yard.must('handoff')).value.state).toBe('done');
});

test('answering a page’s dialog takes nothing over, and the agent hears of it', async () => {
  await yard.open(`<button onclick="log(confirm('Sure?'))">Go</button>`);
  await yard.must('click', { target: 'button' });
  await button(await visit(await dashboardUrl()), 'Cancel').click();
  expect(await yard.site.logged()).toEqual([false]);
  expect((await yard.must('snapshot')).text).toContain('A person has dismissed the confirm dialog in tab t1');
});

test('a public address is in links and in a QR code, is checked like the own one, and is closed to agents', async () => {
  await yard.open('<p>Here');
  const local = new URL(await dashboardUrl());
  const statusOf = async (headers) =>
    (await send(`${local.origin}/tabyard/file${local.search}`, { method: 'GET', headers })).status;
  const outer = { host: 'yard.test', origin: 'https://yard.test' };
  expect(await statusOf(outer)).toBe(403);
  await set('dashboard.publicUrl', 'https://yard.test');
  expect([await statusOf(outer), await statusOf({ origin: outer.origin })]).toEqual([404, 404]);
  expect([await statusOf({ host: 'other.test' }), await statusOf({ ...outer, origin: 'http://yard.test' })]).toEqual([
    403, 403,
  ]);
  const { url } = (await yard.must('handoff', { message: 'Please' })).value;
  expect(url).toMatch(/^https:\/\/yard.test\/tabyard\/\?token=/);
  expect((await yard.call('tab new', { url })).refusal.message).toContain('is the dashboard');

  const inTerminal = ['-qec', `'${process.execPath}' '${cliPath}' dashboard`, '/dev/null'];
  expect((await promisify(execFile)('script', inTerminal, { env: yard.home.env })).stdout).toMatch(/[█▀▄ ]{30}/);
  expect((await yard.cli(['dashboard'])).stdout).not.toContain('█');
});
