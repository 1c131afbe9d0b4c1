import { once } from 'node:events';
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { profileFile, refused, serveStranger, usePolicyYard } from './fixtures.js';

const yard = usePolicyYard();
const denied = (cause) => refused('denied', cause);

/** Each is a promise in the page that settles when its request has ended, well or badly. */
const ROUTES = {
  fetch: 'fetch(to)',
  post: "fetch(to, { method: 'POST', body: 'data', mode: 'no-cors' })",
  keepalive: "fetch(to, { keepalive: true, mode: 'no-cors' })",
  redirect: "fetch('/redirect?' + to)",
  xhr: "{ const x = new XMLHttpRequest(); x.open('GET', to); x.send(); return ended(x) }",
  beacon: 'navigator.sendBeacon(to)',
  events: 'ended(new EventSource(to))',
  image: "add('img', { src: to })",
  script: "add('script', { src: to })",
  module: 'import(to)',
  style: "add('link', { rel: 'stylesheet', href: to })",
  prefetch: "add('link', { rel: 'prefetch', href: to })",
  speculation: "void add('script', { type: 'speculationrules', text: JSON.stringify({ prefetch: [{ urls: [to] }] }) })",
  icon: "void add('link', { rel: 'icon', href: to })",
  font: "new FontFace('f', 'url(' + to + ')').load()",
  frame: "add('iframe', { src: to })",
  form: `{ const { target } = await add('iframe', { name: 'f', src: '/empty' });
    add('form', { action: to, method: 'post', target: 'f' }); document.forms[0].submit(); return ended(target) }`,
  crossSiteFrame:
    "{ add('iframe', { src: 'OTHER_SITE/fetcher?' + to }); return new Promise((end) => onmessage = end) }",
  worker: "ended(new Worker('/worker.js?' + to))",
  sharedWorker: "{ const { port } = new SharedWorker('/worker.js?' + to); port.start(); return ended(port) }",
  serviceWorker: `navigator.serviceWorker.register('/worker.js?' + to, { scope: '/' + Math.random() })
    .then(({ installing }) => installing && ended(installing))`,
  webSocket: "ended(new WebSocket(to.replace('http', 'ws')))",
};

function routesPage(stranger) {
  const { site } = yard;
  site.route('/empty', '');
  site.route('/redirect', (request, response) =>
    response.writeHead(307, { location: request.url.split('?')[1] }).end(),
  );
  site.route(
    '/fetcher',
    "<script>fetch(location.search.slice(1)).catch(() => {}).then(() => parent.postMessage(1, '*'))</script>",
  );
  site.route('/worker.js', (_, response) =>
    response.writeHead(200, { 'content-type': 'text/javascript' }).end(`
      const tried = fetch(location.search.slice(1)).catch(() => {});
      self.oninstall = (event) => event.waitUntil(tried);
      self.onconnect = ({ ports }) => tried.then(() => ports[0].postMessage(1));
      tried.then(() => self.postMessage?.(1));`),
  );
  const routes = Object.entries(ROUTES).map(([name, code]) => `${name}: async (to) => ${code}`);
  return `<body><script>
    const ENDS = ['load', 'error', 'message', 'statechange'];
    const ended = (target) => new Promise((end) => ENDS.forEach((type) => target.addEventListener(type, ({ target }) => end({ target }))));
    const add = (tag, fields) => ended(document[tag === 'link' ? 'head' : 'body'].appendChild(Object.assign(document.createElement(tag), fields)));
    const routes = { ${routes.join(',\n')} };
    Promise.allSettled(Object.entries(routes).map(([name, route]) => route('${stranger.url}/' + name))).then(() => log('tried'));
  </script>`;
}

describe('a page’s own requests', () => {
  test('all arrive where no rule stands, which shows that each route is one', async () => {
    const stranger = await serveStranger();
    await yard.open(routesPage(stranger));
    // The browser is set never to speculate.
    const expected = Object.keys(ROUTES).flatMap((name) => (name === 'speculation' ? [] : `/${name}`));
    await expect.poll(() => new Set(stranger.seen)).toEqual(new Set(expected));
  });

  test.each([
    ['policy.blockedOrigins', (stranger) => [stranger.url]],
    ['policy.allowedOrigins', () => [yard.site.url, yard.site.otherUrl]],
  ])('none arrives under %s', async (key, origins) => {
    const stranger = await serveStranger();
    await yard.set(key, origins(stranger));
    const { text } = await yard.open(routesPage(stranger));
    await yard.site.logged();
    expect(text + (await yard.must('tabs')).text).toMatch(new RegExp(`blocked: ${stranger.url} is (not )?in ${key}`));
    expect(stranger.seen).toEqual([]);
  });

  test('a new rule holds at once for a page, its frame and its worker that are already open', async () => {
    const stranger = await serveStranger();
    const held = [];
    yard.site.route('/hold', (_, response) => held.push(response));
    const attempt = `fetch('/hold?' + Math.random()).then(() => fetch('${stranger.url}')).then(() => 'arrived', () => 'blocked')`;
    yard.site.route('/held.js', (_, response) =>
      response.writeHead(200, { 'content-type': 'text/javascript' }).end(`${attempt}.then(postMessage)`),
    );
    yard.site.route('/held-frame', `<script>${attempt}.then((end) => log('frame ' + end))</script>`);
    await yard.open(`<iframe src="OTHER_SITE/held-frame"></iframe>
      <script>${attempt}.then((end) => log('page ' + end)); new Worker('/held.js').onmessage = ({ data }) => log('worker ' + data)</script>`);
    await expect.poll(() => held.length).toBe(3);
    await yard.set('policy.blockedOrigins', [stranger.url]);
    for (const response of held) response.end();
    expect((await yard.site.logged(3)).sort()).toEqual(['frame blocked', 'page blocked', 'worker blocked']);
    expect(stranger.seen).toEqual([]);
  });
});

describe('navigation to a blocked origin', () => {
  async function blockedStranger() {
    const stranger = await serveStranger();
    await yard.set('policy.blockedOrigins', [`localhost:${stranger.port}`]);
    return stranger;
  }

  test('is denied, however the address is spelt and whichever command opens it', async () => {
    const { url, port, seen } = await blockedStranger();
    for (const spelling of [url, `HTTP://user:pw@LocalHost.:${port}/a`, `https://%6cocalhost:${port}`]) {
      expect(await yard.call('open', { url: spelling })).toMatchObject(denied('is in policy.blockedOrigins'));
    }
    expect(await yard.call('tab new', { url })).toMatchObject(denied('policy.blockedOrigins'));
    expect(seen).toEqual([]);
  });

  test('by a redirect is denied, and the tab keeps its page', async () => {
    const { url, seen } = await blockedStranger();
    const home = yard.site.page('<h1>Home</h1>');
    await yard.must('open', { url: home });
    const away = yard.site.route('/away', (_, response) => response.writeHead(302, { location: url }).end());
    expect(await yard.call('open', { url: away })).toMatchObject({ ...denied(url), tab: { url: home } });
    expect(seen).toEqual([]);
  });

  test.each([
    ['a script', '<script>onload = () => { location = "TO" }</script>'],
    ['a refresh', '<meta http-equiv=refresh content="0; url=TO">'],
    ['a popup', '<script>open("TO")</script>'],
    ['a popup without an opener', '<a href="TO" target=_blank rel=noopener id=a></a><script>a.click()</script>'],
  ])('by %s is stopped and told', async (_, html) => {
    const { url, seen } = await blockedStranger();
    let told = (await yard.call('open', { url: yard.site.page(html.replace('TO', url)) })).text;
    await expect.poll(async () => (told += (await yard.must('tabs')).text)).toContain(`blocked: ${url}`);
    expect(seen).toEqual([]);
  });

  test('by a click leaves the page as it is, and by a step of a batch ends the batch', async () => {
    const { url, seen } = await blockedStranger();
    await yard.open(`<a href="${url}">Away</a>`);
    expect((await yard.must('click', { target: 'text=Away' })).text).toContain(`! blocked: ${url} is in`);
    const away = yard.site.route('/away', (_, response) => response.writeHead(302, { location: url }).end());
    const batch = await yard.call('batch', { commands: ['snapshot', `open ${away}`, 'snapshot'] });
    expect(batch).toMatchObject({ ...denied('Command 2 (open)'), text: expect.stringContaining('not started: 3') });
    expect(seen).toEqual([]);
  });

  test('by a program fails, in the browser and beside it', async () => {
    const { url, seen } = await blockedStranger();
    const away = yard.site.route('/away', (_, response) => response.writeHead(302, { location: url }).end());
    await yard.open('');
    const code = `const [to, away] = ${JSON.stringify([url, away])};
      const ways = {
        inPage: () => page.evaluate((to) => fetch(to), to),
        request: () => page.request.get(to),
        redirectedRequest: () => context.request.get(away),
        node: () => fetch(to),
        redirectedNode: () => fetch(away),
        rerouted: async () => {
          await page.route('**/rerouted', (route) => route.continue({ url: to }));
          await page.evaluate(() => fetch('/rerouted'));
        },
        goto: () => page.goto(to),
        redirect: () => page.goto(away),
        newPage: async () => (await context.newPage()).goto(to),
      };
      const passed = [];
      for (const [name, way] of Object.entries(ways)) await way().then(() => passed.push(name), () => {});
      return passed;`;
    expect((await yard.must('run', { code })).value).toEqual([]);
    expect(seen).toEqual([]);
  });

  test('that is already open can be left, and not read', async () => {
    await yard.open('<h1>Statement</h1>');
    await yard.set('policy.blockedOrigins', [yard.site.url]);
    expect(await yard.call('snapshot')).toMatchObject(denied('Tab t1 shows a page that is closed to agents'));
    expect(await yard.call('run', { code: 'return page.content()' })).toMatchObject(denied('closed to agents'));
    expect(await yard.call('open', { url: 'about:blank' })).toMatchObject({ ok: true });
  });

  test('is stopped for a session with cookies of its own', async () => {
    const { url, seen } = await blockedStranger();
    await yard.open(`<script>fetch('${url}').catch(() => log('blocked'))</script>`, { isolated: true });
    expect(await yard.site.logged()).toEqual(['blocked']);
    expect(seen).toEqual([]);
  });

  test('works again once the rule is gone', async () => {
    const { url, seen } = await blockedStranger();
    await yard.must('config unset', { key: 'policy.blockedOrigins' });
    await yard.must('open', { url: `${url}/free` });
    expect(seen).toContain('/free');
  });
});

describe('schemes', () => {
  test.each([
    ['file:///no-such-page.html', 'policy.allowedSchemes'],
    ['chrome://version', 'policy.allowedSchemes'],
    ['data:text/html,hello', 'policy.allowedSchemes'],
    ['javascript:void 0', 'never open'],
    ['view-source:about:blank', 'never open'],
    ['about:version', 'never open'],
  ])('%s is denied', async (url, cause) => {
    expect(await yard.call('open', { url })).toMatchObject(denied(cause));
  });

  test('about:blank opens, and a listed scheme does, but never onto tabyard’s own state', async () => {
    await yard.must('open', { url: 'about:blank' });
    await yard.set('policy.allowedSchemes', ['file']);
    const open = (file) => yard.call('open', { url: pathToFileURL(file).href });
    expect(await open(yard.home.write('page.html', '<h1>Local</h1>'))).toMatchObject({ ok: true });
    expect(await open(profileFile(yard.home, 'settings.json'))).toMatchObject(denied('own state'));
  });
});

test('a page that history brings back without a request is not shown', async () => {
  await yard.set('policy.allowedSchemes', ['file']);
  await yard.must('open', { url: pathToFileURL(yard.home.write('diary.html', '<h1>Dear diary</h1>')).href });
  await yard.open('');
  await yard.set('policy.allowedSchemes', []);
  const receipt = await yard.call('back');
  expect(receipt).toMatchObject(denied('The command ran. Tab t1 shows a page that is closed to agents'));
  expect(receipt.text).not.toContain('Dear diary');
});

test('settings that cannot be read allow no command and no request, until they are mended', async () => {
  const stranger = await serveStranger();
  // Over a connection that is already open, the test tells the page to try, and the page hangs up when it has.
  const line = new Promise((resolve) => yard.site.route('/line', (_, response) => resolve(response)));
  await yard.open(`<script>const line = new EventSource('/line');
    line.onmessage = () => fetch('${stranger.url}').finally(() => line.close())</script>`);
  fs.writeFileSync(profileFile(yard.home, 'settings.json'), '{\n  "policy.blockedOrigin": ["localhost"]\n}');

  expect(await yard.call('tabs')).toMatchObject(denied('settings.json:2: there is no setting "policy.blockedOrigin"'));
  const response = (await line).writeHead(200, { 'content-type': 'text/event-stream' });
  response.write('data: try\n\n');
  await once(response, 'close');
  expect(stranger.seen).toEqual([]);
  await yard.must('config unset', { key: 'policy.blockedOrigin' });
  expect(await yard.call('tabs')).toMatchObject({ ok: true });
});

test('a rule holds while the daemon is dead, and under the next one', async () => {
  const stranger = await serveStranger();
  await yard.set('policy.blockedOrigins', [stranger.url]);
  await yard.open(
    `<script>setInterval(() => { fetch('${stranger.url}').catch(() => log('blocked')); log('tick') }, 20)</script>`,
  );
  const count = (entry) => yard.site.log.filter((logged) => logged === entry).length;
  process.kill((await yard.must('status')).value.daemon.pid, 'SIGKILL');
  const ticks = count('tick');
  await expect.poll(() => count('tick')).toBeGreaterThan(ticks + 10);
  const blocks = count('blocked');
  await yard.must('tabs');
  await expect.poll(() => count('blocked')).toBeGreaterThan(blocks + 3);
  expect(stranger.seen).toEqual([]);
});
