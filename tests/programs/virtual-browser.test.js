import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { usePrograms } from './programs.js';

const yard = usePrograms();
const other = { session: 'other' };
/** A program's way to collect the first line of each refusal. */
const OUTCOMES = `const outcomes = (attempts) =>
  Promise.all(attempts.map((attempt) => attempt.then(() => 'allowed', (error) => error.message.split('\\n')[0])));`;

async function configure(key, value) {
  expect((await yard.cli(['config', 'set', key, JSON.stringify(value)])).text).not.toContain('refused');
  onTestFinished(() => yard.cli(['config', 'unset', key]));
}

describe('the browser that a program sees', () => {
  test('holds its session’s tabs only, and refuses all that reaches further', async () => {
    await yard.open('<title>Theirs</title>', other);
    const theirs = await yard.value(
      "return (await (await context.newCDPSession(page)).send('Target.getTargetInfo')).targetInfo.targetId",
      other,
    );
    const { tab } = await yard.open('<title>Mine</title>');
    const { urls, listed, refused } = await yard.value(`${OUTCOMES}
      const lines = [await context.newCDPSession(page), await context.browser().newBrowserCDPSession()];
      const targetId = '${theirs}';
      const calls = [
        ...['attachToTarget', 'closeTarget', 'getTargetInfo', 'activateTarget', 'autoAttachRelated'].map(
          (name) => ['Target.' + name, { targetId }]),
        ['Target.setDiscoverTargets', { discover: true }],
        ['Browser.close'],
        ['Browser.setDownloadBehavior', { behavior: 'deny' }],
        ['Page.setDownloadBehavior', { behavior: 'deny' }],
        ['Network.clearBrowserCookies'],
        ['Storage.clearDataForOrigin', { origin: '${yard.site.url}', storageTypes: 'all' }],
        ['Security.setIgnoreCertificateErrors', { ignore: true }],
        ['Tracing.start'],
      ];
      return {
        urls: context.pages().map((one) => one.url()),
        listed: await Promise.all(lines.map(async (line) => (await line.send('Target.getTargets')).targetInfos.map(({ url }) => url))),
        refused: await outcomes([
          ...lines.flatMap((line) => calls.map((call) => line.send(...call))),
          lines[1].send('Fetch.enable'),
          context.close(), context.browser().close(), context.browser().newContext(),
          context.clearCookies(), context.grantPermissions(['camera']),
        ]),
      }`);
    expect([urls, ...listed]).toEqual(Array(3).fill([tab.url]));
    expect(refused).toHaveLength(32);
    for (const message of refused) expect(message).toMatch(/this session’s tabs|is shared|one context|everybody/);
    expect((await yard.run('await context.clearCookies()')).refusal.code).toBe('denied');
    expect(await yard.value('return page.title()', other)).toBe('Theirs');
  });

  test('keeps its routes and init scripts to its own tabs, also those that commands open, until its runner ends', async () => {
    const url = yard.site.page('<title>Real</title>');
    await yard.value(`await context.addInitScript('globalThis.marked = true');
      await context.route('${url}', (route) => route.fulfill({ contentType: 'text/html', body: '<title>Mock</title>' }))`);
    const code = '[document.title, typeof marked]';
    await yard.must('tab new', { url });
    await yard.must('open', { url }, other);
    expect((await yard.must('eval', { code })).value).toEqual(['Mock', 'boolean']);
    expect((await yard.must('eval', { code }, other)).value).toEqual(['Real', 'undefined']);
    await yard.run('process.exit()');
    await yard.must('reload');
    expect((await yard.must('eval', { code })).value).toEqual(['Real', 'undefined']);
  });

  test('opens a tab at an address over CDP, as one of the session’s that commands can use', async () => {
    const url = yard.site.page('<title>Made</title><button onclick="this.after(`Pressed`)">Press</button>');
    await yard.open('<title>First</title>');
    const title = await yard.value(`const line = await context.browser().newBrowserCDPSession();
      const [made] = await Promise.all([context.waitForEvent('page'), line.send('Target.createTarget', { url: '${url}' })]);
      await made.waitForURL('${url}');
      await made.bringToFront();
      return made.title()`);
    expect(title).toBe('Made');
    const { text } = await yard.must('click', { target: 'button' });
    expect(text).toContain('Pressed');
    expect(text).not.toContain('loading');
  });

  test('follows the session’s tabs, and the session follows its pages', async () => {
    yard.site.route('/popup', '<title>Popup</title>');
    await yard.open('<a href="/popup" target="_blank">Open</a>');
    const { text } = await yard.must('run', {
      code: `const open = async () => (await Promise.all([page.waitForEvent('popup'), page.click('a')]))[0];
        await (await open()).close();
        const kept = await open();
        await kept.waitForLoadState();
        await kept.bringToFront();
        await context.newPage()`,
    });
    expect(text).toMatch(/page t3 "Popup".*! 1 tab opened and closed/s);
    expect(text).not.toContain('t2');
    expect((await yard.must('tabs')).value.map(({ id }) => id)).toEqual(['t1', 't3', 't4']);
    await yard.must('tab release', { id: 't3' });
    await yard.must('tab close', { id: 't4' });
    await yard.must('tab select', { id: 't1' });
    expect(await yard.value('return context.pages().length')).toBe(1);
    expect(await yard.value('const claimed = await tabyard.claim(/popup$/); return claimed.title()')).toBe('Popup');
    expect((await yard.run("await tabyard.claim('Theirs')")).refusal.code).toBe('not_found');
    await yard.must('tab close');
  });

  test('has an isolated session’s own cookies, and lets it clear them', async () => {
    const { url } = yard.site;
    await yard.value(`await context.addCookies([{ name: 'shared', value: '1', url: '${url}' }])`, other);
    const code = `await context.addCookies([{ name: 'own', value: '1', url: '${url}' }]);
      const fresh = await context.newPage();
      await fresh.goto('${yard.site.page('')}');
      const seen = await fresh.evaluate('document.cookie');
      await context.clearCookies();
      await context.grantPermissions(['geolocation']);
      return [seen, await context.cookies()]`;
    expect(await yard.value(code, { isolated: true })).toEqual(['own=1', []]);
    expect(await yard.value('return (await context.cookies()).map(({ name }) => name)', other)).toEqual(['shared']);
  });

  test('leaves a dialog open unless the program answers it, and saves a download as a command does', async () => {
    yard.site.route('/file', (_, response) =>
      response.writeHead(200, { 'content-disposition': 'attachment; filename=note.txt' }).end('noted'),
    );
    await yard.open(`<button onclick="log(confirm('Sure?'))">Ask</button><a href="/file">Get</a>`);
    const saved = await yard.run(
      "await (await Promise.all([page.waitForEvent('download'), page.click('a')]))[0].path()",
    );
    expect(saved.files.map((file) => [path.basename(file), fs.readFileSync(file, 'utf8')])).toEqual([
      ['note.txt', 'noted'],
    ]);

    const answered = await yard.run("page.on('dialog', (dialog) => dialog.dismiss()); await page.click('button')");
    expect(answered.text).toContain('! confirm dialog "Sure?" was answered');
    expect((await yard.must('click', { target: 'button' })).text).toContain('is open');
    await yard.must('dialog accept');
    await yard.value("page.removeAllListeners('dialog')");

    const held = await yard.run("await page.click('button');\nawait page.evaluate('log(`went on`)')");
    expect(held.refusal).toMatchObject({ code: 'dialog_open', message: expect.stringMatching(/^line 1: /) });
    expect(held.text).toContain('! confirm dialog "Sure?" is open');
    expect((await yard.run('return 1')).refusal.code).toBe('dialog_open');
    await yard.must('dialog accept');
    await yard.must('eval', { code: "log('end')" });
    expect(await yard.site.logged(4)).toEqual([false, true, true, 'end']);
  });

  test('starts though one of the session’s tabs is hung', async () => {
    await yard.must('open', { url: yard.site.page('Hung').replace(yard.site.url, yard.site.otherUrl) });
    await yard.call('eval', { code: "setTimeout(() => { log('hung'); for (;;) {} })" }, { timeout: 1500 });
    await yard.site.logged(1);
    await yard.must('tab new', { url: yard.site.page('<title>Fine</title>') });
    expect(await yard.value('return [await page.title(), context.pages().length]')).toEqual(['Fine', 1]);
  });
});

describe('the policy', () => {
  test('keeps a program from closed addresses, in the browser and beside it', async () => {
    const { url, otherUrl } = yard.site;
    const requests = [];
    yard.site.route('/closed', ({ headers }, response) => response.end(String(requests.push(headers.host))));
    yard.site.route('/hop', (_, response) => response.writeHead(302, { location: `${otherUrl}/closed` }).end());
    await configure('policy.blockedOrigins', [otherUrl]);
    const outcomes = await yard.value(
      `${OUTCOMES} return outcomes([
        page.goto('${otherUrl}/closed'), page.request.get('${otherUrl}/closed'), page.request.get('${url}/hop'),
        fetch('${otherUrl}/closed'), fetch('${url}/hop')])`,
      other,
    );
    for (const message of outcomes) expect(message).toContain('policy.blockedOrigins');
    const rerouted = `await page.goto('${yard.site.page('')}');
      await page.route('**/open', (route) => route.continue({ url: '${otherUrl}/closed' }).catch(() => {}), { times: 1 });
      return page.evaluate(() => fetch('/open').then(() => 'answered', () => 'failed'))`;
    expect(await yard.value(rerouted, other)).toBe('failed');
    expect(requests).toEqual([]);
    const file = yard.home.write('local.html', 'local');
    expect((await yard.run(`await page.goto('file://${file}')`, other)).refusal.code).toBe('denied');
  });

  test('leaves fetch to follow other redirects as it always does', async () => {
    const { url, otherUrl } = yard.site;
    yard.site.route('/echo', async (request, response) =>
      response.end([request.method, request.headers.authorization, await request.toArray()].join()),
    );
    yard.site.route('/via', (request, response) => {
      const { status, to } = Object.fromEntries(new URL(request.url, url).searchParams);
      response.writeHead(Number(status), { location: `${to}/echo` }).end();
    });
    const hops = [302, 303, 307].flatMap((status) =>
      [url, otherUrl].map((to) => `${url}/via?status=${status}&to=${to}`),
    );
    const post = async (hop) =>
      (await fetch(hop, { method: 'POST', body: 'b', headers: { authorization: 'a' } })).text();
    const code = `return Promise.all(${JSON.stringify(hops)}.map(${post}))`;
    expect(await yard.value(code, other)).toEqual(await Promise.all(hops.map(post)));
  });

  test('keeps it from tabyard’s state and from files outside the working folder, by every way to name one', async () => {
    const state = path.join(yard.home.env.TABYARD_HOME, 'profiles/default/daemon.log');
    const link = path.join(yard.home.dir, 'link.txt');
    fs.symlinkSync(state, link);
    yard.home.write('fine.txt', 'fine');
    await yard.open('<input type="file">', other);
    const [refused, name] = await yard.value(
      `${OUTCOMES}
      const cdp = await context.newCDPSession(page);
      const { objectId } = (await cdp.send('Runtime.evaluate', { expression: 'document.querySelector("input")' })).result;
      const refused = await outcomes([
        page.setInputFiles('input', '${state}'), page.locator('input').setInputFiles('link.txt'),
        page.setInputFiles('input', process.execPath), page.addScriptTag({ path: '${state}' }),
        page.screenshot({ path: '${state}.png' }), context.storageState({ path: '${link}' }),
        cdp.send('DOM.setFileInputFiles', { objectId, files: ['${state}'] }),
      ]);
      await page.setInputFiles('input', 'fine.txt');
      return [refused, await page.evaluate(() => document.querySelector('input').files[0].text())]`,
      other,
    );
    for (const message of refused) expect(message).toMatch(/tabyard’s own state|outside the working folder/);
    expect(name).toBe('fine');
  });

  test('masks typed passwords and stored secrets in results, logs, state and files', async () => {
    const [typed, stored] = ['typed pass&word', 'stored-pass-word'];
    await yard.cli(['secret', 'set', 'shop', '--origin', yard.site.url], { input: stored });
    await yard.open('<input id="a" type="password"><input id="b" onchange="log(this.value)"><input id="c">');
    const receipt = await yard.must('run', {
      code: `await page.fill('#a', '${typed}');
        await tabyard.fillSecret(page.locator('#b'), 'shop');
        await page.fill('#c', 'plain text');
        state.values = await page.locator('input').evaluateAll((inputs) => inputs.map(({ value }) => value));
        for (let i = 0; i < 1000; i++) console.log(state.values);
        return Array(1000).fill(state.values)`,
    });
    expect(await yard.site.logged(1)).toEqual([stored]);
    expect(receipt.value[0]).toEqual(['***', '***', 'plain text']);
    const script = await yard.must('export');
    expect(script.value.variables).toEqual(['PASSWORD', 'SHOP']);
    const profile = path.join(yard.home.env.TABYARD_HOME, 'profiles/default');
    const files = ['sessions', 'files']
      .flatMap((folder) => fs.readdirSync(path.join(profile, folder), { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile());
    expect(files.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['state.json', 'result.json', 'log.txt', 'steps.jsonl']),
    );
    const written = files.map((entry) => fs.readFileSync(path.join(entry.parentPath, entry.name), 'utf8')).join();
    for (const value of [typed, stored]) expect(written + JSON.stringify(receipt)).not.toContain(value);
  });
});
