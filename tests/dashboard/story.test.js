import fs from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connectMcp } from '../support/mcp.js';
import { useYard } from '../support/yard.js';
import { clickAt, everythingStored, usePerson, violationsOn } from './person.js';

const yard = useYard();
const visit = usePerson();
const dashboardUrl = async () => (await yard.must('dashboard')).value.url;
const button = (page, name) => page.getByRole('button', { name, exact: true });
const ROWS =
  '<style>body { margin: 0 } input, button { display: block; box-sizing: border-box; width: 600px; height: 100px }</style>';

test('an agent meets a login with a one-time code, a person signs in, and the agent finishes', async () => {
  const { site } = yard;
  site.route(
    '/code',
    `${ROWS}<form action="/account"><input name="code" aria-label="Code"></form>
    <script>requestAnimationFrame(() => requestAnimationFrame(() => log('asks for a code')))</script>`,
  );
  site.route(
    '/account',
    `<title>Account</title><h1>Signed in</h1><button onclick="log('paid')">Pay</button><script>log(location.search)</script>`,
  );
  const url = site.page(`${ROWS}<form action="/code" method="post" onsubmit="log([user.value, word.value])">
    <input id="user" aria-label="Name"><input id="word" type="password" aria-label="Password"></form>
    <script>word.onkeydown = ({ key }) => key === 'Enter' && word.form.requestSubmit()</script>`);
  const agent = await connectMcp(yard.home, { env: { TABYARD_SESSION: yard.session } });
  await agent.call('browser_navigate', { url });
  const asked = await agent.call('browser_handoff', { message: 'Please sign in' });
  const waiting = agent.call('browser_handoff', { requestId: 'wait' });

  const person = await visit(asked.text.match(/http:\S+/)[0], { permissions: ['clipboard-read', 'clipboard-write'] });
  await person.getByText('Please sign in').waitFor();
  await clickAt(person, 300, 50);
  await person.keyboard.type('zoë.иванова!');
  await person.keyboard.press('Backspace');
  await person.keyboard.press('Tab');
  await person.evaluate(() => navigator.clipboard.writeText('correct-horse-9'));
  await person.keyboard.press('ControlOrMeta+v');
  await person.keyboard.press('Enter');
  await site.logged(2);
  await clickAt(person, 300, 50);
  await person.keyboard.type('493817');
  await person.keyboard.press('Enter');
  expect(await site.logged(3)).toEqual([['zoë.иванова', 'correct-horse-9'], 'asks for a code', '?code=493817']);
  expect(await violationsOn(person)).toEqual([]);
  await person.getByLabel('Note for the agent').fill('Pay it');
  await button(person, 'Done').click();

  const { text } = await waiting;
  expect(text).toContain('The person is done in tab t1. They say: "Pay it"');
  expect(text).toContain('/account?code=***');
  expect(text).toContain('heading "Signed in"');
  await agent.call('browser_click', { target: text.match(/"Pay" \[ref=(e\d+)/)[1] });
  expect((await site.logged(4)).at(-1)).toBe('paid');
  expect(everythingStored(yard.home)).not.toMatch(/493817|correct-horse|zo.{2}\./);
});

describe('the page', () => {
  test('passes on an input method’s text, the wheel and a dialog’s answer, and can be left by keyboard', async () => {
    await yard.open(`${ROWS}<input oninput="log(value)"><button onclick="log(confirm('Sure?'))">Go</button>
      <div style="height: 3000px"></div><script>onscrollend = () => log(scrollY > 0)</script>`);
    const person = await visit(await dashboardUrl());
    await button(person, 'Take over').click();
    await button(person, 'Hand back').waitFor();
    await clickAt(person, 300, 50);
    const keyboard = await person.context().newCDPSession(person);
    await keyboard.send('Input.imeSetComposition', { text: 'にほ', selectionStart: 2, selectionEnd: 2 });
    await keyboard.send('Input.insertText', { text: '日本' });
    await clickAt(person, 300, 150);
    await button(person, 'OK').click();
    await button(person, 'OK').waitFor({ state: 'detached' });
    await clickAt(person, 900, 400);
    await person.mouse.wheel(0, 300);
    expect(await yard.site.logged(3)).toEqual(['日本', true, true]);

    await person.keyboard.press('Escape');
    await person.keyboard.press('Escape');
    await person.keyboard.press('Enter');
    await button(person, 'Take over').waitFor();
    expect((await yard.must('tabs')).text).toMatch(/^! A person took over tab t1, and has handed it back/);
  });

  test('shows receipts, tokens and files, keeps markup as text, and asks nothing of other hosts', async () => {
    const markup = '<img src=x onerror=alert(1)>';
    const escaped = markup.replace('<', '&lt;');
    await yard.open(`<title>${escaped}</title><button>${escaped}</button>`);
    const { files } = await yard.must('screenshot');
    await yard.must('handoff', { message: markup });
    const url = await dashboardUrl();
    const person = await visit(url);
    await person.locator('summary', { hasText: 'open' }).click();
    for (const part of ['nav', '.tabs', '.callout', 'pre'])
      await person.locator(part).getByText(markup).first().waitFor();
    await person.getByAltText('Live view of tab t1').waitFor();
    expect(await person.locator('img').count()).toBe(1);
    expect(await person.locator('.stage .totals').textContent()).toMatch(/^3 calls · [1-9]\d+ tokens$/);
    const loaded = await person.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
    expect(loaded.filter((name) => !name.startsWith(new URL(url).origin))).toEqual([]);

    const [download] = await Promise.all([person.waitForEvent('download'), person.getByRole('link').click()]);
    expect(fs.readFileSync(await download.path())).toEqual(fs.readFileSync(files[0]));
  });

  test('pauses and resumes a session', async () => {
    await yard.open('<h1>Orders</h1>');
    const person = await visit(await dashboardUrl());
    await button(person, 'Pause').click();
    await button(person, 'Resume').waitFor();
    expect((await yard.call('reload', {}, { timeout: 200 })).refusal.code).toBe('paused');
    const held = yard.call('snapshot');
    await button(person, 'Resume').click();
    expect((await held).text).toContain('Orders');
  });

  test('has no accessibility violation in either theme, empty or with 50 sessions', async () => {
    const person = await visit(await dashboardUrl());
    const inBothThemes = async () => {
      for (const colorScheme of ['light', 'dark']) {
        await person.emulateMedia({ colorScheme });
        expect(await violationsOn(person)).toEqual([]);
      }
    };
    await person.getByText('No agent is at work').waitFor();
    await inBothThemes();

    await yard.open('<h1>Orders</h1>');
    await yard.call('click', { target: 'e999' });
    await yard.must('handoff', { message: 'Please sign in' });
    await person.locator('summary', { hasText: 'open' }).click();
    const others = Array.from({ length: 49 }, (_, index) => ({ session: `other-${index + 1}` }));
    onTestFinished(() => Promise.all(others.map((options) => yard.call('session end', {}, options))));
    await Promise.all(others.map((options) => yard.must('tabs', {}, options)));
    await person.getByText('50 sessions').waitFor();
    await inBothThemes();

    await person.getByLabel('Filter sessions').fill('other-4');
    await expect.poll(() => person.locator('nav li').count()).toBe(11);
    await person.keyboard.press('Tab');
    await person.keyboard.press('ArrowDown');
    await person.getByRole('heading', { name: 'other-40' }).waitFor();
  });
});
