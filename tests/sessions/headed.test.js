import fs from 'node:fs';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { createHome } from '../support/home.js';
import { serveSite } from '../support/site.js';
import { hasDesktop, OTHER_PROGRAM, startDesktop } from './desktop.js';
import { processesOf, sessionIn } from './processes.js';

let desktop;
let home;
let site;
let agent;
let strip;
let lastSession = 0;

const browserWindows = () => desktop.xdotool('search', '--name', ' - (tabyard|Chrom)').split('\n');
const activate = (window) => desktop.xdotool('windowactivate', '--sync', window);

/** Does as a person would: shows the window, and turns to the tab after its label. */
async function lookAt(title) {
  activate(browserWindows()[0]);
  const titleAfterTurning = () => {
    desktop.xdotool('key', 'ctrl+2');
    return desktop.activeTitle();
  };
  await expect.poll(titleAfterTurning).toContain(title);
}

/** Only an extension can see groups and muting. This one keeps telling the site, by the titles of the tabs. */
function installObserver() {
  const worker = `
    let sent = Promise.resolve();
    const tell = () => sent = sent.then(async () => {
      const [tabs, groups] = await Promise.all([chrome.tabs.query({}), chrome.tabGroups.query({})]);
      const entries = tabs.slice(1).map(({ title, groupId, mutedInfo: { muted } }) =>
        [title, { group: groups.find(({ id }) => id === groupId)?.title, muted }]);
      await fetch('${site.url}/strip', { method: 'POST', body: JSON.stringify(Object.fromEntries(entries)) });
    }).catch(() => {});
    for (const event of [chrome.tabs.onUpdated, chrome.tabGroups.onUpdated]) event.addListener(tell);`;
  const manifest = { manifest_version: 3, name: 'observer', version: '1', permissions: ['tabs', 'tabGroups'] };
  fs.mkdirSync(path.join(home.dir, 'observer'));
  home.write('observer/worker.js', worker);
  home.write('observer/manifest.json', JSON.stringify({ ...manifest, background: { service_worker: 'worker.js' } }));
  site.route('/strip', async (request, response) => {
    const body = await request.toArray().catch(() => undefined);
    if (body) strip = JSON.parse(Buffer.concat(body));
    response.writeHead(204, { 'access-control-allow-origin': '*' }).end();
  });
  return `--flag=--load-extension=${path.join(home.dir, 'observer')}`;
}

describe.runIf(hasDesktop)('a headed browser', () => {
  beforeAll(async () => {
    [desktop, site] = await Promise.all([startDesktop(), serveSite()]);
    home = createHome({ DISPLAY: desktop.display, TABYARD_HEADLESS: '' });
    await home.cli(['profile', 'add', 'default', '--headed', '--label', 'Work', '--color', 'green', installObserver()]);
  });
  beforeEach(() => {
    site.reset();
    agent = sessionIn(home, `agent-${++lastSession}`);
    activate(desktop.otherWindow);
  });
  afterEach(() => agent.call('session end'));
  afterAll(async () => {
    site.close();
    await home.remove();
    await desktop.close();
  });

  test('never takes the focus, through opening, typing, clicking, capturing, a link and a fork', async () => {
    const focusLosses = desktop.watchFocus();
    const target = site.page('<title>Linked</title><script>requestAnimationFrame(() => log("drawn"))</script>');
    const url = site.page(`<input id="note"><button onclick="log($('note').value)">Save</button>
      <a target="_blank" href="${target}" onclick="event.stopPropagation()">Out</a>
      <button onclick="window.open('${target}', '_blank', 'noopener')">Script</button>`);
    await agent.must('open', { url });
    await agent.must('type', { target: '#note', text: 'typed' });
    await agent.must('click', { target: 'text=Save' });
    expect(fs.statSync((await agent.must('screenshot')).files[0]).size).toBeGreaterThan(1000);
    for (const [target, news] of Object.entries({ 'text=Out': 'new tab t2', 'text=Script': 'new tab t3' })) {
      // A tab that takes longer than its action may settle is in a later receipt.
      const texts = [(await agent.must('click', { target })).text];
      const told = async () => texts.push((await agent.must('tabs')).text) && texts.join();
      await expect.poll(told).toContain(news);
    }
    expect(await site.logged(3)).toEqual(['typed', 'drawn', 'drawn']);
    await agent.must('session fork', { name: 'fork' });
    await agent.must('session end', { name: 'fork' });
    await agent.must('tab new', { url, context: 'apart' });
    await agent.must('screenshot');

    expect([await focusLosses(), desktop.activeTitle()]).toEqual([0, OTHER_PROGRAM]);
    expect(desktop.xdotool('search', '--onlyvisible', '--name', ' - (tabyard|Chrom)')).toBe('');
  });

  test('sends for a link what the browser itself would: its cookies, its referrer, and one request', async () => {
    const requests = [];
    site.route('/echo', ({ headers }, response) => {
      requests.push([headers['sec-fetch-site'], headers.referer, headers.cookie]);
      response.writeHead(200, { 'content-type': 'text/html' }).end();
    });
    let loads = 0;
    const pageWith = (policy) => (_, response) => {
      loads++;
      const headers = { 'content-type': 'text/html', 'set-cookie': 'strict=1; SameSite=Strict' };
      response.writeHead(200, { ...headers, ...(policy && { 'referrer-policy': policy }) });
      response.end(`<base target="_blank"><a href="/echo">Same</a> <a href="${site.otherUrl}/echo">Cross</a>
        <a href="/echo" rel="noreferrer">Bare</a> <a href="/echo" onclick="return false">Stopped</a>`);
    };
    const url = site.route('/links', pageWith());
    await agent.must('open', { url: url.replace(site.url, site.otherUrl) });
    await agent.must('open', { url });
    for (const text of ['Stopped', 'Same', 'Cross', 'Bare']) await agent.must('click', { target: `text=${text}` });
    await agent.must('open', { url: site.route('/private', pageWith('no-referrer')) });
    await agent.must('click', { target: 'text=Same' });

    await expect
      .poll(() => requests)
      .toEqual([
        ['same-origin', url, 'strict=1'],
        ['cross-site', `${site.url}/`, undefined],
        ['same-origin', undefined, 'strict=1'],
        ['same-origin', undefined, 'strict=1'],
      ]);
    expect(loads).toBe(3);
    expect((await agent.must('eval', { code: '[history.length, opener]' }, { tab: 't2' })).value).toEqual([1, null]);
  });

  test('leaves no tab behind a link to a download', async () => {
    const url = site.route('/file', (_, response) =>
      response.writeHead(200, { 'content-disposition': 'attachment; filename="a.txt"' }).end('content'),
    );
    await agent.must('open', { url: site.page(`<a target="_blank" href="${url}">Get</a>`) });
    const { files } = await agent.must('click', { target: 'text=Get' });
    // A download that outlasts its action is in a later receipt.
    await expect.poll(async () => files.push(...(await agent.must('tabs')).files)).toBeGreaterThan(0);
    expect(files.map((file) => path.basename(file))).toEqual(['a.txt']);
    await expect.poll(async () => (await agent.must('tabs')).value.length).toBe(1);
    expect(desktop.activeTitle()).toBe(OTHER_PROGRAM);
  });

  test.each(['', 'width=400,height=300'])(
    'gives the focus back after window.open with %j, and a click there',
    async (features) => {
      const popup = site.page(`<script>log(opener !== null)</script><button onclick="log('allowed')">Allow</button>`);
      await agent.must('open', {
        url: site.page(`<button onclick="window.open('${popup}', '', '${features}')">Pop</button>`),
      });
      await agent.must('click', { target: 'text=Pop' });
      expect(await site.logged(1)).toEqual([true]);
      await expect.poll(desktop.activeTitle).toBe(OTHER_PROGRAM);
      await agent.must('click', { target: 'text=Allow' }, { tab: 't2' });
      expect(await site.logged(2)).toEqual([true, 'allowed']);
      await expect.poll(desktop.activeTitle).toBe(OTHER_PROGRAM);
      expect(desktop.xdotool('search', '--onlyvisible', '--name', ' - (tabyard|Chrom)')).toBe('');
    },
  );

  test.each([
    ['click', { target: 'button' }],
    ['tap', { target: 'button' }],
    ['run', { code: `await page.click('button')` }],
  ])('leaves the focus alone at a %s in a tab that the person has left in front', async (command, args) => {
    await agent.must('open', { url: site.page(`<title>Left</title><button onclick="log('pressed')">Go</button>`) });
    await lookAt('Left');
    activate(desktop.otherWindow);
    await expect.poll(() => strip.Left.muted).toBe(true);
    const focusLosses = desktop.watchFocus();
    await agent.must(command, args);
    expect(await site.logged(1)).toEqual(['pressed']);
    expect([await focusLosses(), desktop.activeTitle()]).toEqual([0, OTHER_PROGRAM]);
    desktop.xdotool('windowminimize', '--sync', browserWindows()[0]);
  });

  test('gives a program the popup of a link that it clicks', async () => {
    await agent.must('open', {
      url: site.page(`<a target="_blank" href="${site.page('<title>Far</title>')}">Out</a>`),
    });
    const code = `const [popup] = await Promise.all([page.waitForEvent('popup'), page.click('a')]);
      await popup.waitForLoadState();
      return popup.title();`;
    expect((await agent.must('run', { code })).value).toBe('Far');
    await expect.poll(desktop.activeTitle).toBe(OTHER_PROGRAM);
  });

  test('keeps each session’s tabs in a group of its name, muted unless a person looks', async () => {
    const other = sessionIn(home, 'in*voices');
    const titled = (title) => ({ url: site.page(`<title>${title}</title>`) });
    await agent.must('open', titled('One'));
    await other.must('open', titled('Two'));
    await other.must('tab new', titled('Three'));
    const group = `agent-${lastSession}`;
    const theirs = { group: 'in*voices', muted: true };
    await expect.poll(() => strip).toEqual({ One: { group, muted: true }, Two: theirs, Three: theirs });

    await other.must('tab release');
    await other.must('session rename', { name: 'bills' });
    expect(desktop.xdotool('getwindowname', browserWindows()[0])).toMatch(/^Work - tabyard/);
    await lookAt('One');
    const afterwards = { Two: { group: 'bills', muted: true }, Three: { muted: false } };
    await expect.poll(() => strip).toEqual({ One: { group, muted: false }, ...afterwards });
    activate(desktop.otherWindow);
    await expect.poll(() => strip).toEqual({ One: { group, muted: true }, ...afterwards });

    await agent.must('tab claim', { id: (await agent.must('tabs', { all: true })).value[1].id });
    await expect.poll(() => strip.Three).toEqual({ group, muted: false });
    await agent.must('tab close');
    await agent.must('session end', { name: 'bills' });
  });

  test('leaves a prompt to the person who is looking at the tab', async () => {
    await agent.must('open', {
      url: site.page('<title>Asker</title><button onclick="Notification.requestPermission()">Ask</button>'),
    });
    await lookAt('Asker');
    const eventsOfAsking = async () => (await agent.must('click', { target: 'text=Ask' })).events;
    await expect.poll(eventsOfAsking).toEqual([]);
  });

  test('keeps the person’s clipboard and the session’s apart, in one tab too', async () => {
    const paste = { key: 'ControlOrMeta+v', target: 'input' };
    await agent.must('approve', { class: 'clipboard', site: 'this-computer' });
    await agent.must('clipboard write', { text: 'the person’s', system: true });
    await agent.must('open', {
      url: site.page(`<title>Paster</title><input value=agent’s onpaste="log(event.clipboardData.getData('text'))">`),
    });
    await agent.must('batch', { commands: ['press ControlOrMeta+a --target input', 'press ControlOrMeta+c'] });
    await agent.must('press', paste);
    expect((await agent.must('clipboard read', { system: true })).value).toBe('the person’s');
    await lookAt('Paster');
    desktop.xdotool('key', 'ctrl+v');
    expect(await site.logged(2)).toEqual(['agent’s', 'the person’s']);
  });

  test('goes on working when its window is closed', async () => {
    const url = site.page('<script>log(document.cookie); document.cookie = "brief=1"</script>');
    await agent.must('open', { url });
    const before = processesOf(home).browsers;
    activate(browserWindows()[0]);
    desktop.xdotool('key', 'alt+F4');
    await expect.poll(async () => (await agent.call('snapshot')).refusal?.code).toBe('tab_gone');

    await agent.must('open', { url });
    expect((await site.logged(2))[1]).toContain('brief=1');
    expect((await agent.must('tabs', { all: true })).value).toHaveLength(1);
    expect(processesOf(home).browsers).toEqual(before);
    await expect.poll(desktop.activeTitle).toBe(OTHER_PROGRAM);
  });

  test('makes way for a plain browser, whose login the agents then have', async () => {
    const url = site.page('<script>log([navigator.webdriver, /person=1/.test(document.cookie)])</script>');
    const loginPage = site.page('<script>document.cookie = "person=1"; log(navigator.webdriver)</script>');
    await agent.must('tab new');
    expect((await home.json(['login', loginPage])).refusal.next).toContain('--force');
    const { pid } = (await home.json(['login', loginPage, '--force'])).value;
    expect(await site.logged(1)).toEqual([false]);
    expect((await agent.call('open', { url })).text).toMatch(/open for a person to log in.*Lost: tab t1/s);
    expect((await home.cli(['status'])).text).toContain('browser: open for a person to log in');

    activate(browserWindows()[0]);
    desktop.xdotool('key', 'alt+F4');
    await expect.poll(() => home.processIds()).not.toContain(pid);
    await agent.must('open', { url });
    expect((await site.logged(2))[1][1]).toBe(true);
  });
});
