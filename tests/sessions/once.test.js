import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { refOf, useYard } from '../support/yard.js';
import { kill, killBrowser, killDaemon, processesOf } from './processes.js';

const yard = useYard();
const profileFile = (...parts) => path.join(yard.home.env.TABYARD_HOME, 'profiles/default', ...parts);

/** The requests that have reached the server, which answers none of them until a test does. */
let orders;
const ORDER = 'fetch("/order" + location.pathname, { method: "POST" }).then((response) => response.text())';
const order = (options) => yard.call('eval', { code: ORDER }, options);
const arrived = (count) => expect.poll(() => orders.length).toBe(count);

/** Each page orders at a path of its own: when its connection is cut, the browser sends a waiting request again. */
async function openShop(html, options) {
  const own = [];
  orders = own;
  const { tab } = await yard.open(html, options);
  yard.site.route(`/order${new URL(tab.url).pathname}`, (_, response) => own.push(response));
}

describe('at most once', () => {
  beforeEach(() => openShop('<button onclick="log(`clicked`)">Buy</button>'));

  test('a request id returns its stored receipt, also under the next daemon, and fits no other call', async () => {
    const buy = (target) => yard.call('click', { target }, { requestId: 'buy' });
    const first = await buy('text=Buy');
    expect(await buy('text=Buy')).toEqual({ ...first, replayed: true });
    await killDaemon(yard.home);
    expect(await buy('text=Buy')).toEqual({ ...first, replayed: true });
    expect((await buy('button')).refusal.message).toContain('Request buy was another call');
    await yard.must('eval', { code: 'log("end")' });
    expect(await yard.site.logged(2)).toEqual(['clicked', 'end']);
  });

  test('a repeated call waits for the running one, with an id or without', async () => {
    const calls = [order({ requestId: 'a' }), order({ requestId: 'a' })];
    await arrived(1);
    // A retry comes after its caller has waited. One that is sent at once is a second wish.
    await yard.must('tab new', {}, { session: 'clock' });
    await yard.must('wait', { target: '600' }, { session: 'clock' });
    calls.push(order());
    await yard.must('session end', {}, { session: 'clock' });
    orders[0].end('one');
    const receipts = await Promise.all(calls);
    expect(receipts.map(({ value }) => value)).toEqual(['one', 'one', 'one']);
    expect(receipts[2].text).toContain('This repeated the unresolved request a, and was not run again');

    const wish = order();
    await arrived(2);
    orders[1].end('two');
    expect((await wish).value).toBe('two');
  });

  test('a killed client’s call runs on, and both receipt and a retry tell how it ended', async () => {
    const client = yard.cli(['eval', ORDER]);
    await arrived(1);
    client.child.kill('SIGKILL');
    await client;
    const retried = order();
    const asked = yard.call('receipt');
    orders[0].end('accepted');
    expect([(await asked).value, (await retried).value, orders.length]).toEqual(['accepted', 'accepted', 1]);
    expect((await yard.cli(['receipt'])).text).toContain('accepted');
  });

  test('a time-out names its id, and the log names the unanswered call but nothing of the page', async () => {
    const { refusal, requestId } = await order({ timeout: 300 });
    expect(refusal).toMatchObject({ code: 'timeout', message: expect.stringContaining(`request ${requestId}`) });
    expect((await yard.call('receipt', { id: requestId })).refusal).toEqual(refusal);
    const log = fs.readFileSync(profileFile('daemon.log'), 'utf8');
    expect(log).toMatch(/unanswered after \d+ ms: Runtime\.\w+\n/);
    expect(log).not.toMatch(/order|127\.0\.0\.1|Buy/);
  });

  test('a blind retry after a time-out or a crash is not run, until the agent has looked', async () => {
    const timedOut = await order({ timeout: 300 });
    await arrived(1);
    for (const retried of [await order(), await order()]) {
      expect(retried.text).toContain(`This repeated the unresolved request ${timedOut.requestId}`);
    }
    await yard.must('snapshot');
    const crashed = order();
    await arrived(2);
    await killDaemon(yard.home);
    expect((await crashed).refusal.code).toBe('outcome_unknown');
    expect((await order()).text).toContain('was not run again. To run it anew, take a snapshot first');
    expect(orders).toHaveLength(2);
  });

  test.each([
    ['daemon', killDaemon],
    ['browser', killBrowser],
  ])('a call during which the %s dies has an unknown outcome, and is not run again', async (_, killIt) => {
    const running = order({ requestId: 'a' });
    await arrived(1);
    await killIt(yard.home);
    expect((await running).refusal).toMatchObject({ code: 'outcome_unknown', next: expect.stringContaining('look') });
    expect((await order({ requestId: 'a' })).refusal.code).toBe('outcome_unknown');
    expect(orders).toHaveLength(1);
  });

  test('a line that a crash has torn spoils no other, and the journal holds no arguments', async () => {
    const call = (requestId) => yard.must('eval', { code: '"hunter2", Math.random()' }, { requestId });
    const before = await call('before');
    await killDaemon(yard.home);
    const journal = profileFile('sessions', yard.session, 'journal.jsonl');
    fs.appendFileSync(journal, '\n{"v":1,"id":"torn","comm');
    const after = await call('after');
    await killDaemon(yard.home);
    expect([await call('before'), await call('after')]).toEqual(
      [before, after].map((first) => ({ ...first, replayed: true })),
    );
    expect(fs.readFileSync(journal, 'utf8')).not.toContain('hunter2');
  });
});

test('two like calls that are sent together are two actions', async () => {
  await yard.open('<button onclick="this.dataset.clicks = +this.dataset.clicks + 1" data-clicks=0>Add</button>');
  await Promise.all([1, 2].map(() => yard.must('click', { target: 'button' })));
  expect((await yard.must('eval', { code: 'document.body.firstChild.dataset.clicks' })).value).toBe('2');
});

test('a session that is renamed onto an ended one keeps the receipts of both', async () => {
  const [ended, renamed] = [{ session: 'ended' }, { session: 'renamed' }];
  await yard.open('<p>One</p>', { ...ended, requestId: 'first' });
  await yard.must('session end', {}, ended);
  await yard.open('<p>Two</p>', { ...renamed, requestId: 'second' });
  await yard.must('session rename', { name: 'ended' }, renamed);
  expect((await yard.must('receipt', { id: 'first' }, ended)).text).toContain('One');
  expect((await yard.must('receipt', { id: 'second' }, ended)).text).toContain('Two');
  await yard.must('session end', {}, ended);
});

test('a reload sends no form again from a page whose load nobody saw, and reloads any other', async () => {
  const methods = [];
  const action = yard.site.route('/answer', ({ method }, response) => {
    methods.push(method);
    response.writeHead(200, { 'content-type': 'text/html' }).end('<form><button>Search</button></form>');
  });
  const releaseAndClaim = async () =>
    yard.must('tab claim', { id: /u[0-9a-f]{6}/.exec((await yard.must('tab release')).text)[0] });
  await yard.open(`<form method=post action=${action}><button>Order</button></form>`);
  await yard.must('click', { target: 'button' });
  const refusals = [];
  await killDaemon(yard.home);
  refusals.push((await yard.call('reload')).refusal);
  await releaseAndClaim();
  refusals.push((await yard.call('reload')).refusal);
  await releaseAndClaim();
  refusals.push((await yard.call('run', { code: 'await page.reload()' })).refusal);
  expect(refusals.map((refusal) => refusal?.message)).toEqual(
    Array(3).fill(expect.stringContaining('answered a form')),
  );
  expect(methods).toEqual(['POST']);

  await yard.must('click', { target: 'button' });
  await releaseAndClaim();
  await yard.must('reload');
  await yard.must('tab close');
  expect(methods).toEqual(['POST', 'GET', 'GET']);
});

describe('recovery', () => {
  test('a new daemon finds the tabs again, with a dialog and a hung tab among them', async () => {
    const { text } = await yard.open(
      '<button onclick="log(`one`)">One</button><button onclick="log(`two`)">Two</button>',
    );
    await yard.must('tab new', { url: yard.site.page('<button onclick="log(confirm(`Sure?`))">Ask</button>') });
    await yard.must('click', { target: 'text=Ask' });
    await yard.must('tab new', { url: yard.site.page('<h1>Hung</h1>').replace(yard.site.url, yard.site.otherUrl) });
    await yard.call('eval', { code: 'for (;;);' }, { timeout: 200 });
    await yard.call('eval', { code: 'setTimeout(() => { for (;;); })' }, { timeout: 200 });
    await killDaemon(yard.home);

    expect((await yard.must('tabs')).text).toMatch(/t1 .*\n.*t2 .*\[dialog\]\n.*t3 .*\[current\]/);
    expect((await yard.call('snapshot', {}, { tab: 't2' })).text).toContain('Sure?');
    await yard.must('dialog accept', {}, { tab: 't2' });
    expect(await yard.site.logged(1)).toEqual([true]);

    const fresh = (await yard.must('snapshot', {}, { tab: 't1' })).text;
    const old = await yard.call('click', { target: refOf(text, 'Two') }, { tab: 't1' });
    expect(old.refusal.code).toBe('ref_stale');
    await yard.must('click', { target: refOf(fresh, 'One') }, { tab: 't1' });
    expect(await yard.site.logged(2)).toEqual([true, 'one']);
    expect((await yard.must('reload')).text).toContain('Hung');
  });

  test('a new daemon keeps isolated cookies, frames of other sites, and popups that opened in between', async () => {
    const frame = yard.site.page('<button>Inner</button>').replace(yard.site.url, yard.site.otherUrl);
    await openShop(`<iframe src="${frame}"></iframe>`, { isolated: true });
    const popup = yard.site.page('<script>log("popup")</script>');
    await yard.must('eval', { code: `document.cookie = "a=1"; void ${ORDER}.then(() => open("${popup}"))` });
    await arrived(1);
    await killDaemon(yard.home);
    orders[0].end();
    await yard.site.logged(1);

    expect((await yard.must('tabs')).value.at(-1)).toMatchObject({ id: 't2', url: popup });
    expect((await yard.must('snapshot')).text).toContain('button "Inner"');
    await yard.must('tab new', { url: popup });
    expect((await yard.must('eval', { code: 'document.cookie' })).value).toBe('a=1');
  });

  test('a daemon whose connection to the browser has dropped finds the tabs again', async () => {
    const { text } = await yard.open(
      '<button onclick="log(`one`)">One</button><button onclick="log(`two`)">Two</button>',
    );
    const before = processesOf(yard.home);
    // The keeper serves one driver at a time, and hangs up on the last when another comes.
    const rival = net.connect(path.join(yard.home.env.TABYARD_HOME, 'run/default.keeper.sock'));
    rival.write('{"want":"drive"}\0');
    await once(rival.resume(), 'close');

    const fresh = await yard.must('snapshot');
    expect([fresh.tab.id, fresh.events]).toEqual(['t1', []]);
    expect((await yard.call('click', { target: refOf(text, 'Two') })).refusal.code).toBe('ref_stale');
    await yard.must('click', { target: refOf(fresh.text, 'One') });
    expect(await yard.site.logged(1)).toEqual(['one']);
    expect(processesOf(yard.home)).toEqual(before);
  });

  test.each(['browsers', 'keepers'])('with one of the %s killed, the next call says what was lost', async (kind) => {
    const url = yard.site.page('<button>Buy</button>');
    const { text } = await yard.must('open', { url: `${url}?password=hunter2` });
    const before = processesOf(yard.home);
    await kill(before[kind][0]);
    // Once it has answered, the daemon has heard of the death. One during a call would be `outcome_unknown`.
    await yard.home.cli(['status']);

    const refused = await yard.call('click', { target: refOf(text, 'Buy') });
    expect(refused.refusal.code).toBe('tab_gone');
    expect(refused.text).toMatch(new RegExp(`The browser crashed or was closed.* Lost: tab t1 ${url}$`, 'm'));
    expect((await yard.must('open', { url })).tab.id).toBe('t2');
    expect((await yard.call('click', { target: refOf(text, 'Buy') })).refusal.code).toBe('ref_stale');
    expect(processesOf(yard.home).browsers).toEqual([expect.not.toBeOneOf(before.browsers)]);
  });
});

test('a digest in the journal depends on a key that lies outside the session’s folder', async () => {
  const digestOfCall = async () => {
    await yard.must('set offline', { state: 'off' });
    const lines = fs.readFileSync(profileFile('sessions', yard.session, 'journal.jsonl'), 'utf8').split('\n');
    return JSON.parse(lines.at(-1)).digest;
  };
  const first = await digestOfCall();
  await yard.must('stop');
  expect(await digestOfCall()).toBe(first);
  await yard.must('stop');
  fs.rmSync(profileFile('journal-key.json'));
  expect(await digestOfCall()).not.toBe(first);
});
