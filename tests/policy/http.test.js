import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { post, profileFile, send, serveStranger, usePolicyYard } from './fixtures.js';

const yard = usePolicyYard();
let endpoint;
beforeAll(async () => {
  endpoint = (await yard.home.json(['http', 'start'])).value;
});
const port = () => new URL(endpoint.url).port;
const ask = (route, headers, more) =>
  send(endpoint.url + route, {
    headers: { authorization: `Bearer ${endpoint.token}`, ...headers },
    body: { command: 'session list' },
    ...more,
  });

describe.each(['/v1/call', '/mcp'])('the guard before %s', (route) => {
  const socket = { connection: 'Upgrade', upgrade: 'websocket' };

  test.each([
    ['no token', 401, () => ({ authorization: '' })],
    ['a wrong token', 401, () => ({ authorization: `Bearer ${endpoint.token}x` })],
    ['another host’s name', 403, () => ({ host: `rebound.test:${port()}` })],
    ['a name that only begins like ours', 403, () => ({ host: `localhost.rebound.test:${port()}` })],
    ['another origin', 403, () => ({ origin: 'https://shop.test' })],
    ['another port’s origin', 403, () => ({ origin: yard.site.url })],
    ['an opaque origin', 403, () => ({ origin: 'null' })],
    ['a WebSocket with no token', 401, () => ({ ...socket, authorization: '' })],
    ['a WebSocket of another origin', 403, () => ({ ...socket, origin: 'https://shop.test' })],
  ])('turns away %s', async (_, status, headers) => {
    const reply = await ask(route, headers());
    expect(reply.status).toBe(status);
    expect(reply.headers).not.toHaveProperty('access-control-allow-origin');
  });
});

describe('commands as JSON', () => {
  test('give the receipts that the CLI gives, and a session to a caller who names none', async () => {
    const url = yard.site.page('<h1>Orders</h1>');
    const opened = await post(endpoint, { command: 'open', args: { url }, session: null });
    expect(opened).toMatchObject({ ok: true, session: expect.stringMatching(/^http-\w+$/) });
    const { value } = await post(endpoint, { command: 'tabs', session: opened.session });
    expect(value).toMatchObject([{ url }]);
    expect((await yard.home.json(['tabs', '--session', opened.session])).value).toEqual(value);
    expect((await post(endpoint, { command: 'tabs' })).value).toEqual([]);
  });

  test('run once under one request id', async () => {
    const call = { command: 'tab new', session: yard.session, requestId: 'once' };
    expect({ ...(await post(endpoint, call)), replayed: true }).toEqual(await post(endpoint, call));
    expect((await yard.must('tabs')).value).toHaveLength(1);
  });

  test('are listed with their schemas, and change nothing that is the person’s', async () => {
    const names = (await ask('/v1/commands', {}, { method: 'GET', body: undefined })).body.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(['open', 'status']));
    expect(names).not.toContain('config set');
    for (const [command, args] of [
      ['config set', { key: 'policy.act', value: 'allow' }],
      ['approve', { class: 'act', site: 'shop.test' }],
      ['secret set', { name: 'a', origin: ['shop.test'], value: 'value' }],
      ['http start', {}],
      ['stop', {}],
    ]) {
      expect(await post(endpoint, { command, args })).toMatchObject({ refusal: { code: 'denied' } });
    }
  });

  test.each([
    ['no JSON', '{"command":', 400, 'The body is no JSON'],
    ['a list', '[]', 400, 'must be an object'],
    ['a misspelt field', '{"command":"tabs","sesion":"a"}', 400, 'Did you mean session?'],
    ['a working folder', '{"command":"tabs","cwd":"/"}', 400, 'There is no field "cwd"'],
    ['no command', '{}', 200, 'command: '],
    ['endless nesting', `{"command":"tabs","args":{"a":${'['.repeat(1e5)}${']'.repeat(1e5)}}}`, 200, '(too_large)'],
    ['too many bytes', Buffer.alloc(17 * 2 ** 20, ' '), 413, '(too_large): The request is over the limit of 16 MB'],
  ])('are refused with the cause for %s', async (_, body, status, cause) => {
    const reply = await ask('/v1/call', { connection: 'keep-alive' }, { body });
    expect(reply).toMatchObject({ status, body: { ok: false, text: expect.stringContaining(cause) } });
  });

  test('come from a client that offers HTTP/2, and from one that can put the token only in the address', async () => {
    expect((await ask('/v1/call', { connection: 'Upgrade', upgrade: 'h2c' })).body.ok).toBe(true);
    expect((await ask(`/v1/call?token=${endpoint.token}`, { authorization: '' })).body.ok).toBe(true);
  });
});

test('an agent’s tab cannot reach the endpoint, even with the token', async () => {
  const url = `${endpoint.url}/v1/commands?token=${endpoint.token}`;
  const away = yard.site.route('/away', (_, response) => response.writeHead(302, { location: url }).end());
  for (const address of [url, url.replace('127.0.0.1', 'localhost'), url.replace('127.0.0.1', '127.1'), away]) {
    expect((await yard.call('open', { url: address })).text).toMatch(/^refused \(denied\): .*own endpoint/);
  }
});

test('the address and token outlive a daemon, and end with http stop', async () => {
  process.kill((await yard.must('status')).value.daemon.pid, 'SIGKILL');
  await yard.must('tabs');
  expect((await ask('/v1/call')).body.ok).toBe(true);

  const taken = await serveStranger();
  expect((await yard.cli(['http', 'start', '--port', String(taken.port)])).text).toContain('another program uses it');
  expect((await yard.must('http start')).value).toEqual(endpoint);

  await yard.must('http stop');
  await expect(ask('/v1/call')).rejects.toThrow('ECONNREFUSED');
  const { token } = endpoint;
  endpoint = (await yard.must('http start')).value;
  expect(endpoint.token).not.toBe(token);
});

test.skipIf(process.platform === 'win32')('no state, socket or file of ours is open to other users', async () => {
  await yard.must('secret set', { name: 'shop', origin: ['shop.test'], value: 'a-long-value' });
  await yard.must('approve', { class: 'act', site: 'shop.test' });
  await yard.set('policy.act', 'allow');
  await yard.open('');
  const state = yard.home.env.TABYARD_HOME;
  // The browser's own files, and the copy of our extension's code, lie within a folder that is closed.
  const names = fs.readdirSync(state, { recursive: true }).filter((name) => !/\/(browser\/|companion)/.test(name));
  const ours = [state, ...names.map((name) => path.join(state, name))];
  expect(ours).toEqual(
    expect.arrayContaining(['secrets.json', 'http.json'].map((name) => profileFile(yard.home, name))),
  );
  expect(ours.filter((file) => fs.lstatSync(file, { throwIfNoEntry: false })?.mode & 0o077)).toEqual([]);
});
