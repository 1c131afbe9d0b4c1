import fs from 'node:fs';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { describe, expect, test } from 'vitest';
import { refOf, useYard } from '../support/yard.js';

const yard = useYard({ oneTab: true });
const bare = ({ text }) => text.replace(/ \[ref=e\d+\]/g, '').split('\n');
/** What a click on Go says after its first line. */
async function afterGo(onclick, extra = '') {
  await yard.open(`<button onclick="${onclick}">Go</button><p id=out>Idle</p>${extra}`);
  const [first, ...rest] = bare(await yard.must('click', { target: 'button "Go"' }));
  expect(first).toBe('clicked button "Go"');
  return rest;
}

describe('a click tells', () => {
  const say = `out.textContent = 'Done'`;
  test.each([
    ['of nothing', '', ['no change seen']],
    ['of a changed line', say, ['~ text: Done']],
    ['of a line that is gone', 'out.remove()', ['- text [gone]: Idle']],
    ['of a lost state', `$('c').checked = false`, ['~ checkbox "Keep" [not checked]']],
    ['of the focus', `$('c').focus()`, ['focus: checkbox "Keep"']],
    ['of debounced work', `setTimeout(() => ${say}, 300)`, ['~ text: Done']],
    ['of work on frames', `requestAnimationFrame(() => requestAnimationFrame(() => ${say}))`, ['~ text: Done']],
    [
      'of the end of a chain of requests',
      `fetch('/slow?ms=300').then(() => fetch('/slow?ms=301')).then(() => ${say})`,
      ['~ text: Done'],
    ],
    [
      'of what follows an animation',
      `out.animate({ opacity: [1, 0.5] }, 700).onfinish = () => ${say}`,
      ['~ text: Done'],
    ],
    [
      'of what replaces a sign of loading',
      `out.textContent = 'Loading…'; setTimeout(() => ${say}, 900)`,
      ['~ text: Done'],
    ],
    [
      'of a request that outlasts it',
      `fetch('/never')`,
      [expect.stringMatching(/^… still waiting for GET \S+\/never$/)],
    ],
    ['of a failed request', `fetch('/absent', { method: 'POST' })`, ['! POST /absent 404']],
    ['of an uncaught error', `throw new TypeError('no cart')`, ['! uncaught TypeError: no cart']],
    [
      'of a toast',
      `toast.textContent = 'Saved'; setTimeout(() => toast.textContent = '', 30)`,
      ['! shown briefly: "Saved"'],
    ],
  ])('%s', async (_, onclick, lines) => {
    expect(
      await afterGo(onclick, '<input id=c type=checkbox checked aria-label=Keep><p id=toast role=status></p>'),
    ).toEqual(lines);
  });

  test('of a dialog with the refs to answer it, and not of all that it makes inert', async () => {
    const lines = await afterGo(
      `$('d').showModal()`,
      '<dialog id=d aria-label="Reship?"><button>Confirm</button></dialog>',
    );
    expect(lines).toEqual(['+ dialog "Reship?"', '+   button "Confirm" [focused]']);
  });

  test('of a message far from the screen', async () => {
    const long = `${'<p>Some filler that takes up room on the page</p>'.repeat(2000)}<p id=end></p>`;
    expect(await afterGo(`$('end').textContent = 'Wrong password'`, long)).toEqual(['+ text: Wrong password']);
  });

  test('of a toast that only a class brings up, from the far end of the page', async () => {
    const long = `${'<p>Some filler that takes up room on the page</p>'.repeat(2000)}<style>.off { display: none }</style>
      <div><p>End</p><div id=t class=off style="position:fixed;top:0;right:0">Sent</div></div>`;
    expect(await afterGo(`$('t').className = ''`, long)).toEqual(['+ text: Sent']);
  });

  test('of a change beside a control that it had to scroll to', async () => {
    await yard.open(`${'<p>Some filler that takes up room on the page</p>'.repeat(2000)}<button onclick="m.className = ''">Last</button>
      <style>.off { display: none }</style><p id=m class=off>Shown</p>`);
    expect(bare(await yard.must('click', { target: 'text=Last' }))).toEqual(['clicked button "Last"', '+ text: Shown']);
  });

  test('of a flood within its budget', async () => {
    await yard.open(
      `<button onclick="document.body.insertAdjacentHTML('beforeend', '<p>A new line of text</p>'.repeat(900))">Go</button>`,
    );
    const { text } = await yard.must('click', { target: 'button' }, { budget: 300 });
    expect(encode(text).length).toBeLessThanOrEqual(300);
    expect(text).toMatch(/more changed lines: snapshot$/);
  });
});

test('a line that one action after another changes is not taken for a clock', async () => {
  await yard.open(
    `<button onclick="this.nextSibling.textContent = '10:' + (10 + ++window.n)">Later</button><output>10:10</output><script>n = 0</script>`,
  );
  for (let round = 1; round < 7; round++)
    expect((await yard.must('click', { target: 'button' })).text).toContain(`10:1${round}`);
});

test('what comes later heads the next receipt', async () => {
  let answer;
  yard.site.route('/job', (_, response) => (answer = () => response.end()));
  await afterGo(`fetch('/job').then(() => { out.textContent = 'Exported'; log(1) })`, '<input aria-label=Name>');
  answer();
  await yard.site.logged();
  expect(bare(await yard.must('fill', { target: 'input', text: 'Ada' }))).toEqual([
    'earlier:',
    '~ text: Exported',
    'filled textbox "Name"',
  ]);
});

test('scrolling tells what came into view, once', async () => {
  await yard.open(
    Array.from(
      { length: 500 },
      (_, i) => `<p style="height:100px;margin:0">Entry number ${i} of the register</p>`,
    ).join(''),
  );
  await yard.must('scroll', { direction: 'down', pixels: 20_000 });
  const lines = bare(await yard.must('scroll', { direction: 'down', pixels: 200 }));
  expect(lines[0]).toMatch(/^scrolled the page by 200 px, now at 20200 of \d+ px$/);
  expect(lines.slice(1)).toEqual([
    'now in view:',
    ...[208, 209].map((i) => `- text: Entry number ${i} of the register`),
  ]);
  await yard.must('scroll', { direction: 'top' });
  expect((await yard.must('scroll', { direction: 'up' })).text).toContain('goes no further');
});

test('scrolling takes the box that an element is in', async () => {
  await yard.open(
    '<div id=box style="height:100px;overflow:auto"><p style="height:900px">Top</p></div><p style="height:9000px"></p>',
  );
  await yard.must('scroll', { direction: 'down', pixels: 50, scope: 'text=Top' });
  expect((await yard.must('eval', { code: `[$('box').scrollTop, scrollY]` })).value).toEqual([50, 0]);
});

describe('a JavaScript dialog', () => {
  test('is reported, holds the tab, and waits for its answer', async () => {
    expect(await afterGo(`out.textContent = prompt('Name?', 'Ann')`)).toEqual([
      expect.stringContaining('prompt dialog "Name?" is open'),
    ]);
    for (const command of ['snapshot', 'reload']) expect((await yard.call(command)).refusal.code).toBe('dialog_open');
    expect(bare(await yard.must('dialog accept', { text: 'Bob' }))).toEqual([
      'accepted the prompt dialog',
      '~ text: Bob',
    ]);
    expect((await yard.call('dialog accept')).refusal.code).toBe('not_found');
  });

  test('may lead to the next', async () => {
    await afterGo(`alert('One'); log(confirm('Two'))`);
    expect((await yard.must('dialog accept')).text).toContain('confirm dialog "Two"');
    await yard.must('dialog dismiss');
    expect(await yard.site.logged()).toEqual([false]);
  });

  test('while a page loads is reported by open', async () => {
    expect((await yard.open(`<script>alert('Welcome')</script><h1>In</h1>`)).text).toContain('alert dialog "Welcome"');
    expect((await yard.must('dialog accept')).text).toContain('heading "In"');
  });

  test('before leaving keeps the page or lets it go', async () => {
    await afterGo('onbeforeunload = (event) => event.preventDefault()');
    const url = yard.site.page('<h1>Next</h1>');
    expect((await yard.call('open', { url })).text).toContain('asks whether to leave');
    expect((await yard.must('dialog dismiss')).tab.url).not.toBe(url);
    await yard.call('open', { url });
    expect((await yard.must('dialog accept')).text).toContain('heading "Next"');
  });
});

describe('wait', () => {
  const page = `<p id=p>Working</p><button id=b disabled>Next</button><script>
    const finish = () => { $('p').textContent = 'All  ready'; $('b').disabled = false; window.done = true; history.pushState(0, '', '/jobs/7') }</script>`;

  test.each([
    [{ text: 'all ready' }],
    [{ gone: 'Working' }],
    [{ target: 'button', state: 'enabled' }],
    [{ target: 'text=Working', state: 'hidden' }],
    [{ url: '*/jobs/*' }],
    [{ url: '/jobs.\\d+$/' }],
    [{ fn: 'window.done' }],
  ])('%j lasts until it holds, and tells what changed', async (args) => {
    await yard.open(page);
    expect((await yard.call('wait', args, { timeout: 600 })).refusal.code).toBe('timeout');
    await yard.must('eval', { code: 'setTimeout(finish, 300)' });
    await yard.must('wait', args);
    expect((await yard.must('eval', { code: 'window.done' })).value).toBe(true);
  });

  test('lasts through a navigation', async () => {
    yard.site.route('/next', '<h1>Arrived</h1>');
    await yard.open('');
    await yard.must('eval', { code: `setTimeout(() => { location = '/next' }, 300)` });
    expect((await yard.must('wait', { text: 'Arrived' })).tab.url).toContain('/next');
  });
});

test('a box that begins to overflow does not report what it held before', async () => {
  await yard.open(`<button onclick="more.hidden = !more.hidden">More</button><div style="height:100px; overflow:auto">
    <a href=#a>Kept</a><p id=more hidden style="height:300px">Added</p></div>`);
  for (const line of ['+ text: Added', '- text [gone]: Added']) {
    const { text } = await yard.must('click', { target: 'button' });
    expect(text).toContain(line);
    expect(text).toContain('scrollable');
    expect(text).not.toContain('Kept');
  }
});

test.each([
  ['60s', false],
  ['1s infinite', true],
])('a progress bar that runs for %s is a sign of work: %s', async (timing, isBusy) => {
  await yard.open(`<style>@keyframes down { to { width: 0 } }</style><button onclick="toast.hidden = false">Save</button>
    <div id=toast hidden>Saved<div role=progressbar style="width:99px; height:4px; animation: down ${timing}"></div></div>`);
  expect((await yard.must('click', { target: 'button' })).text.includes('still changing')).toBe(isBusy);
});

describe('batch', () => {
  const page = `<input aria-label=Name><button onclick="log(document.querySelector('input').value)">Save</button><h1>Title</h1>`;

  test('runs its commands in order', async () => {
    const { text } = await yard.open(page);
    const receipt = await yard.must('batch', {
      commands: [`fill ${refOf(text, 'Name')} "Ada L"`, `click 'button "Save"'`],
    });
    expect(receipt.text).toMatch(/^1\. filled textbox "Name".*\n2\. clicked button "Save"/);
    expect(await yard.site.logged()).toEqual(['Ada L']);
  });

  test('stops at the first refusal, and lists what was done and what was not started', async () => {
    await yard.open(page);
    const { text, refusal } = await yard.call('batch', { commands: ['fill input Ada', 'fill h1 x', 'click button'] });
    expect(refusal).toMatchObject({ code: 'not_editable', message: expect.stringMatching(/^Command 2 \(fill\)/) });
    expect(text).toMatch(/\n1\. filled.*\n… not started: 3\. click$/);
    expect(yard.site.log).toEqual([]);
  });

  const EDITOR = `<p id=state>Draft</p><button onclick="$('d').showModal()">Edit</button><a href=/middle>Go</a>
    <dialog id=d><input aria-label=Title><button onclick="$('state').textContent = 'Done'; $('d').close()">Apply</button></dialog>`;

  test('tells the sum of its changes, also where its last step is a look or is refused', async () => {
    await yard.open(EDITOR);
    const { text } = await yard.must('batch', { commands: ['click text=Edit', 'fill input Ada', 'click text=Apply'] });
    expect(text).toMatch(/^1\. clicked .*\n2\. filled .*\n3\. clicked .*\n~ text: Done(\nfocus: .*)?$/);
    for (const last of ['get title', 'fill p x']) {
      await yard.open(EDITOR);
      const { text } = await yard.call('batch', { commands: ['click text=Edit', last] });
      expect(text, last).toMatch(/\+ dialog.*\n\+ +textbox "Title"/);
    }
  });

  test('tells a page on the way by its name and its alerts, and the page that it ends on whole', async () => {
    yard.site.route('/middle', '<title>Middle</title><p role=alert>Saved</p><p>Filler</p><a href=/end>On</a>');
    yard.site.route('/end', '<title>End</title><input aria-label=Note><button>Send</button>');
    await yard.open(EDITOR);
    const { text } = await yard.must('batch', { commands: ['click text=Go', 'click text=On', 'fill input Hi'] });
    expect(text).toMatch(/"Middle".*\n\+ alert: Saved\n2\..*textbox "Note" .*: Hi\n- button "Send"/s);
    expect(text).not.toContain('Filler');
    const found = await yard.must('batch', { commands: [`open ${yard.site.url}/middle`, 'find Saved'] });
    expect(found.text).not.toContain('Filler');
  });

  test('gives a look in the middle the room that it has alone, and keeps to its budget', async () => {
    await yard.open(`<input aria-label=Name><table><tr><th>Id${'<tr><td>Some order'.repeat(60)}</table>`);
    const alone = (await yard.must('extract', { target: 'table' })).text;
    const commands = ['extract table', ...Array(8).fill('get title')];
    expect((await yard.must('batch', { commands })).text).toContain(alone);
    const many = await yard.must('batch', { commands: Array(12).fill('fill input Ada') }, { budget: 100 });
    expect(many.text).toMatch(/^… steps 1 to \d+ are done\n.*12\. filled/s);
  });

  test('runs nothing if a line cannot be read', async () => {
    await yard.open(page);
    expect((await yard.call('batch', { commands: ['fill input Ada', 'clik button'] })).text).toContain(
      'Did you mean click?',
    );
    expect((await yard.must('eval', { code: `document.querySelector('input').value` })).value).toBe('');
  });
});

describe('eval', () => {
  test.each([
    ['1 + 1', 2],
    ['const a = 2; a * 3', 6],
    ['return await Promise.resolve("late")', 'late'],
    ['Promise.resolve(null)', null],
    ['async () => fromPage', 'main world'],
    ['function () { return 4 }', 4],
    ['{ a: 1, b: [2] }', { a: 1, b: [2] }],
    ['new Map([["k", new Set([1n])]])', { k: ['1'] }],
    ['document.querySelectorAll("h1")', ['<h1>Hi</h1>']],
    ['const a = { shared: [1] }; a.self = a; a.again = a.shared; a', { shared: [1], self: '[circular]', again: [1] }],
  ])('%s', async (code, value) => {
    await yard.open('<h1>Hi</h1><script>const fromPage = "main world"</script>');
    expect((await yard.must('eval', { code })).value).toEqual(value);
  });

  test('gets an element, in a frame of another site too', async () => {
    yard.site.route('/frame', '<h1>Inner</h1><script>window.mark = 7</script>');
    await yard.open('<iframe src="OTHER_SITE/frame"></iframe>');
    expect((await yard.must('eval', { code: '(h) => h.textContent + mark', target: 'h1' })).value).toBe('Inner7');
  });

  test('reports what it changed, and what it threw', async () => {
    await yard.open('<p>Old</p>');
    const { text } = await yard.call('eval', { code: `document.querySelector('p').textContent = 'New'; null.x` });
    expect(text).toMatch(/^refused \(script_error\): TypeError: .*\n~ text: New$/);
  });

  test('puts a large result in a file', async () => {
    await yard.open('');
    const { text, files } = await yard.must('eval', { code: 'Array.from({ length: 5000 }, (_, i) => i)' });
    expect(encode(text).length).toBeLessThan(500);
    expect(JSON.parse(fs.readFileSync(files[0], 'utf8'))).toHaveLength(5000);
  });
});
