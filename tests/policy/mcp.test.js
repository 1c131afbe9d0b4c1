import { describe, expect, test } from 'vitest';
import { connectClient, MCP_CLIENTS, usePolicyYard } from './fixtures.js';

const yard = usePolicyYard();
const urlsIn = async (session) => (await yard.must('tabs', {}, { session })).value.map(({ url }) => url);

describe.each(MCP_CLIENTS)('the official $generation client over $transport', (kind) => {
  const connect = (options) => connectClient(yard.home, { ...kind, args: ['--session', yard.session], ...options });

  test('lists and calls tools, hears of progress, cancels, and is told where it cannot ask', async () => {
    const { client, call } = await connect();
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('browser_navigate');
    if (kind.generation === 'new') expect(client.getNegotiatedProtocolVersion()).toBe('2026-07-28');

    // The page answers only once the client has heard that it is being opened.
    let onprogress;
    const heard = new Promise((resolve) => {
      onprogress = resolve;
    });
    const url = yard.site.route('/late', (_, response) => heard.then(() => response.end('<h1>Late</h1>')));
    expect(await call('browser_batch', { commands: [`open ${url}`] }, { onprogress })).toMatchObject({ ok: true });
    expect(await heard).toMatchObject({ progress: 1, message: '1 of 1: open' });
    expect(await urlsIn(yard.session)).toEqual([url]);

    const cancel = new AbortController();
    const endless = { url: yard.site.route('/endless', () => cancel.abort()), timeout: 600_000, requestId: 'endless' };
    await expect(call('browser_navigate', endless, { signal: cancel.signal })).rejects.toThrow();
    expect((await yard.call('receipt', { id: 'endless' })).text).toContain('The call was cancelled');

    await yard.set('policy.act', 'ask');
    expect((await call('browser_navigate', { url })).text).toMatch(/^refused \(needs_approval\): /);
  });

  test('puts an ask to its person, once for a site and class', async () => {
    await yard.set('policy.act', 'ask');
    const questions = [];
    const answers = [
      { action: 'decline' },
      { action: 'accept', content: { allow: false } },
      { action: 'accept', content: { allow: true } },
    ];
    const { call } = await connect({ person: ({ message }) => answers[questions.push(message) - 1] });
    let visits = 0;
    const url = yard.site.route('/counted', (_, response) => response.end(`<h1>Visit ${++visits}</h1>`));
    const declined = { ok: false, text: expect.stringMatching(/^refused \(needs_approval\).*did not approve/s) };

    expect(await call('browser_navigate', { url, requestId: 'same' })).toEqual(declined);
    expect(await call('browser_navigate', { url, requestId: 'same' })).toEqual(declined);
    expect(visits).toBe(0);
    expect(await call('browser_navigate', { url, requestId: 'same' })).toMatchObject({ ok: true });
    expect(visits).toBe(1);
    expect(await call('browser_navigate', { url: yard.site.page('') })).toMatchObject({ ok: true });
    expect(questions).toEqual(
      Array(3).fill(`tabyard: May agents navigate, click and type on ${yard.site.url} from now on?`),
    );
  });
});

describe('sessions over HTTP', () => {
  const connect = (generation) => connectClient(yard.home, { generation, transport: 'http' });

  test('an old client has one for its HTTP session, which ends with that', async () => {
    const names = async () => JSON.stringify((await yard.must('session list')).value).match(/http-\w+/g) ?? [];
    const [one, other] = [await connect('old'), await connect('old')];
    const [first, second] = [yard.site.route('/first', ''), yard.site.route('/second', '')];
    await one.call('browser_navigate', { url: first });
    await other.call('browser_navigate', { url: second });
    const { text } = await one.call('browser_tabs', { action: 'list' });
    expect([text.includes(first), text.includes(second)]).toEqual([true, false]);
    expect(await names()).toHaveLength(2);
    await one.link.terminateSession();
    expect(await names()).toHaveLength(1);
  });

  test('a new client with no identity is issued a name in its first reply', async () => {
    const { call } = await connect('new');
    const url = yard.site.page('');
    const [, session] = /pass "session": "(http-\w+)"/.exec((await call('browser_navigate', { url })).text);
    const { text } = await call('browser_tabs', { action: 'list', session });
    expect(text).toContain(url);
    expect(text).not.toContain('pass "session"');
  });

  test.each(['old', 'new'])(
    'the chat that an %s client names has the session that its shell has',
    async (generation) => {
      const { call } = await connect(generation);
      const url = yard.site.page('');
      await call('browser_navigate', { url }, { meta: { threadId: generation } });
      expect((await yard.home.json(['tabs'], { env: { CODEX_THREAD_ID: generation } })).value).toMatchObject([{ url }]);
    },
  );
});
