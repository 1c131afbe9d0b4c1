import { describe, expect, test } from 'vitest';
import { refOf, useYard } from '../support/yard.js';

const yard = useYard({ oneTab: true });
/** A refusal comes when the patience is used up, and a time-out shortens that. */
const SOON = { timeout: 2000 };
const run = (code) => yard.must('eval', { code });

async function refused(command, args, code, options = SOON) {
  const receipt = await yard.call(command, args, options);
  expect(receipt.refusal?.code, receipt.text).toBe(code);
  await run(`log('end')`);
  expect(await yard.site.logged()).toEqual(['end']);
  return receipt.text.replace(/ \[ref=e\d+\]/g, '');
}

describe('a target', () => {
  const page = `<button id=save data-testid=s onclick="log('save')">Save</button><button hidden>Save</button><button>Save all</button>
    <label>Agree <input type=checkbox onclick="log('save')"></label>`;

  test.each([
    ['REF'],
    ['@REF'],
    ['ref=REF'],
    ['button "Save"'],
    ['text="Save"'],
    ['#save'],
    [`getByRole('button', { name: 'Save', exact: true })`],
    [`getByTestId('s')`],
    [`getByLabel('Agree')`],
  ])('may be written %s', async (form) => {
    const { text } = await yard.open(page);
    await yard.must('click', { target: form.replace('REF', refOf(text, '"Save"')) });
    expect(await yard.site.logged()).toEqual(['save']);
  });

  test('that matches several elements is refused with their rows and refs', async () => {
    await yard.open(`<ul onclick="log(1)"><li>Pears <button>Remove</button><li>Plums <button>Remove</button></ul>`);
    expect(await refused('click', { target: 'text=Remove' }, 'ambiguous')).toContain(
      '- button "Remove" in "Pears"\n- button "Remove" in "Plums"',
    );
  });

  test('that matches namesakes in no row is refused with what each one follows', async () => {
    await yard.open('<input aria-label=Tag><button>Add</button><input aria-label=Field><button>Add</button>');
    expect(await refused('click', { target: 'button "Add"' }, 'ambiguous')).toContain(
      '- button "Add", after textbox "Tag"\n- button "Add", after textbox "Field"',
    );
  });

  test.each([['text=Absent'], ['e999']])('%s is not found', async (target) => {
    await yard.open(page);
    await refused('click', { target }, 'not_found');
  });

  test('whose name is nearly right is refused with the nearest', async () => {
    await yard.open(page);
    expect(await refused('click', { target: 'button "Save all drafts"' }, 'not_found')).toMatch(
      /next: if you mean it, use button "Save all"$/,
    );
  });

  test('that is on its way is waited for', async () => {
    await yard.open('');
    await run(`setTimeout(() => document.write('<button onclick="log(1)">Late</button>'), 300)`);
    await yard.must('click', { target: 'text=Late' });
    expect(await yard.site.logged()).toEqual([1]);
  });
});

describe('a ref', () => {
  const table = `<table><tr><td id=n>SO-1<td id=s>Open<td id=t>3 minutes ago<td><button id=b onclick="log($('n').textContent)">Ship</button>
    <tr><td>SO-2<td>Open<td>now<td><button>Ship</button></table>`;

  test('outlasts a new status and a ticking time', async () => {
    const { text } = await yard.open(table);
    await run(`$('s').textContent = 'Packed'; $('t').textContent = '4 minutes ago'`);
    expect((await yard.must('click', { target: refOf(text, 'Ship') })).text).toContain('in "SO-1"');
    expect(await yard.site.logged()).toEqual(['SO-1']);
  });

  test('follows its element through a re-render, and says so', async () => {
    const { text } = await yard.open(table);
    await run('document.body.innerHTML += ""; 0');
    expect((await yard.must('click', { target: refOf(text, 'Ship') })).text).toContain(
      `[ref=${refOf(text, 'Ship')}] in "SO-1" (rendered anew)`,
    );
    expect(await yard.site.logged()).toEqual(['SO-1']);
  });

  test.each([
    [
      'its row is reused',
      `$('n').textContent = 'SO-9'`,
      'was button "Ship" in "SO-1", and is now button "Ship" in "SO-9"',
    ],
    ['its name changes', `$('b').textContent = 'Cancel'`, 'is now button "Cancel"'],
    ['its row is removed', `$('n').parentNode.remove()`, 'has left the page'],
  ])('is stale once %s', async (_, change, cause) => {
    const { text } = await yard.open(table);
    await run(change);
    expect(await refused('click', { target: refOf(text, 'Ship') }, 'ref_stale')).toContain(cause);
  });

  test('outlasts its card’s getting another class', async () => {
    const { text } = await yard.open(
      '<div id=a class=box><p>Ann</p><button onclick="log(1)">Pay</button></div><div class=box><p>Bob</p><button>Pay</button></div>',
    );
    await run(`$('a').className = 'chosen box'`);
    await yard.must('click', { target: refOf(text, 'Pay') });
    expect(await yard.site.logged()).toEqual([1]);
  });

  test('is not passed to a twin', async () => {
    const { text } = await yard.open(
      '<p id=p><button onclick="log(1)">Add</button> <button onclick="log(2)">Add</button></p>',
    );
    await run(`$('p').innerHTML = '<button onclick="log(2)">Add</button>'`);
    await refused('click', { target: refOf(text, 'Add') }, 'ref_stale');
  });
});

describe('a click reaches a drawn line', () => {
  const wire = (d, more = '') => `<path d="${d}" fill=none stroke=red stroke-width=4 ${more} />`;
  const own = `id=x onclick="log('wire')"`;

  test.each([
    ['that is level', wire('M 20 50 H 280', own)],
    ['of one pixel', `<path ${own} d="M 20 50 H 280" stroke=red />`],
    ['that is upright', `<line ${own} x1=50 x2=50 y1=9 y2=140 stroke=red stroke-width=4 />`],
    ['that misses the middle of its box', wire('M 10 10 H 290 V 140', own)],
    ['that fills its drawing, which listens for it', wire('M 2 2 H 298 V 148', 'id=x')],
    ['in a group that is scaled', `<g ${own} transform="scale(2) translate(5 5)">${wire('M 0 0 H 130 V 60')}</g>`],
    ['in a group that is level', `<g ${own}>${wire('M 20 50 H 280')}</g>`],
    [
      'in a group with a ground and another line',
      `<g><rect width=300 height=150 fill=white />${wire('M 2 2 H 298 V 148', own)}${wire('M 2 2 L 298 148')}</g>`,
    ],
    ['that fills its drawing, and is crossed', wire('M 2 2 H 298 V 148', own) + wire('M 221 0 V 99')],
    ['whose middle is under another', wire('M 20 50 H 280', own) + wire('M 150 9 V 140')],
  ])('%s', async (_, shapes) => {
    await yard.open(
      `<svg onclick="event.target.matches('#x[onclick], #x *') || log(event.target.id === 'x' ? 'wire' : 'other')">${shapes}</svg>`,
    );
    await yard.must('click', { target: '#x' });
    expect(await yard.site.logged()).toEqual(['wire']);
  });

  test('through the wider twin that takes its clicks', async () => {
    const d = 'M 9 9 H 290 V 140';
    await yard.open(`<svg onclick="log(event.target.id)">${wire(d, 'id=x')}
      <path id=twin d="${d}" fill=none stroke=transparent stroke-width=16 /></svg>`);
    await yard.must('click', { target: '#x' });
    expect(await yard.site.logged()).toEqual(['twin']);
  });

  test('and so does a drop', async () => {
    await yard.open(`<p>Node</p><svg onmouseup="log(event.target.id)">${wire('M 9 9 H 290 V 140', 'id=x')}</svg>`);
    await yard.must('drag', { from: 'p', to: '#x' });
    expect(await yard.site.logged()).toEqual(['x']);
  });
});

describe('a click is refused', () => {
  const buy = `<button id=b onclick="log('buy')">Buy</button>`;

  test('under a cover, which is named with the way to close it', async () => {
    await yard.open(`${buy}<div style="position:fixed;inset:0;background:#0008" onclick="log('veil')"></div>
      <div role=dialog aria-label=Newsletter style="position:fixed;inset:30%"><button>Join</button><button>No thanks</button></div>`);
    expect(await refused('click', { target: '#b' }, 'covered')).toBe(
      'refused (covered): button "Buy" is under dialog "Newsletter". Nothing was sent.\nnext: close it first, with button "No thanks"',
    );
  });

  test('under a cover in the frame around it', async () => {
    yard.site.route('/frame', buy);
    await yard.open(
      `<iframe src="OTHER_SITE/frame"></iframe><div style="position:fixed;inset:0" onclick="log('veil')">Wait</div>`,
    );
    await refused('click', { target: '#b' }, 'covered');
  });

  test.each([
    ['disabled', `<fieldset disabled>${buy}</fieldset>`],
    ['disabled', `<div role=button id=b aria-disabled=true onclick="log(1)">Buy</div>`],
    ['not_visible', `<div hidden>${buy}</div>`],
    ['not_stable', `${buy}<script>$('b').animate({ translate: ['0', '900px'] }, 60_000)</script>`],
  ])('as %s', async (code, html) => {
    await yard.open(html);
    await refused('click', { target: '#b' }, code);
  });

  test('but --dom-events reaches what is covered, and says how', async () => {
    await yard.open(`<button onclick="log(event.isTrusted)">Buy</button><div style="position:fixed;inset:0"></div>`);
    expect((await yard.must('click', { target: 'button', domEvents: true })).text).toContain('synthetic DOM events');
    expect(await yard.site.logged()).toEqual([false]);
  });
});

describe('a page that shifts as the pointer arrives', () => {
  test('never hears the click on what took the place', async () => {
    await yard.open(`<div id=box><button id=b onclick="log('keep')">Keep</button></div><script>
      $('b').addEventListener('pointermove', () => $('box').insertAdjacentHTML('beforebegin', '<button onclick="log(0)" onmousedown="log(0)">Delete</button>'), { once: true })</script>`);
    await yard.must('click', { target: '#b' });
    expect(await yard.site.logged()).toEqual(['keep']);
  });

  test('nor on a row that became another', async () => {
    const { text } = await yard.open(
      `<ul><li><span id=n>Ann</span> <button onpointermove="$('n').textContent = 'Eve'" onclick="log(0)">Pay</button><li>Bob <button>Pay</button></ul>`,
    );
    await refused('click', { target: refOf(text, 'Pay') }, 'ref_stale');
  });
});

describe('a gesture that has begun', () => {
  const rows = (handlers) =>
    `<table>${['Ada', 'Bob'].map((name) => `<tr><td>${name} Smith<td><button ${handlers}>Delete</button>`).join('')}</table>`;
  const deletes = `log(this.closest('tr').cells[0].textContent)`;

  test('does not end on a row that has become another', async () => {
    const becomes = `this.closest('tr').cells[0].textContent = 'Cy Jones'`;
    const { text } = await yard.open(rows(`onmousedown="${becomes}" onclick="${deletes}"`));
    const said = await refused('click', { target: refOf(text, 'Delete') }, 'ref_stale');
    expect(said).toContain('was pressed');
    expect(said).not.toContain('Nothing was sent');
  });

  test('does not give its second click to the row that has moved up', async () => {
    const { text } = await yard.open(rows(`onclick="${deletes}; this.closest('tr').remove()"`));
    expect((await yard.call('dblclick', { target: refOf(text, 'Delete') })).refusal?.code).toBe('ref_stale');
    await run(`log('end')`);
    expect(await yard.site.logged(2)).toEqual(['Ada Smith', 'end']);
  });

  test('goes on where the first click renders the element anew', async () => {
    const { text } = await yard.open(rows(`onclick="${deletes}; this.outerHTML += ''"`));
    await yard.must('dblclick', { target: refOf(text, 'Delete') });
    expect(await yard.site.logged(2)).toEqual(['Ada Smith', 'Ada Smith']);
  });

  test('leaves no guard behind where a frame answers with a dialog', async () => {
    const frame = `<iframe srcdoc="<button onclick='alert(1)'>Ask</button>"></iframe>`;
    const { text } = await yard.open(`<div style="height:50px" onclick="log('heard')"></div>${frame}`);
    await yard.must('click', { target: refOf(text, 'Ask') });
    await yard.must('dialog accept');
    await yard.must('run', { code: 'await page.mouse.click(20, 20)' });
    expect(await yard.site.logged()).toEqual(['heard']);
  });
});

test('a widget’s own text layer is no cover', async () => {
  await yard.open(`<div onclick="log('node')" style="position:relative;width:100px;height:30px">
    <div id=shape role=button aria-label=Node style="height:30px"></div><div style="position:absolute;inset:0">Node</div></div>`);
  await yard.must('click', { target: '#shape' });
  expect(await yard.site.logged()).toEqual(['node']);
});

describe('what an element cannot do is refused, with what it can', () => {
  test.each([
    ['fill', '<h1 id=x>Title</h1>', 'not_editable', 'it can be clicked'],
    ['fill', '<select id=x><option>a</select>', 'not_editable', 'use select'],
    ['fill', '<input id=x type=checkbox>', 'not_editable', 'use check'],
    ['fill', '<input id=x readonly>', 'not_editable', 'read-only'],
    ['fill', '<input id=x disabled>', 'disabled', 'is disabled'],
    ['type', '<button id=x onclick="log(1)">Go</button>', 'not_editable', 'use click'],
    ['check', '<div id=x onclick="log(1)">Box</div>', 'unsupported', 'check does not apply'],
    ['uncheck', '<input id=x type=radio checked onclick="log(1)">', 'unsupported', 'check another one'],
    ['select', '<input id=x>', 'unsupported', 'use fill'],
  ])('%s on %s', async (command, html, code, advice) => {
    await yard.open(html);
    const more = { fill: { text: 'a b' }, type: { text: 'a b' }, select: { values: ['a'] } }[command];
    expect(await refused(command, { target: '#x', ...more }, code)).toContain(advice);
  });
});

test('a checkbox that does not follow its click is a failure', async () => {
  await yard.open('<input type=checkbox aria-label=Agree onclick="return false">');
  expect((await yard.call('check', { target: 'input' })).refusal.code).toBe('value_mismatch');
});

describe('raw input', () => {
  const pad = (
    types,
  ) => `<canvas id=c width=600 height=400 style="position:fixed;left:0;top:0;touch-action:none"></canvas><script>
    for (const type of ${JSON.stringify(types)}) addEventListener(type, (e) => log([type, e.key ?? e.clientX, e.clientY, e.deltaY ?? e.shiftKey].join(' ')))</script>`;

  test('lands at viewport coordinates, with the keys that are held', async () => {
    await yard.open(pad(['mousedown', 'mouseup', 'wheel']));
    await yard.must('batch', {
      commands: [
        'keydown Shift',
        'mouse move 10 20',
        'mouse down',
        'mouse move 30 40',
        'mouse up',
        'keyup Shift',
        'mouse drag 1 2 3 4',
        'mouse wheel 120',
      ],
    });
    expect(await yard.site.logged(5)).toEqual([
      'mousedown 10 20 true',
      'mouseup 30 40 true',
      'mousedown 1 2 false',
      'mouseup 3 4 false',
      'wheel 3 4 120',
    ]);
    expect((await yard.call('mouse click', { x: 5000, y: 1 })).refusal.code).toBe('not_visible');
  });

  test('taps and swipes', async () => {
    await yard.open(pad(['pointerdown', 'pointerup', 'click']));
    await yard.must('tap', { target: 'canvas' });
    await yard.must('tap', { target: '50,300', to: '50,100' });
    expect(await yard.site.logged(5)).toEqual([
      'pointerdown 300 200 false',
      'pointerup 300 200 false',
      'click 300 200 false',
      'pointerdown 50 300 false',
      'pointerup 50 100 false',
    ]);
  });

  test('types into what has the focus', async () => {
    await yard.open('<input autofocus aria-label=Note>');
    expect((await yard.must('keyboard type', { text: 'Hi 🙂' })).text).toMatch(/textbox "Note".*: Hi 🙂/);
  });
});
