import { createHmac } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { connectClient, profileFile, refused, usePolicyYard } from './fixtures.js';

const yard = usePolicyYard();

/** The first and last parts are spelt alike in every encoding, so any spelling of the whole shows them. */
const STORED = 'Zq81kV &/é"<+%= wX27pL';
const TYPED = 'Hn55rT ?#\\ü dM90yB';
const store = (name, value, ...flags) =>
  yard.cli(['secret', 'set', name, '--origin', yard.site.url, ...flags], { input: `${value}\r\n` });

/** A careless site: it logs in by GET, and repeats the password wherever it can. */
function loginPage() {
  const { site } = yard;
  site.route(
    '/welcome',
    `<input aria-label=Echo id=echo><p id=said></p><a id=link>Again</a><script>
      const password = new URLSearchParams(location.search).get('password');
      log(password);
      document.title = echo.value = said.textContent = password;
      link.href = '/welcome?password=' + encodeURIComponent(password);
      fetch('/missing?' + encodeURIComponent(password));
      throw new Error('bad ' + password);
    </script>`,
  );
  return site.page('<form action=/welcome><input type=password name=password aria-label=Password></form>');
}

function filesHolding(pattern) {
  const browserData = profileFile(yard.home, 'browser') + path.sep;
  const all = fs.readdirSync(yard.home.dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const ours = all
    .map((entry) => path.join(entry.parentPath, entry.name))
    .filter((file) => !file.startsWith(browserData));
  return ours.filter((file) => pattern.test(fs.readFileSync(file, 'latin1')));
}

test.each([
  ['a stored secret', STORED, { secret: 'shop' }],
  ['a typed password', TYPED, { text: TYPED }],
])('after a login with %s, it is in no reply and in no file but the store', async (_, value, source) => {
  const replies = [await store('shop', STORED)];
  const steps = [
    ['open', { url: loginPage() }],
    ['fill', { target: 'textbox "Password"', ...source, submit: true }],
    ['snapshot', { urls: true }],
    ['snapshot', { output: 'page.txt', urls: true }],
    ['find', { text: 'Echo' }],
    ['tabs'],
    ['eval', { code: '({ [echo.value]: [location.href, document.body.outerHTML, JSON.stringify(echo.value)] })' }],
    ['eval', { code: '(echo.value + " ").repeat(2000)' }],
    ['eval', { code: 'throw new Error(echo.value)' }],
    ['eval', { code: 'alert(echo.value)' }],
    ['snapshot'],
    ['dialog accept'],
    ['batch', { commands: ['eval echo.value', 'reload'] }],
    ['run', { code: 'state.v = await page.inputValue("#echo"); console.log(state.v); return [state.v, page.url()]' }],
    ['run', { code: 'return Array(2000).fill(await page.title())' }],
    ['run', { code: 'throw new Error(await page.title())' }],
    ['receipt'],
    ['export'],
    ['secret list'],
  ];
  for (const [command, args] of steps) replies.push(await yard.call(command, args));
  process.kill((await yard.must('status')).value.daemon.pid, 'SIGKILL');

  expect((await yard.site.logged())[0]).toBe(value);
  const marker = new RegExp(`${value.slice(0, 6)}|${value.slice(-6)}`);
  expect(replies.filter((reply) => marker.test(JSON.stringify(reply)))).toEqual([]);
  expect(replies[3].text).toMatch(/textbox "Echo" \[ref=e\d+\]: \*\*\*/);
  expect(replies.flatMap(({ refusal }) => refusal?.code ?? [])).toEqual([
    'script_error',
    'dialog_open',
    'script_error',
    'script_error',
  ]);
  expect(filesHolding(marker)).toEqual(source.secret ? [profileFile(yard.home, 'secrets.json')] : []);
});

test('a secret is typed only into a frame of its own origin, by every form of fill', async () => {
  await store('shop', STORED);
  const field = (name) => `<input type=password aria-label=${name} oninput="log(['${name}', this.value])">`;
  yard.site.route('/own', field('Own'));
  yard.site.route('/sandboxed', field('Sandboxed'));
  const host = `${field('Foreign')}<iframe src=THIS_SITE/own></iframe><iframe sandbox=allow-scripts src=THIS_SITE/sandboxed></iframe>`;
  await yard.must('open', { url: yard.site.page(host).replace(yard.site.url, yard.site.otherUrl) });
  const { call } = await connectClient(yard.home, {
    generation: 'new',
    transport: 'stdio',
    args: ['--session', yard.session],
  });

  const target = 'textbox "Foreign"';
  const replies = [
    await yard.cli(['fill', target, '--secret', 'shop']),
    await yard.call('type', { target, secret: 'shop' }),
    await yard.call('fill-form', { fields: [{ target, secret: 'shop' }] }),
    await yard.call('fill', { target: 'textbox "Sandboxed"', secret: 'shop' }),
    await call('browser_type', { target, secret: 'shop' }),
    await yard.call('run', { code: "await tabyard.fillSecret(page.getByLabel('Foreign'), 'shop')" }),
  ];
  for (const { text } of replies) expect(text).toMatch(/^refused \(denied\): .*Secret "shop" is for http:\/\/127/);
  expect((await yard.call('fill', { target: 'textbox "Own"', secret: 'shp' })).text).toContain('this site’s: shop');
  expect(await call('browser_type', { target: 'textbox "Own"', secret: 'shop' })).toMatchObject({ ok: true });
  expect(await yard.site.logged()).toEqual([['Own', STORED]]);
});

test('a secret in a plain field stays unseen after it has been edited past the mask', async () => {
  await store('key', 'Zq81kVwX27pL');
  await yard.open('<input aria-label=Key oninput="log(this.value)">');
  const commands = ['fill input --secret key', 'press Backspace', 'snapshot', 'find Key'];
  const { text } = await yard.must('batch', { commands });
  expect((await yard.site.logged(2)).at(-1)).toBe('Zq81kVwX27p');
  expect(text).not.toContain('Zq81');
  await yard.must('secret remove', { name: 'key' });
});

test('a seed gives the current one-time code, which is masked too', async () => {
  // The seed of RFC 6238's test vectors, as a site would show it.
  await store('code', 'gezd gnbv gy3t qojq gezd gnbv gy3t qojq', '--totp');
  const codeAt = (time) => {
    const counter = Buffer.alloc(8);
    counter.writeUInt32BE(Math.floor(time / 30_000), 4);
    const digest = createHmac('sha1', '12345678901234567890').update(counter).digest();
    return String((digest.readUInt32BE(digest[19] & 15) & 0x7fffffff) % 1e6).padStart(6, '0');
  };
  expect(codeAt(59_000)).toBe('287082');
  await yard.open('<input aria-label=Code oninput="log(this.value); shown.textContent = this.value"><p id=shown>');
  const before = Date.now();
  const filled = await yard.must('fill', { target: 'textbox "Code"', secret: 'code' });
  const [code] = await yard.site.logged();
  expect([codeAt(before), codeAt(Date.now())]).toContain(code);
  expect(filled.text + (await yard.must('snapshot')).text).not.toContain(code);
});

test('one session’s typed password blanks nothing out of another’s pages', async () => {
  await yard.open('<input type=password aria-label=Password>');
  await yard.must('fill', { target: 'input', text: 'Delete' });
  expect((await yard.open('<button>Delete</button>', { session: 'other' })).text).toContain('button "Delete"');
});

test('secrets are listed and removed by name, and bad ones are refused with the cause', async () => {
  await store('listed', 'a-long-value', '--origin', 'shop.example/login');
  expect((await yard.must('secret list')).value).toContainEqual({
    name: 'listed',
    kind: 'text',
    origins: [yard.site.url, 'https://shop.example'],
  });
  expect(await yard.call('secret remove', { name: 'lsted' })).toMatchObject(
    refused('not_found', 'Did you mean listed?'),
  );
  await yard.must('secret remove', { name: 'listed' });
  expect(filesHolding(/a-long-value/)).toEqual([]);

  expect((await store('a', 'unused', '--value', 'on-the-line')).text).toContain('not taken from the command line');
  const set = (args) => yard.call('secret set', { name: 'a', origin: ['shop.example'], value: 'a-value', ...args });
  expect(await set({ value: '' })).toMatchObject(refused('invalid_arguments', 'is empty'));
  expect(await set({ value: 'ab' })).toMatchObject(refused('invalid_arguments', '3 characters or more'));
  expect(await set({ value: 'x'.repeat(9000) })).toMatchObject(refused('too_large'));
  expect(await set({ value: '123456', totp: true })).toMatchObject(refused('invalid_arguments', 'base 32'));
  expect(await set({ origin: ['*.shop.example'] })).toMatchObject(refused('invalid_arguments'));
});

test('a damaged store stops every command, since nothing could be masked, and is not quoted', async () => {
  const file = profileFile(yard.home, 'secrets.json');
  fs.writeFileSync(file, `{"secrets":[{"value":${STORED}`);
  const receipt = await yard.call('tabs');
  fs.rmSync(file);
  expect(receipt).toMatchObject(refused('unsupported', 'secrets.json is damaged'));
  expect(receipt.text).not.toContain(STORED.slice(0, 6));
});

test('a name holds a value for each origin, and loses none to another’s', async () => {
  const { url, otherUrl } = yard.site;
  await yard.must('secret set', { name: 'login', origin: [url, otherUrl], value: 'first-value' });
  const { text } = await yard.must('secret set', { name: 'login', origin: [otherUrl], value: 'second-value' });
  expect(text).toContain(`keeps its earlier value for ${url}`);
  for (const [index, origin] of [url, otherUrl].entries()) {
    await yard.must('open', { url: yard.site.page('<input oninput="log(value)">').replace(url, origin) });
    await yard.must('fill', { target: 'input', secret: 'login' });
    await yard.site.logged(index + 1);
  }
  expect(yard.site.log).toEqual(['first-value', 'second-value']);

  expect((await yard.call('secret remove', { name: 'login' })).refusal.code).toBe('ambiguous');
  await yard.must('secret remove', { name: 'login', origin: [otherUrl] });
  const left = (await yard.must('secret list')).value.filter(({ name }) => name === 'login');
  expect(left).toEqual([{ name: 'login', origins: [url], kind: 'text' }]);
});
