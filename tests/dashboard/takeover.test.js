import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { useYard } from '../support/yard.js';
import { openLine } from './person.js';

const yard = useYard();
const dashboard = async () => openLine((await yard.must('dashboard')).value.url);

async function takeOver() {
  const line = await dashboard();
  const tab = await line.takeOver(yard.session);
  const gesture = (given) => line.send({ type: 'gesture', tab, gesture: given });
  return {
    type(text) {
      for (const letter of text) gesture({ kind: 'text', text: letter });
    },
    press: (chord) => gesture({ kind: 'key', chord }),
    async handBack() {
      line.send({ type: 'hand back', tab });
      await line.tabOf(yard.session, ({ key, takenOver }) => key === tab && !takenOver);
    },
  };
}

test('an isolated session that the person has ended is still isolated when its agent comes back', async () => {
  const url = yard.site.page('');
  await yard.must('batch', { commands: [`open ${url}`, `eval "document.cookie = 'login=ann; max-age=60'"`] });
  const session = `${yard.session}-isolated`;
  await yard.must('open', { url }, { session, isolated: true });
  (await dashboard()).send({ type: 'end', session });
  await expect.poll(async () => (await yard.must('session list')).text).not.toContain(session);
  expect((await yard.call('open', { url }, { session })).refusal.code).toBe('denied');
  await yard.must('open', { url }, { session });
  expect((await yard.must('eval', { code: 'document.cookie' }, { session })).value).toBe('');
  await yard.must('session end', {}, { session });
});

describe('while a person has a tab', () => {
  test('the agent can neither act in it nor read it, but works on elsewhere, and can send the call again', async () => {
    await yard.open(`<button onclick="log('saved')">Save</button>`);
    const person = await takeOver();
    const click = () => yard.call('click', { target: 'button' }, { requestId: 'save', tab: 't1' });
    expect((await click()).text).toMatch(/^refused \(paused\): A person has taken over tab t1. Nothing was sent/);
    const others = {
      snapshot: {},
      screenshot: {},
      eval: { code: '1' },
      run: { code: '1' },
      open: { url: 'about:blank' },
      'tab close': {},
      'tab release': {},
    };
    for (const [name, args] of Object.entries(others))
      expect((await yard.call(name, args)).refusal?.code, name).toBe('paused');
    expect((await yard.must('handoff', {}, { timeout: 500 })).value.state).toBe('waiting');
    await yard.must('tab new', { url: yard.site.page('<h1>Elsewhere</h1>') });
    await person.handBack();
    expect((await click()).ok).toBe(true);
    expect(await yard.site.logged()).toEqual(['saved']);
  });

  test('a call that was running there is stopped', async () => {
    await yard.open('<h1>Orders</h1>');
    const waiting = yard.call('wait', { text: 'Never' }, { timeout: 50_000 });
    await (await dashboard()).sees(({ sessions }) => sessions.some(({ running }) => running === 'wait'));
    await takeOver();
    expect((await waiting).text).toContain('person has taken over tab t1');
  });

  test('the next receipt shows what changed, and nothing that was typed, however it was edited or split', async () => {
    await yard.open(`<input aria-label="Name" onchange="$('said').textContent = 'Hello ' + value"><p id="said"></p>
      ${'<input aria-label="Digit" oninput="nextElementSibling.focus()">'.repeat(4)}<button>Go</button>`);
    const person = await takeOver();
    person.press('Tab');
    person.type('wordpass');
    person.press('Home');
    person.type('my');
    person.press('Tab');
    person.type('7391');
    await person.handBack();
    const { text } = await yard.must('get title');
    expect(text).toMatch(/^! A person took over tab t1, and has handed it back.\n/);
    expect(text).toContain('Hello ***');
    const { text: snapshot } = await yard.must('snapshot');
    expect(snapshot).not.toContain('took over');
    expect(snapshot.match(/: ••••/g)).toHaveLength(5);
    expect(text + snapshot).not.toMatch(/wordpass|: \d/);
  });

  test('what is typed in another site’s frame is hidden too', async () => {
    const frame = yard.site.page(`<input aria-label="Card" oninput="log(value)" onfocus="log('focused')">`);
    await yard.open(`<iframe src="${frame.replace(yard.site.url, yard.site.otherUrl)}"></iframe>`);
    await yard.must('click', { target: 'textbox "Card"' });
    const person = await takeOver();
    person.type('42');
    expect(await yard.site.logged(3)).toEqual(['focused', '4', '42']);
    await person.handBack();
    expect((await yard.must('snapshot')).text).toMatch(/textbox "Card" .*: ••••/);
  });

  test('a popup that closes itself is waited for no longer', async () => {
    await yard.open(
      `<button onclick="window.open('${yard.site.page('<title>Popup</title><script>onkeyup = () => close()</script>')}')">Go</button>`,
    );
    await yard.must('click', { target: 'button' });
    const line = await dashboard();
    const { key: tab } = await line.tabOf(yard.session, ({ title }) => title === 'Popup');
    line.send({ type: 'take over', tab });
    await line.tabOf(yard.session, ({ takenOver }) => takenOver);
    line.send({ type: 'gesture', tab, gesture: { kind: 'key', chord: 'Enter' } });
    expect((await yard.must('handoff')).text).toContain('A person had taken over tab t2, which has closed');
  });
});

test('a hand-off is waited for in short calls, and is not done by the tab’s closing', async () => {
  expect((await yard.call('handoff', { message: 'Please sign in' })).refusal.code).toBe('tab_gone');
  await yard.open('<h1>Sign in</h1>');
  expect((await yard.must('handoff')).value).toEqual({ state: 'none' });
  const { value } = await yard.home.json(['handoff', 'Please sign in', '--session', yard.session]);
  for (const args of [{}, { message: 'Please sign in' }]) {
    expect((await yard.must('handoff', args, { timeout: 500 })).value).toEqual(value);
  }
  await yard.must('tab close', { force: true });
  expect((await yard.call('handoff')).refusal.message).toBe('Tab t1 closed before the person was done.');
});

test('the live picture follows a tab to another site, and to another size', async () => {
  await yard.open('<h1>Here</h1>');
  const line = await dashboard();
  line.send({ type: 'watch', visible: true, tab: (await line.tabOf(yard.session)).key });
  await expect.poll(() => line.all('picture').at(-1)?.width).toBe(1280);
  await yard.must('open', { url: yard.site.page('<h1>There</h1>').replace(yard.site.url, yard.site.otherUrl) });
  await yard.must('browser_resize', { width: 600, height: 400 });
  await expect.poll(() => line.all('picture').at(-1)).toMatchObject({ width: 600, height: 400 });
});

describe('the cursor', () => {
  const PAGE = `<body style="margin: 0"><button style="all: unset; width: 400px; height: 200px" aria-label="Go" onclick="log('click')"></button>
    <script>new MutationObserver(([{ addedNodes }]) => addedNodes.length && log('cursor'))
      .observe(document.documentElement, { childList: true })</script>`;
  const picture = async () => fs.readFileSync((await yard.must('screenshot')).files[0]);
  const click = () => yard.must('click', { target: 'button' });

  test.runIf(spawnSync('ffmpeg', ['-version']).status === 0)('is drawn for a film, also at a field', async () => {
    await yard.open(`${PAGE}<input>`);
    await yard.must('video start');
    await yard.must('fill', { target: 'input', text: 'lamp' });
    expect(await yard.site.logged()).toEqual(['cursor']);
    await yard.must('video stop');
  });

  test('is drawn only while somebody watches, takes no hit, and is in no snapshot or screenshot', async () => {
    await yard.open(PAGE);
    const { text: unwatched } = await click();
    const [plain, { text: snapshot }] = [await picture(), await yard.must('snapshot')];
    expect(await yard.site.logged()).toEqual(['click']);

    const line = await dashboard();
    line.send({ type: 'watch', visible: true, tab: (await line.tabOf(yard.session)).key });
    await expect.poll(() => line.all('picture').length).toBeGreaterThan(0);
    expect((await click()).text).toBe(unwatched);
    expect((await yard.site.logged(3)).sort()).toEqual(['click', 'click', 'cursor']);
    await expect.poll(() => new Set(line.all('picture').map(({ jpeg }) => jpeg)).size).toBeGreaterThan(2);
    expect((await click()).text).toBe(unwatched);
    expect(await picture()).toEqual(plain);
    expect((await yard.must('snapshot')).text).toBe(snapshot);

    // The refusal tells that the message before it has been obeyed.
    line.send({ type: 'watch', visible: false });
    line.send({ type: 'end', session: 'none' });
    await expect.poll(() => line.all('refused')).toHaveLength(1);
    const pictures = line.all('picture').length;
    await yard.must('eval', { code: 'log("unwatched")' });
    await click();
    await yard.must('eval', { code: 'log("end")' });
    await expect.poll(() => yard.site.log.slice(-3)).toEqual(['unwatched', 'click', 'end']);
    expect(line.all('picture')).toHaveLength(pictures);
  });
});
