import { describe, expect, test } from 'vitest';
import { useYard } from '../support/yard.js';
import { killDaemon, sessionIn } from './processes.js';

const yard = useYard();
const evaluate = async (code, options) => (await yard.must('eval', { code }, options)).value;
const stateOf = (name) => `navigator.permissions.query({ name: "${name}" }).then(({ state }) => state)`;

const REQUESTS = {
  camera: 'navigator.mediaDevices.getUserMedia({ video: true }).then(() => log("granted"), (e) => log(e.name))',
  location: 'navigator.geolocation.watchPosition(() => log("granted"), (e) => log("code " + e.code))',
  notifications: 'Notification.requestPermission().then(log)',
};
const asking = (name) => `<button id="ask">Ask</button><script>$('ask').onclick = () => ${REQUESTS[name]}</script>`;
const forget = (names, origin) => yard.must('permission', { answer: 'ask', names, origin });

describe('a permission request', () => {
  test.each([
    ['notifications', 'allow', 'granted'],
    ['notifications', 'deny', 'denied'],
    ['location', 'deny', 'code 1'],
    ['camera', 'deny', /^Not(Allowed|Found)Error$/],
  ])('for %s is in the receipt, and waits for permission %s', async (name, answer, result) => {
    await yard.open(asking(name), { isolated: name === 'camera' });
    const { text, events } = await yard.must('click', { target: '#ask' });
    expect(text).toContain(`! ${yard.site.url} asks for ${name}: permission allow, or permission deny`);
    expect(events).toContainEqual({ type: 'permission', origin: yard.site.url, names: [name] });
    await evaluate('log("answering")');

    await yard.must('permission', { answer });
    expect(await yard.site.logged(2)).toEqual(['answering', expect.stringMatching(result)]);
    expect((await yard.call('permission', { answer })).refusal.code).toBe('not_found');
    await forget([name]);
  });

  test('that is answered has the page’s reaction in the receipt', async () => {
    await yard.open(
      '<button onclick="Notification.requestPermission().then((state) => this.after(state))">Ask</button>',
    );
    await yard.must('click', { target: 'text=Ask' });
    expect((await yard.must('permission', { answer: 'allow' })).text).toMatch(/^allowed notifications.*\n\+ .*granted/);
    await forget(['notifications']);
  });

  test('of a frame from another site is its top page’s', async () => {
    const frame = yard.site.page(asking('location')).replace(yard.site.url, yard.site.otherUrl);
    await yard.open(`<iframe allow="geolocation" src="${frame}"></iframe>`);
    expect((await yard.must('click', { target: 'button "Ask"' })).text).toContain(`${yard.site.url} asks for location`);
    await yard.must('permission', { answer: 'deny' });
    expect(await yard.site.logged(1)).toEqual(['code 1']);
    await forget(['location']);
  });

  test('outlives the daemon, whose successor hears the next one once', async () => {
    await yard.open(asking('notifications'));
    await yard.must('click', { target: '#ask' });
    await killDaemon(yard.home);
    await yard.must('permission', { answer: 'allow', names: ['notifications'] });
    expect(await yard.site.logged(1)).toEqual(['granted']);

    await forget(['notifications']);
    const { events } = await yard.must('click', { target: '#ask' });
    expect(events.filter(({ type }) => type === 'permission')).toHaveLength(1);
  });

  test('can be answered ahead, and the answer is remembered for that site and that cookie jar alone', async () => {
    const { url, otherUrl } = yard.site;
    await yard.must('permission', { answer: 'allow', names: ['microphone', 'notifications'], origin: `${url}/path` });
    const isolated = sessionIn(yard.home, 'isolated', { isolated: true });
    await isolated.must('permission', { answer: 'allow', names: ['camera'], origin: url });
    await isolated.must('open', { url: yard.site.page('') });
    expect([await isolated.evaluate(stateOf('camera')), await isolated.evaluate(stateOf('microphone'))]).toEqual([
      'granted',
      'prompt',
    ]);
    await yard.must('stop');

    expect((await yard.cli(['permission', 'list'])).text).toBe(`- ${url}: allow notifications\n`);
    await yard.open(asking('notifications'));
    expect((await yard.must('click', { target: '#ask' })).events).toEqual([]);
    expect(await yard.site.logged(1)).toEqual(['granted']);
    expect(await evaluate(stateOf('microphone'))).toBe('prompt');
    await yard.must('open', { url: yard.site.page('').replace(url, otherUrl) });
    expect(await evaluate(stateOf('notifications'))).toBe('prompt');
    await forget(['notifications'], url);
  });

  test('for the camera or the location is granted until the last session that said yes has ended, or its daemon', async () => {
    const yes = { answer: 'allow', names: ['camera', 'location'], origin: yard.site.url };
    const states = () => evaluate(`Promise.all([${stateOf('camera')}, ${stateOf('geolocation')}])`);
    await yard.open('');
    for (const session of ['first', 'second']) await yard.must('permission', yes, { session });
    await yard.must('session end', {}, { session: 'first' });
    expect((await yard.must('permission list')).text).toContain('allow camera, until session second ends');
    expect(await states()).toEqual(['granted', 'granted']);
    await yard.must('session end', {}, { session: 'second' });
    await expect.poll(states).toEqual(['prompt', 'prompt']);

    await yard.must('permission', yes);
    await killDaemon(yard.home);
    await expect.poll(states).toEqual(['prompt', 'prompt']);
  });
});

test.each([
  ['get', '{ challenge }'],
  [
    'create',
    '{ challenge, rp: { name: "a" }, user: { id: challenge, name: "a", displayName: "a" }, pubKeyCredParams: [] }',
  ],
])('a passkey request (%s) is cancelled at once, and the agent is told', async (method, publicKey) => {
  const page = yard.site.page(`<button id="go">Sign in</button><script>
    const challenge = new Uint8Array(16);
    $('go').onclick = () => navigator.credentials.${method}({ publicKey: ${publicKey} }).catch((e) => log(e.name));
  </script>`);
  await yard.must('open', { url: page.replace(yard.site.url, yard.site.otherUrl) });
  expect((await yard.must('click', { target: '#go' })).text).toContain('The page asked for a passkey');
  expect(await yard.site.logged(1)).toEqual(['NotAllowedError']);
});

test('printing hangs nothing, and the agent is told', async () => {
  await yard.open('<button onclick="print(); this.after(`Done`)">Print</button>');
  expect((await yard.must('click', { target: 'button' })).text).toMatch(/Done.*asked to be printed/s);
});

test('the hooks leave no name in the page, and their methods look native', async () => {
  await yard.open('');
  expect(await evaluate('Object.getOwnPropertyNames(window).filter((name) => /tabyard/i.test(name))')).toEqual([]);
  expect(await evaluate('String(navigator.credentials.get)')).toContain('[native code]');
});

test.each([false, true])(
  'an HTTP login hangs nothing, and is given in the address (isolated: %s)',
  async (isolated) => {
    const url = yard.site.route('/private', ({ headers }, response) => {
      const status = headers.authorization === `Basic ${btoa('me:secret')}` ? 200 : 401;
      response.writeHead(status, { 'www-authenticate': 'Basic realm="r"', 'content-type': 'text/html' });
      response.end(`<h1>Status ${status}</h1>`);
    });
    await yard.open('<script src="/private"></script><h1>Parsed</h1>', { isolated });
    const fetched = await yard.must('eval', { code: 'fetch("/private").then(({ status }) => status)' });
    expect(fetched.value).toBe(401);
    expect(fetched.text).toContain(`asked for an HTTP login, and was given none: open http://USER:PASSWORD@127.0.0.1`);
    expect((await yard.call('open', { url })).text).toContain('Status 401');
    expect((await yard.call('open', { url: url.replace('//', '//me:wrong@') })).text).toContain('Status 401');
    const opened = await yard.must('open', { url: url.replace('//', '//me:secret@') });
    expect(opened.text).toContain('Status 200');
    expect(JSON.stringify([opened, await yard.must('tabs')])).not.toContain('secret');
  },
);
