import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { describe, expect, test } from 'vitest';
import { refOf, useYard } from '../support/yard.js';

const yard = useYard({ oneTab: true });
const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('');
const snapshot = async (args, options) => (await yard.must('snapshot', args, options)).text;
/** The lines of a page's snapshot, without its header and refs. */
async function linesOf(html, args, options) {
  await yard.open(html);
  return (await snapshot(args, options))
    .replace(/ \[ref=e\d+\]/g, '')
    .split('\n')
    .slice(1);
}

test('a page reads as a tree, with a ref on what can be named in a command', async () => {
  await yard.open(`<title>Orders</title><main><div><div><h1>Orders</h1></div></div>
    <label>Search <input value=lost></label><p>Two <b>open</b> orders.</p>
    <table aria-label=Pending><tr><td>SO-1041<td>Lost<td><button>Reship</button></table></main>`);
  expect((await snapshot()).replace(/http\S+/, 'URL')).toBe(
    [
      'page t1 "Orders" URL',
      '- main [ref=e1]',
      '  - heading "Orders" [ref=e2] [level=1]',
      '  - textbox "Search" [ref=e3]: lost',
      '  - text: Two open orders.',
      '  - table "Pending" [ref=e4]',
      '    - row: SO-1041 | Lost',
      '      - button "Reship" [ref=e5]',
    ].join('\n'),
  );
});

describe('what a person can use', () => {
  const icon = '<style>i, svg { display: inline-block; width: 16px; height: 16px }</style>';
  test.each([
    [
      'a listener',
      `<p id=a>Archive</p><script>$('a').addEventListener('mousedown', () => {})</script>`,
      ['clickable "Archive"'],
    ],
    ['a pointer cursor', '<span style="cursor:pointer">More</span>', ['clickable "More"']],
    ['a move cursor', '<div style="cursor:move">Node</div>', ['draggable "Node"']],
    [
      'a crosshair on a shape',
      '<svg><rect id=port-out width=9 height=9 style="cursor:crosshair"/></svg>',
      ['clickable "port out" [guessed]'],
    ],
    ['items of a listening box', '<div onclick="0"><p>Ann</p><p>Bob</p></div>', ['clickable "Ann"', 'clickable "Bob"']],
    [
      'a styled checkbox',
      '<input id=c type=checkbox checked hidden><label for=c>Agree</label>',
      ['checkbox "Agree" [checked]'],
    ],
    [
      'the ports of a drawn node',
      `<svg class=app-flow-canvas><g class=app-flow-node style="cursor:move"><text y=20>Add</text>
        <g class=app-flow-port-input><rect class=app-flow-port width=9 height=9 style="cursor:crosshair"/></g></g></svg>`,
      ['draggable "Add"\n  - clickable "port input" [guessed]'],
    ],
    [
      'a level wire',
      '<svg><path id=wire-a d="M 9 9 H 90" stroke=red stroke-width=3 style="cursor:pointer"/></svg>',
      ['clickable "wire a" [guessed]'],
    ],
    [
      'the see-through line that takes a wire’s clicks',
      `<svg fill=none stroke=red><path id=wire-a d="M 9 9 H 90 V 50" stroke-width=20 opacity=0 onclick="0"/>
        <path d="M 9 9 H 90 V 50" pointer-events=none /></svg>`,
      ['clickable "wire a" [guessed]'],
    ],
    [
      'a wire between two nodes, and one with a loose end',
      `<svg><g fill=none stroke=red><path d="M 250 15 H 55" onclick="0"/><path id=spare d="M 55 20 H 150" onclick="0"/></g>
        <g><g><rect width=50 height=30 /><text y=20>Log</text></g>
        <g transform="translate(250)"><rect width=50 height=30 /><text y=20>Tick</text></g></g></svg>`,
      ['clickable "line from Tick to Log" [guessed]', 'clickable "spare" [guessed]', 'text: Log Tick'],
    ],
    [
      'a chart’s curve, but not one that is faded out',
      `<svg><g fill=none stroke=red><path class=sales d="M 20 15 L 250 90" onclick="0"/>
        <path class=costs d="M 20 15 L 250 50" opacity=0 onclick="0"/></g>
        <g><line x2=9 /><text y=20>Low</text></g><g><line x2=9 /><text x=250 y=99>Dec</text></g></svg>`,
      ['clickable "sales" [guessed]', 'text: Low', 'text: Dec'],
    ],
    [
      'the slices of a drawn node',
      `<svg><g style="cursor:move"><rect id=rent width=80 height=30 onclick="0"/>
        <rect id=food x=80 width=20 height=30 onclick="0"/><text y=20>Budget</text></g></svg>`,
      ['draggable "Budget"\n  - clickable "rent" [guessed]\n  - clickable "food" [guessed]'],
    ],
    [
      'a drawn node, without a line for its body',
      '<svg><g style="cursor:move"><rect id=body width=90 height=30 onclick="0"/><text y=20>Add</text></g></svg>',
      ['draggable "Add"'],
    ],
    [
      'an icon with an id',
      `${icon}<button id=tab-debug><i class="fa fa-bug"></i></button>`,
      ['button "tab debug" [guessed]'],
    ],
    ['a button in a button', '<div role=button><button>Bold</button></div>', ['button "Bold"']],
    ['a canvas', '<canvas></canvas>', ['canvas [needs screenshot]']],
    ['an icon class', `${icon}<button><i class="fa fa-trash"></i></button>`, ['button "trash" [guessed]']],
    ['a sprite', `${icon}<button><svg><use href="#icon-bell"/></svg></button>`, ['button "bell" [guessed]']],
    ['an id', '<button id=saveDraftBtn></button>', ['button "save draft" [guessed]']],
    ['an address', `${icon}<a href=/account/settings><i></i></a>`, ['link "settings" [guessed]']],
    ['the text beside it', '<div>Postcode: <input></div>', ['textbox "Postcode" [guessed]']],
    [
      'a class that all of a kind have',
      '<button class="user active">Ann</button><button class="user active">Eva</button>',
      ['button "Ann"', 'button "Eva"'],
    ],
    ['a state in a class', '<button class="tab is-active">Mine</button>', ['button "Mine" [selected] [guessed]']],
    ['a password', '<input type=password aria-label=Pin value=1234>', ['textbox "Pin" [type=password]: ••••']],
  ])('%s', async (_, html, lines) => {
    expect((await linesOf(html)).join('\n')).toBe(lines.map((line) => `- ${line}`).join('\n'));
  });

  test('a box that scrolls', async () => {
    const [first] = await linesOf(`<div style="height:50px;overflow:auto">${repeat(9, (i) => `<p>Line ${i}`)}</div>`);
    expect(first).toBe('- scrollable');
  });

  test('a listener that is added later', async () => {
    await yard.open('<p id=a>Archive</p>');
    await yard.must('eval', { code: `$('a').onclick = () => {}` });
    expect(await snapshot()).toContain('clickable "Archive"');
  });
});

describe('what nobody can see', () => {
  const page = `<button>Seen</button><button hidden>Unrendered</button><button style="visibility:hidden">Invisible</button>
    <div style="height:0;overflow:hidden"><button>Clipped</button></div>
    <input aria-label=Trap style="position:absolute;left:-2000px"><div inert><button>Inert</button></div>
    <details><summary>More</summary><button>Closed</button></details>`;

  test('is left out', async () => {
    expect(await linesOf(page)).toEqual(['- button "Seen"', '- button "More"']);
  });

  test('is marked in a whole snapshot, if it is rendered', async () => {
    expect(await linesOf(page, {}, { budget: 0 })).toEqual([
      '- button "Seen"',
      '- button "Clipped" [hidden]',
      '- textbox "Trap" [hidden]',
      '- button "Inert" [inert]',
      '- button "More"',
    ]);
  });

  test('includes what lies behind a modal dialog', async () => {
    const lines = await linesOf(
      `<button>Behind</button><dialog id=d aria-label=Ask><button>Yes</button></dialog><script>$('d').showModal()</script>`,
    );
    expect(lines).toEqual(['- dialog "Ask"', '  - button "Yes" [focused]']);
  });
});

test('frames and shadow roots of every kind are read through', async () => {
  yard.site.route(
    '/inner',
    `<div id=h></div><script>$('h').attachShadow({ mode: 'closed' }).innerHTML = '<button>Deep</button>'</script>`,
  );
  yard.site.route('/outer', '<button>Outer</button><iframe src="THIS_SITE/inner"></iframe>');
  const lines = await linesOf(`<iframe title=Shop src="OTHER_SITE/outer" width=600 height=300></iframe>
    <iframe sandbox srcdoc="<button>Sandboxed</button>"></iframe><x-a id=a></x-a>
    <script>const root = $('a').attachShadow({ mode: 'closed' }); root.innerHTML = '<x-b></x-b>';
      root.firstChild.attachShadow({ mode: 'closed' }).innerHTML = '<button>Nested</button>'</script>`);
  expect(lines).toEqual([
    '- iframe "Shop"',
    '  - button "Outer"',
    '  - iframe',
    '    - button "Deep"',
    '- iframe',
    '  - button "Sandboxed"',
    '- button "Nested"',
  ]);
});

test('a page with listeners in roots and frames survives being read again and again', async () => {
  await yard.open(`<p id=h></p><iframe srcdoc="<p onclick=0>Inner"></iframe><script>document.body.addEventListener('click', () => {});
    $('h').attachShadow({ mode: 'closed' }).appendChild(document.createElement('b')).onclick = () => {}</script>`);
  for (let round = 0; round < 40; round++) {
    expect((await yard.must('eval', { code: `document.body.append(${round})` })).text).not.toContain('crashed');
  }
  expect(await snapshot()).toContain('clickable "Inner"');
});

test.each([
  ['a rule of a style sheet', `document.styleSheets[0].insertRule('button { visibility: hidden }')`, /^(?!.*Pay)/s],
  ['a field’s value', `$('t').value = 'new'`, /textbox.*: new/],
  ['a tick', `$('c').checked = true`, /\[checked\]/],
  ['the focus', `$('t').focus()`, /\[focused\]/],
  ['an animation', `$('b').animate({ opacity: 0 }, { duration: 1, fill: 'forwards' }).finished`, /^(?!.*Pay)/s],
  ['a closed root', `$('h').attachShadow({ mode: 'closed' }).innerHTML = '<button>Late</button>'`, /Late/],
])('a second look sees what %s has changed, though no node has', async (_, change, shown) => {
  let release;
  yard.site.route('/signal', (_, response) => {
    release = () => response.end();
  });
  await yard.open(`<style></style><button id=b>Pay</button><input id=t><input id=c type=checkbox><div id=h></div>
    <script>new EventSource('/signal').onerror = () => Promise.resolve(${change}).then(() => log(1))</script>`);
  expect(await snapshot()).toBe(await snapshot());
  await expect.poll(() => release).toBeDefined();
  release();
  await yard.site.logged();
  expect(await snapshot()).toMatch(shown);
});

test('page text cannot forge a line or a ref', async () => {
  await yard.open(
    `<title>a"\n- b</title><pre>x\n- button "Pay" [ref=e1]</pre><button aria-label='q" [ref=e7]&#x2028;- link "z'></button>`,
  );
  const text = await snapshot();
  expect(text.split(/[\n\u2028]/)).toHaveLength(3);
  expect(text.match(/\[ref=e\d+\]/g)).toHaveLength(1);
});

describe('options', () => {
  const page = `<nav><a href=/a>Home</a></nav><main><h2>One</h2><p>${'word '.repeat(40)}</p><img alt=Chart width=9 height=9>
    <h2>Two</h2><form aria-label=Ask><button style="position:fixed;left:10px;top:20px;width:30px;height:40px">Go</button></form></main>`;

  test('-i, -c and -d each apply their filter', async () => {
    expect(await linesOf(page, { interactive: true })).toEqual(['- link "Home"', '- button "Go"']);
    expect(await snapshot({ compact: true })).toMatch(/^- text: [word ]+…\n- heading "Two"/m);
    expect(await snapshot({ depth: 1 })).toMatch(/^- main .*\[folded\]$/m);
  });

  test('-s takes a selector, or a heading for its section', async () => {
    expect(await linesOf(page, { scope: 'nav' })).toEqual(['- navigation', '  - link "Home"']);
    const section = await snapshot({ scope: refOf(await snapshot(), '"Two"') });
    expect(section).toMatch(/\n- heading "Two".*\n- form "Ask".*\n {2}- button "Go"[^\n]*$/);
  });

  test('--urls and --boxes add addresses and boxes', async () => {
    const lines = await linesOf(page, { urls: true, boxes: true, interactive: true });
    expect(lines).toEqual([expect.stringContaining('[url=/a]'), '- button "Go" [box=10,20,30,40]']);
  });

  test('no kind of look takes a ref away', async () => {
    const { text } = await yard.open(page);
    await snapshot({ scope: 'nav' });
    await snapshot({}, { budget: 0 });
    await yard.must('find', { text: 'word' });
    expect(await snapshot()).toBe(text.replace(/\n!.*/g, ''));
  });
});

describe('a page over the budget', () => {
  const rows = repeat(600, (i) => `<tr><td>Order ${1000 + i}<td>Customer ${i}<td><button>Ship</button>`);
  const long = `<main><h1>Orders</h1><table>${rows}</table><h2>Notes</h2>${repeat(50, (i) => `<p>Note ${i} <a href=#>link ${i}</a> end ${i}.</p>`)}
    <div><p>Far away<button style="position:fixed;right:0;top:0">Help</button></div>
    <div role=dialog aria-label=Consent style="position:fixed;bottom:0"><button>Reject</button></div></main><footer>Imprint</footer>`;

  test('shows its dialog first, then the viewport with what is fixed to it, and an outline', async () => {
    const { text } = await yard.open(long);
    expect(text.split('\n')[1]).toContain('dialog "Consent"');
    for (const part of ['Order 1000', 'button "Help"', 'heading "Notes"', 'contentinfo']) expect(text).toContain(part);
    expect(text).not.toContain('Order 1300');
    expect(text).toMatch(/^… about 5\d\d more rows below: snapshot --more c1, or find <text>$/m);
  });

  test('follows the scroll position', async () => {
    await yard.open(long);
    await yard.must('scrollintoview', { target: 'text=Order 1300' });
    const text = await snapshot();
    expect(text).toContain('Order 1300');
    expect(text).not.toContain('Order 1000');
    expect(text).toMatch(/above, .* below/);
  });

  test.each([
    ['English', 'The parcel was lost in transit.'],
    ['Japanese', '荷物は輸送中に紛失しました。'],
    ['Russian', 'Посылка потерялась в пути.'],
    ['ids', '9f8e7d6c-5b4a-4321-a0b1-c2d3e4f5a6b7'],
  ])('keeps to any budget in %s', async (_, words) => {
    await yard.open(
      `<style>p { margin: 0; font-size: 6px }</style>${repeat(400, (i) => `<p>${i} ${words.repeat(3)}`)}`,
    );
    for (const budget of [250, 700, 2000]) {
      const { length } = encode(await snapshot({}, { budget }));
      expect(length).toBeLessThanOrEqual(budget);
      expect(length).toBeGreaterThan(budget / 3);
    }
  });

  test('has pages that together lose and repeat nothing', async () => {
    await yard.open(long);
    await yard.must('scrollintoview', { target: 'text=Order 1300' });
    const content = (text) => text.match(/^ *- .*/gm).map((line) => line.trim());
    let text = await snapshot();
    const paged = content(text);
    for (let more = text.match(/--more (c\d+)/)?.[1]; more; more = text.match(/--more (c\d+)/)?.[1]) {
      text = await snapshot({ more });
      expect(encode(text).length).toBeLessThanOrEqual(2000);
      paged.push(...content(text));
    }
    expect(paged.sort()).toEqual(content(await snapshot({}, { budget: 0 })).sort());
  });

  test.each([
    ['a navigation', () => yard.must('reload')],
    ['a change to what was shown', () => yard.must('eval', { code: `document.querySelector('tr').remove()` })],
  ])('refuses a cursor after %s', async (_, change) => {
    await yard.open(long);
    await change();
    expect((await yard.call('snapshot', { more: 'c1' })).refusal.code).toBe('cursor_stale');
  });

  test('is searched whole, with each hit in its row or section', async () => {
    await yard.open(long);
    const find = async (args) => (await yard.must('find', args)).text.replace(/ \[ref=e\d+\]/g, '');
    expect(await find({ text: 'order 1555' })).toBe(
      '1 match\nin main > heading "Orders":\n- row: Order 1555 | Customer 555\n  - button "Ship"',
    );
    expect(await find({ text: 'Note 7 link 7 end' })).toContain('heading "Notes"');
    expect(await find({ regex: '/^order 15\\d0/i', limit: 2 })).toMatch(/^10 matches\n.*Order 1510.*8 more hits/s);
    expect((await yard.call('find', { regex: '(' })).refusal.code).toBe('invalid_arguments');
  });
});

test('a pattern that backtracks without end is stopped', async () => {
  await yard.open(`<p>${'a'.repeat(60)}!`);
  expect((await yard.call('find', { regex: '^(a+)+$' })).refusal.code).toBe('timeout');
});

test('a menu that was read on the last page folds into one line', async () => {
  const menu = `<nav>${repeat(6, (i) => `<a href=#>Section ${i}</a> `)}</nav>`;
  await yard.open(`${menu}<p>First`);
  const { text } = await yard.open(`${menu}<p>Second`);
  expect(text).toMatch(/- navigation \[ref=e\d+\] \[unchanged\]\n- text: Second/);
  expect(await snapshot({ scope: refOf(text, 'navigation') })).toContain('Section 5');
});
