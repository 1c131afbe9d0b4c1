import { expect, test } from 'vitest';
import { useYard } from '../support/yard.js';

const yard = useYard({ oneTab: true });
const resultOf = async (code) => (await yard.must('eval', { code })).value;
const select = (...values) => yard.call('select', { target: '#w', values });

/**
 * A dropdown of bare elements, whose popup is at the end of the page. The app's value is `held`. Each setting is code:
 * `labels` gives the options, `pick` takes a click on `label`, and `row` gives an option's HTML.
 */
const dropdown = ({
  control = '<div id=w style="cursor:pointer">Choose</div>',
  labels = `['Chile', 'Kenya', 'Peru']`,
  pick = 'held = [label]; w.textContent = label; shut()',
  row = `'<div>' + label + '</div>'`,
  more = '',
}) => `<div id=frame style="width:300px;border:1px solid;cursor:text">${control}</div>
  <div id=popup hidden style="position:absolute;width:300px;background:#eee"></div><script>
  var held = [], shut = () => { popup.hidden = true };
  var draw = async () => { const labels = await (${labels}); popup.hidden = false; popup.innerHTML = labels.map((label, index) => ${row}).join('') };
  w.onclick = w.oninput = draw;
  popup.onclick = (event) => { const label = event.target.textContent; ${pick} };
  onkeydown = (event) => { if (event.key === 'Escape') shut() };
  ${more}</script>`;

const SEARCH_BOX = '<span id=chips></span><input id=w role=combobox aria-label=Countries style="border:0;width:80px">';
const CHIPS = `var show = () => { w.value = ''; chips.innerHTML = held.map((label) => '<span style="background:#ccc">' + label + '<button style="width:16px">×</button></span>').join('') };
  chips.onclick = ({ target }) => { held = held.filter((label) => label + '×' !== target.parentNode.textContent); show() };`;
const ADD_CHIP = 'held.push(label); show()';
const ticks = (pick) => ({
  row: `'<label style="display:block"><input type=checkbox ' + (held.includes(label) ? 'checked' : '') + '>' + label + '</label>'`,
  pick,
  more: `held = ['Chile', 'Peru']; var ticked = () => [...popup.querySelectorAll(':checked')].map((box) => box.parentNode.textContent)`,
});

test.each([
  ['bare elements', {}, ['Kenya']],
  [
    'a highlight that is called selected',
    { row: `'<div role=option aria-selected=' + !index + '>' + label + '</div>'` },
    ['Chile'],
  ],
  [
    'an option that is listed twice',
    { labels: `['Peru', 'Chile', 'Peru']`, row: `'<div data-value=' + label + '>' + label + '</div>'` },
    ['Peru'],
  ],
  [
    'an option whose name grows under the pointer',
    {
      row: `'<div role=option onmouseover="this.className = \`over\`">' + label + '</div>'`,
      more: `document.head.insertAdjacentHTML('beforeend', '<style>.over::after { content: " Press to select" }</style>')`,
    },
    ['Kenya'],
  ],
  ['a list that was open already', { more: 'w.onclick = () => popup.hidden ? draw() : shut(); draw()' }, ['Peru']],
  ['checkboxes, some of them ticked', ticks('held = ticked()'), ['Chile', 'Kenya']],
  [
    'checkboxes that count only after Apply',
    {
      ...ticks(`if (label === 'Apply') { held = ticked(); shut() }`),
      row: `${ticks('').row} + (index === 2 ? '<button>Apply</button>' : '')`,
    },
    ['Kenya'],
  ],
  [
    'chips, one of them unwanted',
    { control: SEARCH_BOX, pick: ADD_CHIP, more: `${CHIPS} held = ['Chile']; show()` },
    ['Kenya', 'Peru'],
  ],
  [
    'suggestions that are slow to come',
    {
      control: SEARCH_BOX,
      labels: `w.value ? fetch('/slow?ms=1700').then(() => ['Kenya']) : []`,
      pick: ADD_CHIP,
      more: CHIPS,
    },
    ['Kenya'],
  ],
  [
    'an offer to create a tag',
    {
      control: SEARCH_BOX,
      labels: `w.value ? ['Create "' + w.value + '"'] : ['Chile']`,
      pick: 'held.push(w.value); show(); shut()',
      more: CHIPS,
    },
    ['Atlantis'],
  ],
])('select sets a dropdown with %s, and closes it', async (_, settings, values) => {
  await yard.open(dropdown(settings));
  const receipt = await select(...values);
  expect(receipt.verified, receipt.text).toBe(true);
  expect(await resultOf('[held, popup.hidden]')).toEqual([values, true]);
});

test.each([
  [
    'keeps only what was typed',
    {
      control: SEARCH_BOX,
      labels: `w.value ? ['Kenya'] : []`,
      pick: 'shut()',
    },
    ['Kenya'],
  ],
  ['takes the neighbour', { pick: `w.textContent = 'Peru'; shut()` }, ['Kenya']],
  ['holds one value, and is given two', {}, ['Chile', 'Kenya']],
  ['drops its ticks as it closes', ticks(''), ['Kenya']],
  [
    'does not tell the native list behind it',
    { control: '<select hidden><option>Chile<option>Kenya</select><div id=w style="cursor:pointer">Chile</div>' },
    ['Kenya'],
  ],
])('select is a mismatch where the dropdown %s', async (_, settings, values) => {
  await yard.open(dropdown(settings));
  const receipt = await select(...values);
  expect(receipt.refusal, receipt.text).toMatchObject({ code: 'value_mismatch', sent: true });
});

test('a native list that stood at the option before is no sign of the choice', async () => {
  const control = '<select hidden><option>Chile<option>Kenya</select><div id=w style="cursor:pointer">Choose</div>';
  await yard.open(dropdown({ control, pick: 'shut()' }));
  expect((await select('Chile')).verified).toBe(false);
});

test('select types into a search box that is an editable element', async () => {
  const control = '<span id=chips></span><span id=w contenteditable style="display:inline-block;width:80px"></span>';
  const more = `${CHIPS} w.onkeydown = ({ key }) => { if (key !== 'Enter') return; held.push(w.textContent); w.textContent = ''; show(); return false }`;
  await yard.open(dropdown({ control, labels: '[]', more }));
  expect((await select('Atlantis')).verified).toBe(true);
  expect(await resultOf('held')).toEqual(['Atlantis']);
});

test('an old value that stays beside the new one is no success', async () => {
  const control = '<div id=w style="cursor:pointer"><i>Atlantis</i></div>';
  await yard.open(dropdown({ control, pick: `w.innerHTML += ' <i>' + label + '</i>'; shut()` }));
  expect((await select('Peru')).verified).toBe(false);
});

test('select on the button that removes a chip is taken for its dropdown', async () => {
  await yard.open(
    dropdown({ control: SEARCH_BOX, pick: ADD_CHIP, more: `${CHIPS} held = ['Chile']; show(); frame.onclick = draw` }),
  );
  await yard.must('select', { target: 'button', values: ['Chile', 'Peru'] });
  expect(await resultOf('held')).toEqual(['Chile', 'Peru']);
});

test('select reads an input that is slotted into its frame, and has a type of no known kind', async () => {
  const frame = '<template shadowrootmode=open><div style="border:1px solid"><slot></slot></div></template>';
  const control = `<div>${frame}<input id=w type=pick role=combobox style="border:0"></div>`;
  await yard.open(dropdown({ control, labels: `w.value ? ['Kenya'] : []`, pick: 'w.value = label; shut()' }));
  expect((await select('Kenya')).verified).toBe(true);
});

test('a prompt that holds the label is no sign of the choice', async () => {
  await yard.open(dropdown({ control: '<button id=w>Kenya or Peru?</button>', pick: 'shut()' }));
  expect((await select('Kenya')).verified).toBe(false);
});

test('a refusal halfway says what the widget holds by then', async () => {
  await yard.open(dropdown({ pick: `held.push(label); w.textContent = held.join(', ')` }));
  expect((await select('Peru', 'Mars')).refusal.message).toMatch(
    /no option "Mars"\. It was changed, and now shows "Peru"/,
  );
  expect(await resultOf('popup.hidden')).toBe(true);
});

test('Enter makes a tag, and submits no form', async () => {
  const more = `${CHIPS} w.onkeydown = ({ key }) => { if (key === 'Enter') { held.push(w.value); show() } }`;
  await yard.open(
    `<form onsubmit="window.sent = true; return false">${dropdown({ control: SEARCH_BOX, labels: '[]', more })}</form>`,
  );
  expect((await select('Atlantis')).verified).toBe(true);
  expect(await resultOf('[held, window.sent ?? false]')).toEqual([['Atlantis'], false]);
});

test('closing a list leaves the dialog around it open', async () => {
  const more = `onmousedown = ({ target }) => popup.contains(target) || shut(); document.querySelector('dialog').showModal()`;
  const settings = { pick: `held.push(label); w.textContent = held.join(', ')`, more };
  await yard.open(`<dialog style="height:200px;padding:40px">${dropdown(settings)}</dialog>`);
  expect((await select('Chile', 'Peru')).verified).toBe(true);
  expect(await resultOf(`[popup.hidden, document.querySelector('dialog').open]`)).toEqual([true, true]);
});

test('a dialog that the choice brings up is left for the caller', async () => {
  const pick = `w.textContent = label; shut(); document.querySelector('dialog').showModal()`;
  await yard.open(
    `${dropdown({ pick })}<dialog><p>Really?<button onclick="this.closest('dialog').close()">OK</button></dialog>`,
  );
  expect((await select('Peru')).text).toContain('Really?');
  expect(await resultOf(`document.querySelector('dialog').open`)).toBe(true);
});

test.each([
  ['its scroll bar', 'auto', ''],
  [
    'the wheel alone',
    'hidden',
    'popup.onwheel = (event) => { event.preventDefault(); popup.scrollTop += event.deltaY }',
  ],
])('select searches both ways in a virtual list that follows %s', async (_, overflow, wheel) => {
  const more = `Object.assign(popup.style, { height: '160px', overflow: '${overflow}' }); popup.innerHTML = '<div id=rows style="height:600px;box-sizing:border-box"></div>';
    popup.onscroll = () => { const first = popup.scrollTop / 20 | 0; rows.style.paddingTop = first * 20 + 'px';
      rows.innerHTML = Array.from({ length: Math.min(8, 30 - first) }, (_, i) => '<div style="height:20px">Floor ' + (first + i) + '</div>').join('') };
    w.onclick = () => { popup.hidden = false; popup.scrollTop = 300; popup.onscroll() }; ${wheel}`;
  await yard.open(dropdown({ more }));
  await select('Floor 3');
  expect(await resultOf('held')).toEqual(['Floor 3']);
});

test('select follows a path through a cascade', async () => {
  const pick = `held.push(label); if (held.length < 2) popup.insertAdjacentHTML('beforeend', '<div>Lima</div><div>Cusco</div>'); else { w.textContent = held.join(' / '); shut() }`;
  await yard.open(dropdown({ pick }));
  expect((await select('Peru > Cusco')).verified).toBe(true);
  expect(await resultOf('held')).toEqual(['Peru', 'Cusco']);
});

test.each(['width:4px', 'width:1px;opacity:0'])(
  'a dropdown with a search box of %s is one line, with its value',
  async (style) => {
    const control = `<span>Kenya</span><input role=combobox style="border:0;padding:0;${style}">`;
    const { text } = await yard.open(
      `<p>Country</p><div style="width:300px;border:1px solid;cursor:pointer">${control}</div>`,
    );
    expect(text).toMatch(/combobox "Country".*: Kenya$/);
    expect(text.match(/Kenya/g)).toHaveLength(1);
  },
);

test('fill-form takes several options for a list', async () => {
  await yard.open(dropdown(ticks('held = ticked()')));
  await yard.must('fill-form', { fields: [{ target: '#w', values: ['Kenya', 'Peru'] }] });
  expect(await resultOf('held')).toEqual(['Kenya', 'Peru']);
});
