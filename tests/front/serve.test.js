import fs from 'node:fs';
import { OpenAPIClientAxios } from 'openapi-client-axios';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { until } from '../links/person.js';
import { send } from '../policy/fixtures.js';
import { createHome } from '../support/home.js';
import { serveSite } from '../support/site.js';

const TOKEN = 'a-token-of-the-test';
const headers = { authorization: `Bearer ${TOKEN}` };
const BYTES = Buffer.from([0, 255, 13, 10, 200]);
const home = createHome();
let site;
let served;
let url;
let api;

beforeAll(async () => {
  site = await serveSite();
  served = home.cli(['serve', '--allowed-host', 'yard.test:80'], { env: { TABYARD_TOKEN: TOKEN }, timeout: 0 });
  let output = '';
  served.child.stdout.on('data', (chunk) => {
    output += chunk;
  });
  [, url] = await until(() => /serving (\S+)\n/.exec(output));
  const axiosConfigDefaults = { headers, proxy: false, validateStatus: null };
  api = await new OpenAPIClientAxios({ definition: `${url}/v1/openapi.json`, axiosConfigDefaults }).init();
});
afterAll(async () => {
  site?.close();
  await home.remove();
});

test('a client that is generated from the OpenAPI document uploads, acts and downloads', async () => {
  const session = 'generated';
  let kept;
  site.route('/echo', async (request, response) => {
    if (request.method === 'POST') kept = Buffer.concat(await request.toArray());
    response.writeHead(200, { 'content-disposition': 'attachment; filename=echo.bin' }).end(kept);
  });
  const page = site.page(`<input type=file id=file><a href=/echo>Copy</a>
    <button onclick="fetch('/echo', { method: 'POST', body: $('file').files[0] }); log($('file').files[0].name)">Send</button>`);
  const must = async (operation, args) => {
    const { data } = await api[operation](null, { session, args });
    expect(data.ok, data.text).toBe(true);
    return data;
  };
  const binary = { headers: { 'content-type': 'application/octet-stream' } };
  const { data: sent } = await api.sendFile({ session, name: '../scan.bin' }, BYTES, binary);
  await must('open', { url: page });
  await must('upload', { target: '#file', files: [sent.path] });
  await must('click', { target: 'text=Send' });
  expect(await site.logged()).toEqual(['_scan.bin']);
  const { value } = await must('download', { target: 'text=Copy', output: 'copy.bin' });
  const fetchFile = (path) => api.fetchFile({ path }, null, { responseType: 'arraybuffer' });
  expect((await fetchFile(value.path)).data).toEqual(BYTES);

  const unnamed = home.write('private.txt', 'mine');
  expect((await fetchFile(unnamed)).status).toBe(403);
  fs.rmSync(value.path);
  fs.symlinkSync(unnamed, value.path);
  expect((await fetchFile(value.path)).status).toBe(404);
  const huge = { headers: { ...headers, 'content-length': 2 ** 32 }, body: '' };
  expect((await send(`${url}/v1/files?session=${session}&name=huge`, huge)).status).toBe(413);
  await must('sessionEnd');
});

test('a session that no call has named ends soon, and one that a call has named stays', async () => {
  const open = async () => (await api.open(null, { args: { url: site.page('<p>Here') } })).data.session;
  const [, named] = [await open(), await open()];
  await api.getUrl(null, { session: named });
  await home.cli(['config', 'set', 'sessions.unclaimedMinutes', '0.001']);
  const withTabs = async () => (await home.json(['status'])).value.sessions.filter(({ tabs }) => tabs > 0);
  await expect.poll(withTabs).toMatchObject([{ name: named }]);
});

test('the health path alone needs no token, and the Host and Origin checks hold', async () => {
  const statusOf = async (path, more) => (await send(url + path, { method: 'GET', headers: more })).status;
  expect(await statusOf('/health')).toBe(200);
  expect(await statusOf('/v1/openapi.json')).toBe(401);
  expect(await statusOf('/v1/commands', { ...headers, host: 'yard.test' })).toBe(200);
  expect(await statusOf('/v1/commands', { ...headers, host: 'other.test' })).toBe(403);
  expect(await statusOf('/v1/commands', { ...headers, origin: site.url })).toBe(403);
});

test('it is the profile’s only daemon, and on SIGTERM leaves no process and no open port', async () => {
  expect(await home.cli(['serve'])).toMatchObject({ status: 1, stderr: expect.stringContaining('running already') });
  served.child.kill('SIGTERM');
  const { status, text } = await served;
  expect(status).toBe(0);
  expect(text).toMatch(/call \{"command":"download","session":"generated".*"outcome":"ok"/);
  expect(text).not.toContain(TOKEN);
  await expect.poll(home.processIds).toEqual([]);
  await home.cli(['config', 'get']);
  await expect(send(`${url}/health`, { method: 'GET' })).rejects.toThrow('ECONNREFUSED');
});
