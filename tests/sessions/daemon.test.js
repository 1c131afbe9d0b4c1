import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { cliPath } from '../support/home.js';
import { serveSite } from '../support/site.js';
import { killDaemon, ownHome, processesOf, sessionIn } from './processes.js';

let site;
beforeAll(async () => {
  site = await serveSite();
});
afterAll(() => site.close());

/** A copy of the build that takes itself for another version. */
function installed(home, version) {
  const folder = path.join(home.dir, `tabyard-${version}`);
  const { version: own } = JSON.parse(fs.readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  fs.cpSync(path.dirname(cliPath), folder, { recursive: true });
  fs.writeFileSync(path.join(folder, 'package.json'), '{ "type": "module" }');
  for (const name of ['index.js', 'daemon.js']) {
    const file = path.join(folder, name);
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replaceAll(`"${own}"`, `"${version}"`));
  }
  return import(path.join(folder, 'index.js')).then(({ connect }) => connect({ env: home.env, cwd: home.dir }));
}

test('ten first commands at once start one daemon and one browser, with no debugging port', async () => {
  const home = ownHome();
  const calls = Array.from({ length: 10 }, (_, index) => home.json(['tab', 'new', '--session', `s${index}`]));
  expect((await Promise.all(calls)).filter(({ ok }) => !ok)).toEqual([]);

  const { value } = await home.json(['status']);
  expect(processesOf(home)).toEqual({
    daemons: [value.daemon.pid],
    keepers: [expect.any(Number)],
    browsers: [value.browser.pid],
  });
  expect(value.sessions.map(({ tabs }) => tabs)).toEqual(Array(10).fill(1));
  const profile = path.join(home.env.TABYARD_HOME, 'profiles/default');
  expect(fs.readFileSync(path.join(profile, 'daemon.log'), 'utf8').match(/ started /g)).toHaveLength(1);
  expect(fs.existsSync(path.join(profile, 'browser/DevToolsActivePort'))).toBe(false);
});

test('status and stop start nothing', async () => {
  const home = ownHome();
  expect((await home.json(['status'])).value).toMatchObject({ daemon: { pid: null }, browser: { pid: null } });
  expect((await home.cli(['stop'])).status).toBe(0);
  expect(home.processIds()).toEqual([]);
});

test('stop leaves no process and keeps the logins, also those without an expiry', async () => {
  const home = ownHome();
  const { must } = sessionIn(home, 'a');
  const cookies = [];
  const url = site.route('/account', (request, response) => {
    cookies.push(request.headers.cookie);
    response.writeHead(200, { 'set-cookie': ['kept=1; Max-Age=9999', 'brief=2'], 'content-type': 'text/html' }).end();
  });
  await must('open', { url });
  expect((await home.cli(['stop'])).text).toBe('stopped profile default\n');
  expect(home.processIds()).toEqual([]);

  expect((await must('open', { url })).text).not.toContain('Lost');
  expect(cookies).toEqual([undefined, 'kept=1; brief=2']);
});

test('a failed start shows the browser’s own error and the remedy, and is not remembered', async () => {
  const home = ownHome();
  const working = fs.readFileSync(home.env.TABYARD_BROWSER);
  home.write('chromium', '#!/bin/sh\necho "error while loading shared libraries: libnss3.so" >&2\nexit 127\n');
  const { status, text } = await home.cli(['tab', 'new']);
  expect(status).toBe(1);
  expect(text).toMatch(/^refused \(browser_unavailable\).*status 127.*libnss3\.so\nnext: install the library/s);

  const headed = await home.cli(['tab', 'new', '--headed', '--browser', home.write('chromium', working)]);
  expect(headed.text).toMatch(/DISPLAY.*\nnext: set DISPLAY, or go without a window/s);
  expect((await home.cli(['tab', 'new'])).status).toBe(0);
});

test('a dead browser’s lock does not block the profile, whatever host it names', async () => {
  const home = ownHome();
  const folder = path.join(home.env.TABYARD_HOME, 'profiles/default/browser');
  fs.mkdirSync(folder, { recursive: true });
  const gone = home.cli(['--version']);
  await gone;
  fs.symlinkSync(`another-host-${gone.child.pid}`, path.join(folder, 'SingletonLock'));
  expect((await home.cli(['tab', 'new'])).text).toContain('opened tab t1');
});

test('without a browser, the message says how to get one', async () => {
  const home = ownHome({ TABYARD_BROWSER: '', PATH: '/nowhere' });
  const { text } = await home.cli(['tab', 'new', '--browser', 'chromium']);
  expect(text).toMatch(/^refused \(browser_unavailable\): No browser was found as "chromium".\nnext: install one \(/);
});

test('a newer client replaces the daemon and keeps the tabs, and an older one is served as it is', async () => {
  const home = ownHome();
  const url = site.page('<title>Kept</title>');
  await sessionIn(home, 'default').must('open', { url });
  const before = (await home.json(['status'])).value;

  const newer = await installed(home, '99.0.0');
  expect((await newer.call({ command: 'tabs' })).value).toMatchObject([{ id: 't1', url }]);
  const after = (await newer.call({ command: 'status' })).value;
  expect(after.daemon.version).toBe('99.0.0');
  expect(after.browser.pid).toBe(before.browser.pid);

  expect((await home.json(['tabs'])).value).toMatchObject([{ id: 't1', url }]);
  expect(processesOf(home).daemons).toEqual([after.daemon.pid]);
});

test('a daemon whose browser is unused exits, and takes the browser with it', async () => {
  const home = ownHome();
  const { must } = sessionIn(home, 'a');
  await must('tab new');
  await must('config set', { key: 'daemon.idleMinutes', value: '0.002' });
  await must('tab close');
  await expect.poll(() => home.processIds()).toEqual([]);
});

test('a session’s routes and init scripts hold in its fork and under the next daemon, and end with it', async () => {
  const home = ownHome();
  const [parent, heir] = [sessionIn(home, 'parent'), sessionIn(home, 'heir')];
  let reached = 0;
  const api = site.route('/orders/7', (_, response) => response.end(`real ${++reached}`));
  const url = site.route('/shop', '<h1>Shop</h1>');
  const seenBy = async ({ must }) => {
    await must('open', { url });
    const code = `Promise.all([fetch('${api}', { method: 'DELETE' }).then((r) => r.text()), String(self.early)])`;
    return (await must('eval', { code })).value;
  };
  await parent.must('open', { url });
  await parent.must('network route', { pattern: '**/orders/*', body: 'mocked' });
  await parent.must('init-script add', { code: 'self.early = 1' });
  await parent.must('session fork', { name: 'heir' });
  expect(await seenBy(heir)).toEqual(['mocked', '1']);

  await killDaemon(home);
  expect(await seenBy(parent)).toEqual(['mocked', '1']);
  expect(await seenBy(heir)).toEqual(['mocked', '1']);

  await parent.must('session end');
  expect(await seenBy(parent)).toEqual(['real 1', 'undefined']);
});
