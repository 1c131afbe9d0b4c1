import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { serveSite } from '../support/site.js';
import { startHub } from './hub.js';
import { link } from './links.js';
import { until } from './person.js';

let yard;
let hub;
let site;
const set = (key, value) => yard.must('config set', { key, value: String(value) });
const open = (session, options) => yard.call('open', { url: site.page('<h1>Here</h1>') }, { session, ...options });

beforeAll(async () => {
  site = await serveSite();
  yard = await link('grid', async (home) => {
    hub = await startHub(home, { slots: 1 });
    return { server: hub, options: { grid: hub.url } };
  });
});
afterEach(async () => {
  await yard.must('stop');
  expect([hub.browsers.size, hub.queue.length]).toEqual([0, 0]);
});
afterAll(async () => {
  site?.close();
  await yard?.remove();
});

test('on a full grid a call keeps one place in the queue, and a slot that nobody wants any more goes back', async () => {
  expect((await open('first')).ok).toBe(true);
  for (let calls = 0; calls < 2; calls++) {
    const { refusal } = await open('second', { timeout: 1000, requestId: 'same', once: 'same' });
    expect(refusal).toMatchObject({ code: 'browser_unavailable', sent: false });
    expect(refusal.message).toContain('waiting for a free slot on the grid');
  }
  await expect.poll(() => hub.queue).toHaveLength(1);
  const { value, text } = await yard.must('status');
  const [{ uri }] = hub.nodes;
  expect(value.grids).toMatchObject([{ queue: 1 }]);
  expect(value.sessions.find(({ name }) => name === 'second').queued).toBe(true);
  expect(text).toContain(`1 request in its queue\n- "first" is on ${uri}\n- "second" waits for a slot`);

  const refused = open('third');
  await until(() => hub.queue.length === 2);
  hub.queue.pop()(false);
  expect((await refused).refusal.message).toMatch(/gave no browser: New session request timed out\.$/);

  await yard.must('session end', { name: 'second' });
  await yard.must('session end', { name: 'first' });
  await expect.poll(() => [hub.granted(), hub.browsers.size]).toEqual([2, 0]);
});

test('a node’s own reason for starting no browser is passed on', async () => {
  const { binary } = hub;
  hub.binary = '/no/such/chrome';
  const { refusal } = await open('worker').finally(() => Object.assign(hub, { binary }));
  expect(refusal).toMatchObject({ code: 'browser_unavailable', sent: false });
  expect(refusal.message).toMatch(/gave no browser: session not created.* no chrome binary at \/no\/such\/chrome\.$/);
});

test('a lost browser is told of and replaced, with the saved login', async () => {
  const cookies = [{ name: 'who', value: 'ada', domain: '127.0.0.1', path: '/', expires: -1 }];
  const origins = [{ origin: site.url, localStorage: [{ name: 'theme', value: 'dark' }] }];
  await set('grid.login', yard.home.write('login.json', JSON.stringify({ cookies, origins })));
  await open('worker');
  await hub.end([...hub.browsers.keys()][0]);
  await until(async () => (await yard.must('status')).text.includes('0 slots held'));

  expect((await open('worker')).text).toMatch(/The grid has lost .* with the saved login/);
  const { value } = await yard.must('eval', { code: '[document.cookie, localStorage.theme]' }, { session: 'worker' });
  expect(value).toEqual(['who=ada', 'dark']);
  await yard.must('config unset', { key: 'grid.login' });
  await hub.end([...hub.browsers.keys()][0]);
  await until(async () => (await yard.must('status')).text.includes('0 slots held'));
  expect((await open('worker')).text).toMatch(/The grid has lost .* logged out/);
  // The check after each test then shows that stop finds the slot without the daemon that took it.
  await yard.killDaemon();
});

test('a session in use is kept alive, and an idle one gives its slot back', async () => {
  await set('grid.keepAliveSeconds', 0.05);
  await open('worker');
  await expect.poll(() => hub.touches).toBeGreaterThan(1);
  await set('grid.idleMinutes', 0.001);
  await expect.poll(() => hub.browsers.size).toBe(0);
  await yard.must('config unset', { key: 'grid.idleMinutes' });
  expect((await yard.must('receipt', {}, { session: 'worker' })).ok).toBe(true);
  expect((await open('worker')).text).toContain('its browser went back to the grid');
});
