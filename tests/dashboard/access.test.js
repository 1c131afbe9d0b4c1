import http from 'node:http';
import { describe, expect, test } from 'vitest';
import { useYard } from '../support/yard.js';
import { openLine } from './person.js';

const yard = useYard();
const dashboardUrl = async (args) => (await yard.must('dashboard', args)).value.url;
const linkUrl = async (args) => (await yard.must('show', args)).value.url;
const WEBSOCKET = {
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': Buffer.alloc(16).toString('base64'),
};

function statusOf(url, { path, headers, method } = {}) {
  return new Promise((resolve, reject) => {
    const answered = (response) => {
      resolve(response.statusCode);
      response.socket.destroy();
    };
    const request = http.request(url, { ...(path && { path }), headers, method, agent: false });
    request.on('response', answered).on('upgrade', answered).on('error', reject).end();
  });
}

describe('the dashboard’s port', () => {
  const PATHS = ['/', '/tabyard/', '/tabyard/file', '/v1/call', '/mcp', '/nothing', '/assets/', '/assets/../tabyard/'];

  test('turns away every request without the token, or from a foreign Host or Origin, whatever its path', async () => {
    const url = await dashboardUrl();
    const { search, port } = new URL(url);
    expect([await statusOf(url), await statusOf(url, { headers: WEBSOCKET })]).toEqual([200, 101]);
    for (const path of PATHS) {
      for (const { method, headers } of [{ method: 'GET' }, { method: 'POST' }, { headers: WEBSOCKET }]) {
        const ask = (query, more) => statusOf(url, { path: path + query, method, headers: { ...headers, ...more } });
        const statuses = await Promise.all([
          ask(''),
          ask(`${search}0`),
          ask(search, { host: `rebound.test:${port}` }),
          ask(search, { origin: yard.site.url }),
          ask(search, { origin: 'null' }),
        ]);
        expect(statuses, path).toEqual([401, 401, 403, 403, 403]);
      }
    }
    expect(await statusOf(url, { path: '/assets/app.js' })).toBe(200);
  });

  test('shares no token with the agents’ endpoint, which cannot ask for its address either', async () => {
    const { url, token } = (await yard.must('http start')).value;
    const dashboard = new URL(await dashboardUrl());
    expect(await statusOf(dashboard, { path: `/tabyard/?token=${token}` })).toBe(401);
    expect(await statusOf(`${url}/v1/commands${dashboard.search}`)).toBe(401);
    expect(await statusOf(`${url}/nothing`)).toBe(401);
    const reply = await fetch(`${url}/v1/call?token=${token}`, { method: 'POST', body: '{ "command": "dashboard" }' });
    expect((await reply.json()).refusal.code).toBe('denied');
    await yard.must('http stop');
  });

  test('is closed to agents’ tabs, also by way of a link', async () => {
    await yard.open('<a id="out">Out</a>');
    const url = await linkUrl();
    expect((await yard.call('open', { url })).refusal.code).toBe('denied');
    await yard.must('eval', { code: `out.href = '${url}'` });
    const { text, tab } = await yard.call('click', { target: '#out' });
    expect(text).toContain('is the dashboard, which is for the person');
    expect(tab.url).toContain(yard.site.url);
  });

  test('serves no file but those that a receipt has named', async () => {
    await yard.open('<h1>Orders</h1>');
    const { origin, search } = new URL(await dashboardUrl());
    const query = new URLSearchParams({ session: yard.session, path: yard.home.write('other.txt', 'private') });
    expect(await statusOf(`${origin}/tabyard/file${search}&${query}`)).toBe(404);
  });

  test('names what is wrong with a message', async () => {
    const line = await openLine(await dashboardUrl());
    line.socket.send('{');
    line.send({ type: 'pause', session: yard.session });
    line.send({ type: 'take over', tab: 'none' });
    const causes = ['The message is no JSON.', expect.stringMatching(/^paused: /), 'The tab has closed.'];
    await expect.poll(() => line.all('refused').map(({ message }) => message)).toEqual(causes);
  });
});

describe('a tab link', () => {
  test('grants its tab and nothing else', async () => {
    await yard.open('<title>Private</title>');
    const { key: other } = await (await openLine(await dashboardUrl())).tabOf(yard.session);
    const { files } = await yard.must('screenshot');
    await yard.must('tab new', { url: yard.site.page('<title>Shared</title>') });
    const url = await linkUrl();
    const line = await openLine(url);
    const { key } = await line.tabOf(yard.session);
    const { session } = yard;
    const overreaching = [
      { type: 'watch', visible: true, tab: other },
      { type: 'watch', visible: true, session },
      { type: 'take over', tab: other },
      { type: 'gesture', tab: other, gesture: { kind: 'key', chord: 'Enter' } },
      { type: 'hand back', tab: other },
      { type: 'dialog', tab: other, serial: 1, accept: true },
      { type: 'withdraw', class: 'act', site: yard.site.url },
      { type: 'pause', session, paused: true },
      { type: 'end', session },
      { type: 'answer', class: 'act', site: yard.site.url, allow: true },
    ];
    for (const message of overreaching) line.send(message);
    line.send({ type: 'watch', visible: true, tab: key });
    await expect.poll(() => line.all('picture')[0]).toMatchObject({ tab: key, width: 1280, height: 800 });
    expect(line.all('refused')).toEqual(
      overreaching.map(() => ({ type: 'refused', message: 'This link opens one tab and nothing else.' })),
    );
    expect(JSON.stringify([line.all('overview'), line.all('timeline')])).not.toContain('Private');
    const file = new URLSearchParams({ session, path: files[0] });
    expect(await statusOf(`${url.replace('?', 'file?')}&${file}`)).toBe(403);
  });

  test('is refused once altered, expired or withdrawn, and its open pages are closed', async () => {
    await yard.open('<h1>Orders</h1>');
    const url = await linkUrl();
    const [base, token] = url.split('=');
    const [tab, time, signature] = token.split('.');
    const altered = [
      [tab, time],
      [`${tab}0`, time, signature],
      [tab, `1${time}`, signature],
      [tab, time, `${signature}.`],
      [signature],
    ];
    for (const parts of altered) expect(await statusOf(`${base}=${parts.join('.')}`), parts.join('.')).toBe(401);

    const brief = await linkUrl({ minutes: 0.0001 });
    await expect.poll(() => statusOf(brief)).toBe(401);

    const whole = await dashboardUrl();
    const line = await openLine(url);
    const renewed = await dashboardUrl({ reset: true });
    expect(await line.closed).toBe(4001);
    expect(await Promise.all([url, whole, renewed].map((each) => statusOf(each)))).toEqual([401, 401, 200]);
  });

  test('outlives its daemon', async () => {
    await yard.open('<title>Orders</title>');
    const url = await linkUrl();
    const before = await openLine(url);
    process.kill((await yard.must('status')).value.daemon.pid, 'SIGKILL');
    await before.closed;
    await yard.cli(['tabs']);
    expect(await (await openLine(url)).tabOf(yard.session)).toMatchObject({ title: 'Orders' });
  });
});
