import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { serveSite } from '../support/site.js';
import { startCloud } from './gateway.js';
import { link } from './links.js';
import { until } from './person.js';

let yard;
let person;
let site;
let mine;
const urls = async () => (await person.targets()).map(({ url }) => url).sort();

beforeAll(async () => {
  [yard, site] = await Promise.all([link('endpoint'), serveSite()]);
  person = yard.browser;
  site.route('/file', (_, response) => response.writeHead(200, { 'content-type': 'application/zip' }).end('zip'));
});
beforeEach(async () => {
  site.reset();
  mine = await person.open(site.page('<title>Mine</title><a id="file" href="/file">File</a>'));
});
afterEach(async () => {
  await yard.must('stop');
  await person.send('Target.closeTarget', { targetId: mine.targetId }).catch(() => {});
  await until(async () => !(await urls()).includes(mine.url));
});
afterAll(async () => {
  site?.close();
  await yard?.remove();
});

test('the person’s tab stays in front and unattached, and stop leaves all as it was', async () => {
  const before = await urls();
  const next = site.page('<title>Next</title>');
  await yard.must('open', { url: site.page(`<button onclick="window.open('${next}')">Pop</button>`) });
  await yard.must('click', { target: 'button' });
  await expect.poll(person.selected).toBe(mine.url);
  await yard.must('open', { url: next }, { session: 'apart', isolated: true });
  expect(JSON.stringify(yard.server.calls)).not.toContain(mine.targetId);

  await yard.must('tab claim', { id: mine.id });
  await yard.must('stop');
  await expect.poll(urls).toEqual(before);
  await expect.poll(async () => (await person.targets()).filter(({ attached }) => attached)).toEqual([]);
  expect((await person.send('Target.getBrowserContexts')).browserContextIds).toEqual([]);
  const toBrowser = yard.server.calls.filter(({ sessionId }) => !sessionId).map(({ method }) => method);
  expect(
    toBrowser.filter((method) => /^(Browser\.(set|close)|Fetch|Extensions|Target\.setAutoAttach)/.test(method)),
  ).toEqual([]);
});

test('the person’s downloads, requests and permissions are left alone', async () => {
  const closed = await serveSite();
  await yard.must('config set', { key: 'policy.blockedOrigins', value: closed.url });
  await yard.must('tab claim', { id: mine.id });
  await person.evaluate(mine.targetId, `$('file').click()`);
  await expect.poll(person.downloaded).toEqual(['file.zip']);

  await person.in(mine.targetId, 'Page.bringToFront');
  const { targetId, title } = await person.open(closed.page('<title>Open to the person</title>'));
  expect(title).toBe('Open to the person');
  await person.send('Target.closeTarget', { targetId });
  expect((await yard.call('permission', { answer: 'allow', names: ['camera'] })).refusal.code).toBe('denied');
  closed.close();
});

test('the next receipt says that the person has navigated or closed a claimed tab', async () => {
  await yard.must('tab claim', { id: mine.id });
  const elsewhere = site.page(`<script>log('moved')</script>`);
  await person.in(mine.targetId, 'Page.navigate', { url: elsewhere });
  await site.logged();
  expect((await yard.must('snapshot')).text).toContain(`the person or the page took tab ${mine.id} to ${elsewhere}`);

  await person.send('Target.closeTarget', { targetId: mine.targetId });
  await until(async () => !(await urls()).includes(elsewhere));
  const { refusal, events } = await yard.call('snapshot');
  expect([refusal.code, events.map(({ type }) => type)]).toEqual(['tab_gone', ['tab_closed']]);
});

test('a dropped connection is made again, and the CLI needs the endpoint only once', async () => {
  await yard.must('open', { url: site.page('<title>Kept</title>') });
  const attaches = () => yard.server.calls.filter(({ method }) => method === 'Target.setDiscoverTargets').length;
  const before = attaches();
  yard.server.hangUp();
  await until(() => attaches() > before);
  expect((await yard.home.cli(['snapshot'])).text).toContain('"Kept"');

  const other = await yard.home.cli(['tabs'], { env: { TABYARD_CDP: person.port } });
  expect(other.text).toContain('a session has one browser');
});

test('an endpoint holds for the session that named it, and attach moves the others', async () => {
  const sees = async (session) =>
    (await yard.home.cli(['tabs', '--all', '--session', session])).text.includes('"Mine"');
  await yard.home.cli(['tabs', '--session', 'named', '--cdp', person.port]);
  expect([await sees('named'), await sees('other')]).toEqual([true, false]);
  await yard.must('session end', { name: 'named' });
  await yard.killDaemon();
  expect([await sees('named'), await sees('other')]).toEqual([true, false]);

  await yard.home.cli(['attach', 'remote', '--cdp', person.port]);
  expect(await sees('other')).toBe(true);
  await yard.home.cli(['detach']);
  expect([await sees('named'), await sees('other')]).toEqual([true, false]);
});

test('stop leaves an agent’s tab open in that browser if it warns of unsaved work', async () => {
  const url = site.page('<input><script>onbeforeunload = (event) => event.preventDefault()</script>');
  await yard.must('open', { url });
  await yard.must('fill', { target: 'input', text: 'Draft' });
  await yard.must('stop');
  const left = (await person.targets()).find((target) => target.url === url);
  expect(left).toBeDefined();
  await person.send('Target.closeTarget', { targetId: left.targetId });
});

test('TABYARD_CDP takes a port, and a browser of this machine is known as one', async () => {
  const { text } = await yard.home.json(['tabs', '--all'], { env: { TABYARD_CDP: person.port } });
  expect(text).toContain(`${mine.id} "Mine"`);
  expect((await yard.home.json(['status'])).value.browser).toMatchObject({ link: 'cdp', pid: person.pid });
});

describe('an endpoint that cannot be used', () => {
  test('is refused with the cause, and its key is never shown', async () => {
    const gone = await serveSite();
    gone.close();
    const causes = [
      [{ cdp: gone.url.replace('http', 'ws') }, 'nothing listens there'],
      [{ cdp: `${yard.server.url}/?key=hunter2` }, 'HTTP 401'],
      [{ cdp: site.url }, 'HTTP 404'],
      [{ cdp: `ws://127.0.0.1:${person.port}/devtools/page/${mine.targetId}` }, 'leads to one page'],
      [{ cdp: 'ftp://hunter2@127.0.0.1' }, 'a port, or an HTTP or WebSocket URL'],
      [{ cdp: 70_000 }, 'a port, or an HTTP or WebSocket URL'],
      [{ cdp: person.port, cdpHeader: ['hunter2'] }, '"Name: value"'],
      [{ cdp: person.port, grid: site.url }, 'not both'],
    ];
    for (const [options, cause] of causes) {
      const { text } = await yard.home.connect(options).call({ command: 'tabs' });
      expect(text).toContain(cause);
      expect(text).not.toContain('hunter2');
    }
    expect((await yard.must('status')).text).not.toContain('attached');
  });

  test('for new tabs, as an app’s, offers its page', async () => {
    const unknown = ['Target.createTarget', 'Target.getBrowserContexts', 'Target.createBrowserContext'];
    const app = await startCloud(person, undefined, ({ method }) =>
      unknown.includes(method) ? 'Not supported' : undefined,
    );
    const client = yard.home.connect({ cdp: app.url });
    const { refusal } = await client.call({ command: 'open', args: { url: mine.url } });
    expect(refusal).toMatchObject({ code: 'unsupported', next: expect.stringMatching(/^tab claim u\w+/) });
    expect((await client.call({ command: 'tab claim', args: { id: mine.id } })).text).toContain('link "File"');
    await client.call({ command: 'stop' });
    app.close();
  });
});
