import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connectMcp } from '../support/mcp.js';
import { refOf, useYard } from '../support/yard.js';
import { sessionIn } from './processes.js';

const yard = useYard();
const evaluate = async (code, options) => (await yard.must('eval', { code }, options)).value;
const idsOf = async (receipt) => (await receipt).value.map(({ id }) => id);
const sessionNames = async () => (await yard.must('session list')).value.map(({ name }) => name);

function another(name, options) {
  const session = sessionIn(yard.home, `${yard.session}-${name}`, options);
  onTestFinished(() => session.call('session end'));
  return { ...session, name: `${yard.session}-${name}` };
}

/** A tab that nobody owns. */
async function unownedTab(html) {
  const giver = another('giver');
  await giver.must('open', { url: yard.site.page(html) });
  return (await giver.must('tab release')).value.id;
}

async function setFor(key, value) {
  await yard.must('config set', { key, value });
  onTestFinished(() => yard.must('config unset', { key }));
}

describe('sessions', () => {
  test('share the profile’s cookies, unless they are isolated', async () => {
    await yard.open('<script>document.cookie = "who=profile"</script>');
    const url = yard.site.page('');
    const [shared, isolated] = [another('shared'), another('isolated', { isolated: true })];
    for (const { must } of [shared, isolated]) await must('open', { url });
    expect([await shared.evaluate('document.cookie'), await isolated.evaluate('document.cookie')]).toEqual([
      'who=profile',
      '',
    ]);

    await isolated.evaluate('document.cookie = "who=isolated"');
    await isolated.must('tab new', { url });
    expect([await isolated.evaluate('document.cookie'), await evaluate('document.cookie')]).toEqual([
      'who=isolated',
      'who=profile',
    ]);
    await isolated.must('session end');
    await isolated.must('open', { url });
    expect(await isolated.evaluate('document.cookie')).toBe('');
    expect((await yard.call('tabs', {}, { isolated: true })).refusal.message).toContain('cannot be isolated');
  });

  test('neither see nor reach each other’s tabs and popups', async () => {
    await yard.open(`<a target="_blank" href="${yard.site.page('<title>Popup</title>')}">Out</a>`);
    expect((await yard.must('click', { target: 'text=Out' })).text).toMatch(/new tab t2 "Popup"/);
    const other = another('other');
    expect((await other.must('tabs', { all: true })).value).toEqual([]);
    expect((await other.call('snapshot', {}, { tab: 't2' })).refusal.code).toBe('not_owner');
    expect((await other.call('tab claim', { id: 't2' })).refusal.code).toBe('not_owner');
    expect(await idsOf(yard.must('tabs'))).toEqual(['t1', 't2']);
  });

  test('take their calls in order, and a stuck one delays no other', async () => {
    const gate = new Promise((resolve) => yard.site.route('/gate', (_, response) => resolve(response)));
    await yard.open('');
    const stuck = evaluate('fetch("/gate").then(() => (window.order = ["first"]).length)');
    const queued = evaluate('order.push("second"), order');
    const held = await gate;

    const other = another('other');
    await other.must('open', { url: yard.site.page('') });
    expect(await other.evaluate('6 * 7')).toBe(42);
    const late = await yard.call('tabs', {}, { timeout: 50 });
    expect(late.refusal.message).toMatch(/waiting for this session’s earlier eval \(request \w+\). Nothing was sent/);
    held.end();
    expect([await stuck, await queued]).toEqual([1, ['first', 'second']]);
  });

  test('keep their tabs, refs and receipts under a new name', async () => {
    const { text } = await yard.open('<button onclick="log(1)">Save</button>', { requestId: 'opening' });
    const renamed = another('renamed');
    await yard.must('session rename', { name: renamed.name });
    await renamed.must('click', { target: refOf(text, 'Save') });
    expect(await yard.site.logged(1)).toEqual([1]);
    expect((await renamed.must('receipt', { id: 'opening' })).text).toBe(text);
    expect((await yard.must('tabs')).value).toEqual([]);
    expect((await yard.call('session rename', { name: renamed.name })).refusal.message).toContain('already');
  });

  test('stop a running call when they are ended', async () => {
    await yard.open('');
    const running = yard.call('eval', { code: 'log("begun"), new Promise(() => {})' });
    await yard.site.logged(1);
    await yard.must('session end');
    expect((await running).refusal.code).toBe('outcome_unknown');
    expect(await sessionNames()).not.toContain(yard.session);
  });

  test('work apart on one MCP connection, whose own session ends with it', async () => {
    const id = await unownedTab('<title>Lent</title>');
    const mcp = await connectMcp(yard.home);
    const helper = another('helper');
    await mcp.call('browser_navigate', { url: yard.site.page('<h1>Helper</h1>'), session: helper.name });
    await mcp.call('browser_navigate', { url: yard.site.page('<h1>Thread</h1>') }, { meta: { threadId: 'x' } });
    await mcp.call('browser_navigate', { url: yard.site.page('<h1>Parent</h1>') });
    expect((await mcp.call('browser_snapshot', { session: helper.name })).text).toContain('Helper');
    expect((await mcp.call('browser_snapshot', {}, { meta: { threadId: 'x' } })).text).toContain('Thread');
    expect((await mcp.call('browser_snapshot')).text).toContain('Parent');
    await mcp.call('browser_tabs', { action: 'claim', id });

    await mcp.client.close();
    await expect.poll(sessionNames).not.toContainEqual(expect.stringMatching(/^mcp-/));
    expect(await idsOf(yard.must('tabs', { all: true }))).toEqual([id]);
    expect(await idsOf(helper.must('tabs'))).toEqual(['t1']);
    await yard.must('tab claim', { id });
    await yard.must('tab close');
  });
});

describe('tabs', () => {
  test('are opened, selected and closed, and one that has gone is never replaced unasked', async () => {
    await yard.open('<h1>One</h1>');
    await yard.must('tab new', { url: yard.site.page('<h1>Two</h1>') });
    expect((await yard.must('tab select', { id: 't1' })).text).toContain('heading "One"');
    expect((await yard.must('tab close')).text).toContain('the current tab is now t2');

    await evaluate('void (window.popup = open("about:blank"))');
    await yard.must('tab select', { id: 't3' });
    await evaluate('popup.close()', { tab: 't2' });
    await expect.poll(async () => (await yard.call('snapshot')).refusal?.code).toBe('tab_gone');
  });

  test('that nobody owns are claimed by one session at a time, and stay open when it ends', async () => {
    const id = await unownedTab('<title>Lent</title><input value="draft">');
    const rivals = [another('a'), another('b')];
    const claims = await Promise.all(rivals.map(({ call }) => call('tab claim', { id })));
    expect(claims.map(({ refusal }) => refusal?.code).sort()).toEqual(['not_owner', undefined]);
    expect((await yard.must('tabs', { all: true })).value).toEqual([]);

    for (const { must } of rivals) await must('session end');
    expect((await yard.must('tab claim', { id })).text).toContain('draft');
    await yard.must('tab close');
  });
});

describe('a fork', () => {
  const visits = [];
  const stop = (name) =>
    yard.site.route(`/${name}`, ({ method }, response) => {
      visits.push(`${method} ${name}`);
      response.writeHead(200, { 'content-type': 'text/html', 'cache-control': 'no-store' });
      response.end(`<title>${name}</title><form method="post" action="/paid"><button>Pay</button></form>`);
    });

  test.each([false, true])(
    'has the tabs’ history and storage, and goes its own way (isolated: %s)',
    async (isolated) => {
      await yard.must('open', { url: stop('first') }, { isolated });
      for (const name of ['second', 'third']) await yard.must('open', { url: stop(name) });
      const { text } = await yard.must('back');
      await evaluate('sessionStorage.cart = "full"; document.cookie = "fork=1"');
      await yard.must('tab new', { url: stop('aside') });
      await yard.must('tab select', { id: 't1' });
      visits.length = 0;

      const fork = another('fork');
      const forked = await yard.must('session fork', { name: fork.name });
      expect(forked.value.tabs.map(({ url }) => url)).toEqual([stop('second'), stop('aside')]);
      expect(visits.sort()).toEqual(['GET aside', 'GET second']);
      const facts = '[document.title, sessionStorage.cart, document.cookie.includes("fork=1"), innerWidth]';
      expect(await fork.evaluate(facts)).toEqual(['second', 'full', true, 1280]);
      await fork.must('snapshot');
      expect((await fork.call('click', { target: refOf(text, 'Pay') })).refusal.code).toBe('ref_stale');

      await fork.evaluate('sessionStorage.cart = "empty"');
      expect((await fork.must('forward')).tab.title).toBe('third');
      await fork.must('back');
      expect((await fork.must('back')).tab.title).toBe('first');
      expect(await evaluate('[document.title, sessionStorage.cart]')).toEqual(['second', 'full']);
    },
  );

  test('has a popup’s copy for itself, with no handle on the opener, and every site’s storage', async () => {
    await yard.open('<script>sessionStorage.step ??= "one"</script>');
    await evaluate('sessionStorage.step = "two"');
    await yard.must('open', { url: stop('away').replace(yard.site.url, yard.site.otherUrl) });
    await evaluate(`void open("${stop('popup')}", "", "width=400")`);
    const fork = another('fork');
    await yard.must('session fork', { name: fork.name });
    expect(await idsOf(yard.must('tabs'))).toEqual(['t1', 't2']);
    const { value } = await fork.must('eval', { code: '[document.title, opener]' }, { tab: 't2' });
    expect(value).toEqual(['popup', null]);
    await fork.must('back');
    expect(await fork.evaluate('sessionStorage.step')).toBe('two');
  });

  test.each([false, true])('sends no form again (isolated: %s)', async (isolated) => {
    stop('paid');
    await yard.must('open', { url: stop('cart') }, { isolated });
    visits.length = 0;
    await yard.must('click', { target: 'text=Pay' });
    const fork = another('fork');
    await yard.must('session fork', { name: fork.name });
    await fork.call('snapshot');
    expect(visits.filter((visit) => visit.startsWith('POST'))).toEqual(['POST paid']);
    expect((await yard.call('session fork', { name: fork.name })).refusal.message).toContain('already');
  });
});

describe('files', () => {
  async function download(name, options) {
    const url = yard.site.route('/file', (_, response) =>
      response.writeHead(200, { 'content-disposition': `attachment; filename="${name}"` }).end('content'),
    );
    await yard.open(`<a href="${url}">Get</a>`, options);
    return (await yard.must('click', { target: 'text=Get' })).files[0];
  }

  test.each([false, true])('go to the session’s own folder, and replace none (isolated: %s)', async (isolated) => {
    const folder = path.join(yard.home.env.TABYARD_HOME, 'profiles/default/files', yard.session);
    const files = [await download('report.csv', { isolated }), await download('report.csv')];
    expect(files).toEqual(['report.csv', 'report-2.csv'].map((name) => path.join(folder, name)));
    expect(fs.readFileSync(files[1], 'utf8')).toBe('content');
    expect(path.dirname((await yard.must('screenshot')).files[0])).toBe(folder);
  });

  test('that are scratch go after seven unused days, from a folder that is a setting, and all others stay', async () => {
    await setFor('files.folder', path.join(yard.home.dir, 'chosen'));
    const invoice = await download('invoice.txt');
    const folder = path.join(yard.home.dir, 'chosen/default', yard.session);
    expect(invoice).toBe(path.join(folder, 'invoice.txt'));
    const picture = async (output) => (await yard.must('screenshot', { output })).files[0];
    const [edited, named, recent, old] = [
      await picture(),
      await picture(path.join(folder, 'named.png')),
      await picture(),
      await picture(),
    ];
    fs.appendFileSync(edited, 'mine');
    const added = path.join(folder, 'notes.txt');
    fs.writeFileSync(added, 'mine');
    const age = (file, days) => fs.utimesSync(file, ...Array(2).fill(new Date(Date.now() - days * 86_400_000)));
    for (const file of [invoice, edited, named, added, old]) age(file, 7.1);
    age(recent, 6.9);
    await setFor('files.keepDays', '7');
    await expect.poll(() => fs.existsSync(old)).toBe(false);
    expect([invoice, edited, named, added, recent].filter((file) => !fs.existsSync(file))).toEqual([]);
    const { text, value } = await yard.must('status');
    expect(value.downloads.folders).toContain(path.dirname(folder));
    expect(text).toMatch(/^downloads: \d+ files, [\d.]+ kB, in .*chosen/m);
  });
});

describe('idleness', () => {
  test('gives a claimed tab back', async () => {
    const id = await unownedTab('');
    await yard.must('tab claim', { id });
    await yard.must('config set', { key: 'claims.idleMinutes', value: '0.001' });
    const other = another('other');
    await expect.poll(() => idsOf(other.must('tabs', { all: true }))).toEqual([id]);
    await yard.must('config unset', { key: 'claims.idleMinutes' });
    expect((await yard.must('tab claim', { id })).text).toContain(`Tab ${id} was idle, and has been given back`);
    await yard.must('tab close');
  });

  test('ends a session', async () => {
    await yard.open('');
    await setFor('sessions.idleMinutes', '0.001');
    await expect.poll(sessionNames).toEqual([]);
    expect((await yard.must('tabs', { all: true })).value).toEqual([]);
  });
});
