// Tabs with unsaved work, or that wait for the person, outlive whatever would close them in passing.
import { describe, expect, test } from 'vitest';
import { useYard } from '../support/yard.js';

const yard = useYard();
const FIELD = '<textarea id="t" aria-label="Draft"></textarea>';
const WARNINGS = {
  'preventDefault in a listener': `addEventListener('beforeunload', (event) => $('t').value && event.preventDefault())`,
  'a handler that returns text': `onbeforeunload = () => ($('t').value ? 'Leave?' : undefined)`,
  returnValue: `addEventListener('beforeunload', (event) => { if ($('t').value) event.returnValue = 'Leave?' })`,
};
const pageWith = (warning = WARNINGS.returnValue) => `${FIELD}<script>${warning}</script>`;

async function draft(options, html = pageWith()) {
  const { tab } = await yard.open(html, options);
  await yard.must('fill', { target: 'textbox "Draft"', text: 'An hour of work' }, options);
  return tab;
}
const listed = async () => (await yard.must('tabs', { all: true })).value;
const sessions = async () => (await yard.must('session list')).value;

async function whileIdle(hasPassed) {
  await yard.must('config set', { key: 'sessions.idleMinutes', value: '0.005' });
  await expect.poll(hasPassed).toBeTruthy();
  await yard.must('config unset', { key: 'sessions.idleMinutes' });
}

describe('a borrower', () => {
  test.each(Object.entries(WARNINGS))('cannot close a tab that warns by %s', async (_, warning) => {
    const person = { session: 'person' };
    await draft(person, pageWith(warning));
    const { id } = (await yard.must('tab release', {}, person)).value;
    await yard.must('tab claim', { id });
    expect((await yard.call('tab close')).refusal).toMatchObject({
      code: 'denied',
      next: expect.stringContaining('--force'),
    });
    expect((await yard.must('get value', { target: '#t' })).value).toBe('An hour of work');
    await yard.must('fill', { target: '#t', text: '' });
    await yard.must('tab close');
  });

  test('cannot close it by a program either, and can with --force', async () => {
    await draft({ session: 'person' });
    const { id } = (await yard.must('tab release', {}, { session: 'person' })).value;
    await yard.must('tab claim', { id });
    expect((await yard.must('run', { code: 'await page.close()' })).text).toContain('given back and not closed');
    await yard.must('tab claim', { id });
    await yard.must('tab close', { force: true });
    expect(await listed()).toEqual([]);
  });
});

test('a session closes its own draft when it says so', async () => {
  await draft();
  await yard.must('tab close');
  expect(await listed()).toEqual([]);
});

test('another caller’s session end leaves a draft in a frame, which can then be claimed', async () => {
  const writer = { session: 'writer' };
  yard.site.route('/frame', pageWith());
  const { url } = await draft(writer, '<iframe src="OTHER_SITE/frame"></iframe>');
  await yard.must('tab new', { url: yard.site.page('<p>Plain</p>') }, writer);
  expect((await yard.call('session end', { name: 'writer' })).text).toContain(
    't1 of session "writer" warns of unsaved',
  );
  const [left, ...others] = await listed();
  expect([left.url, others]).toEqual([url, []]);
  expect((await yard.must('tab claim', { id: left.id })).text).toContain('An hour of work');
  expect((await yard.must('tabs', {}, writer)).text).toContain('Another session has claimed tab t1');
  await yard.must('tab close', { force: true });
});

test('a host’s exit leaves the tab that waits for the person, and its link goes on working', async () => {
  const host = yard.home.connect({ bindSession: 'host' });
  await host.call({ command: 'tab new', args: { url: yard.site.page('<p>Plain</p>') } });
  await host.call({ command: 'tab new', args: { url: yard.site.page('<p>Sign in</p>') } });
  const { value } = await host.call({ command: 'handoff', args: { message: 'Please sign in' } });
  host.close();
  await expect.poll(sessions).toContainEqual(expect.objectContaining({ name: 'host', tabs: 1, busy: false }));
  expect((await yard.must('handoff', {}, { session: 'host', timeout: 200 })).value).toEqual(value);
  await yard.must('session end', { name: 'host', force: true });
  expect(await listed()).toEqual([]);
});

test('idleness closes only the other tabs, and an isolated session comes back isolated', async () => {
  const me = yard.site.route('/me', (request, response) => response.end(`as ${request.headers.cookie ?? 'nobody'}`));
  await yard.must('cookies set', { name: 'sid', value: 'alice', domain: '127.0.0.1' });
  await yard.must('open', { url: me }, { session: 'visitor', isolated: true });
  const writer = { session: 'idle-writer' };
  await yard.open('<p>Plain</p>', writer);
  await yard.must('tab new', {}, writer);
  await draft(writer);
  await whileIdle(async () => {
    const live = await sessions();
    return live.length === 1 && live[0].tabs === 1;
  });
  expect((await yard.must('snapshot', {}, writer)).text).toContain('An hour of work');
  expect((await yard.must('open', { url: me }, { session: 'visitor' })).text).toContain('as nobody');
  await yard.must('session end', {}, writer);
});

test('stop is refused for a draft of another session or of nobody, also without a daemon', async () => {
  const writer = { session: 'last-writer' };
  await draft(writer);
  expect((await yard.call('stop')).refusal).toMatchObject({
    code: 'denied',
    next: expect.stringContaining('stop --force'),
  });
  await yard.must('tab release', {}, writer);
  process.kill((await yard.must('status')).value.daemon.pid, 'SIGKILL');
  expect((await yard.call('stop')).text).toMatch(/Tab u\w+ warns of unsaved work/);
  const [{ id }] = await listed();
  expect((await yard.must('tab claim', { id })).text).toContain('An hour of work');
  await yard.must('stop', { force: true });
  await draft();
  await yard.must('stop');
});
