import { describe, expect, test } from 'vitest';
import { refOf, useYard } from '../support/yard.js';

const yard = useYard({ oneTab: true });
const resultOf = async (code) => (await yard.must('eval', { code })).value;
const fill = (text, target = '#w') => yard.call('fill', { target, text });
const UNSEEN = 'position:absolute;width:1px;height:1px;overflow:hidden;clip-path:inset(50%)';

/** Fills the page's widget, and expects a verified receipt and this value in the app's `held`. */
async function expectSet(html, text, held = text) {
  await yard.open(html);
  const receipt = await fill(text);
  expect(receipt.verified, receipt.text).toBe(true);
  expect(await resultOf('held')).toEqual(held);
  return receipt;
}

describe('a field is set that', () => {
  test.each([
    ['commits as a key comes up', '<input id=w onkeyup="held = value">', 'Ada'],
    ['commits as it is left', '<input id=w onchange="held = value">', 'Ada'],
    ['is a native slider that commits as a key comes up', '<input id=w type=range onkeyup="held = value">', '70'],
    [
      'is a mask that takes only keys',
      `<input id=w value=__-__ oninput="value = '__-__'" onkeypress="held = value = value.replace('_', event.key); return false">`,
      '1234',
      '12-34',
    ],
    [
      'turns its text into tags',
      `<p><span id=t></span><input id=w oninput="held = value.split(','); t.innerHTML = held.map((tag) => '<b>' + tag + '</b>').join(''); value = ''">`,
      'tea,rice',
      ['tea', 'rice'],
    ],
    [
      'is a row of boxes',
      `<p oninput="held = [...children].map((box) => box.value).join(''); setTimeout(() => event.target.nextSibling?.focus(), 20)"><input id=w maxlength=1 value=9>${'<input maxlength=1>'.repeat(3)}</p>`,
      '4071',
    ],
    [
      'is a rating',
      `<p id=w role=radiogroup onchange="held = event.target.value">${[5, 4, 3, 2, 1].map((n) => `<input type=radio name=r value=${n} aria-label="${n} stars">`).join('')}</p>`,
      '4',
    ],
    [
      'is a grid’s cell',
      `<table role=grid><tr><td id=w role=gridcell tabindex=-1 ondblclick="innerHTML = '<input>'; firstChild.focus()" onkeydown="if (event.key === 'Enter') held = textContent = firstChild.value">Oslo<td>7</table>`,
      'Bergen',
    ],
  ])('%s', (_, html, text, held = text) => expectSet(`<script>var held</script>${html}`, text, held));

  test('reads its number as it is left, and a number that it cuts is a mismatch', async () => {
    await yard.open('<input id=w role=spinbutton onkeydown=0 onblur="value = Math.min(value, 99)">');
    expect((await fill('250')).text).toContain('holds "99"');
  });
});

describe('a slider', () => {
  const slider = ({
    max = 100,
    step = 1,
    keys = true,
  }) => `<div style="position:relative;width:400px;height:20px;margin:20px;background:#ccc">
    <div id=w role=slider tabindex=0 aria-label=Price aria-valuemin=0 aria-valuemax=${max} style="position:absolute;width:20px;height:20px;margin-left:-10px;background:red"></div></div><script>
    var held, now, dragging; const move = (to) => { w.ariaValueNow = now = Math.max(0, Math.min(${max}, Math.round(to / ${step}) * ${step})); w.style.left = now / ${max} * 400 + 'px' }; move(10);
    if (${keys}) w.onkeydown = ({ key }) => move(now + { ArrowRight: ${step}, ArrowLeft: -${step} }[key]);
    w.onpointerdown = () => { dragging = true }; onpointermove = ({ x }) => dragging && move((x - 28) / 400 * ${max});
    onkeyup = onpointerup = () => { held = String(now); dragging = false }</script>`;

  test('goes by its keys', () => expectSet(slider({}), '37'));
  test('is dragged where it has no keys', () => expectSet(slider({ keys: false }), '70'));
  test('is clicked on its track where it follows no mouse', () => {
    const tapOnly =
      '<script>w.onpointerdown = null; w.parentNode.onclick = ({ x }) => { move((x - 28) / 4); held = String(now) }</script>';
    return expectSet(slider({ keys: false }) + tapOnly, '70');
  });
  test('is dragged a long way, and ends by its keys', () => expectSet(slider({ max: 5000 }), '4321'));

  test('with two thumbs has a line for each, and moves the one that is named', async () => {
    const thumb = (now) =>
      `<b role=slider tabindex=0 aria-valuenow=${now} onkeydown="ariaValueNow -= event.key === 'ArrowLeft' ? 1 : -1">o</b>`;
    const { text } = await yard.open(`<p>${thumb(20)}${thumb(80)}</p>`);
    await yard.must('fill', { target: refOf(text, /slider.*: 80/), text: '75' });
    expect(await resultOf(`[...document.querySelectorAll('b')].map((b) => b.ariaValueNow)`)).toEqual(['20', '75']);
  });

  test('refuses a number off its scale, and says where it stops short of one between its steps', async () => {
    await yard.open(slider({ step: 10 }));
    expect((await fill('250')).refusal).toMatchObject({ code: 'value_mismatch', sent: false });
    expect((await fill('42')).refusal.message).toContain('no nearer than "40"');
  });

  test('and a checkbox whose inputs are drawn by twins are listed and set', async () => {
    const twin = (input) =>
      `<div style="position:relative;width:20px;height:20px;background:red" onclick="firstChild.click()">${input}</div>`;
    const { text } = await yard.open(
      twin(`<input type=range aria-label=Seats value=10 style="${UNSEEN}">`) +
        twin(`<input type=checkbox aria-label=Aisle style="${UNSEEN}">`),
    );
    await yard.must('fill-form', {
      pairs: [refOf(text, 'slider "Seats"'), '14', refOf(text, 'checkbox "Aisle"'), 'true'],
    });
    expect(
      await resultOf(`[document.querySelector('[type=range]').value, !!document.querySelector(':checked')]`),
    ).toEqual(['14', true]);
  });
});

describe('a date', () => {
  /** A picker that shows March 2027, and writes day, month and year. `take` is what a click on a day does. */
  const picker = ({
    field = '<input id=w readonly>',
    take = 'held = iso; w.value = text; popup.hidden = true',
    lang = 'en',
    hidden = 'hidden',
  }) =>
    `<html lang=${lang}>${field}<div id=popup ${hidden} style="position:absolute;width:280px;background:#eee"></div><script>
    var held, month = 2027 * 12 + 2; const dayAt = (day) => new Date(month / 12 | 0, month % 12, day);
    const draw = (by) => { month += by; popup.innerHTML = [-12, -1, 0, 1, 12].map((by) => by ? '<button onclick="draw(' + by + ')" style="width:30px;height:20px"></button>' :
      '<span style="display:inline-block;width:150px">' + dayAt(1).toLocaleString('${lang}', { month: 'long', year: 'numeric' }) + '</span>').join('') + '<br>' +
      Array.from({ length: 42 }, (_, i) => '<span style="display:inline-block;width:40px" aria-disabled=' + (i === 15) + ' onclick="pick(this, ' + (i - 2) + ')">' + dayAt(i - 2).getDate() + '</span>').join('') };
    const pick = (cell, day) => { const [iso, text] = ['sv', 'en-GB'].map((form) => dayAt(day).toLocaleDateString(form)); ${take} };
    draw(0); if (window.w) w.onclick = () => { popup.hidden = false }</script>`;

  test('is picked from a calendar, years away, and told in the field’s own form', async () => {
    expect((await expectSet(picker({}), '2031-01-30')).text).toContain('holds it as "30/01/2031"');
  });
  test('is reached through the overview of years, where buttons turn only months', () => {
    const overview = `<style>#popup button:first-of-type, #popup button:last-of-type { display: none } #popup span { cursor: pointer }</style><script>
      popup.addEventListener('click', ({ target: { textContent: text } }) => {
        if (/ \\d{4}/.test(text)) popup.innerHTML = Array.from({ length: 50 }, (_, i) => '<b>' + (1980 + i) + '</b>').join(' ');
        else if (/^\\d{4}$/.test(text)) { month = text * 12 + 2; draw(0) }
      })</script>`;
    return expectSet(picker({}) + overview, '1987-04-05');
  });
  test('is picked in another language', () => expectSet(picker({ lang: 'de' }), '2026-12-02'));
  test('is picked where typing would show it, and commit nothing', () =>
    expectSet(picker({ field: '<input id=w>' }), '2027-04-05'));
  test('is picked in a calendar that comes only with the text', () =>
    expectSet(
      `${picker({ field: '<input id=w>' })}<script>w.oninput = w.onclick; w.onclick = null</script>`,
      '2027-04-05',
    ));
  test('range takes two clicks', () =>
    expectSet(
      picker({ take: `held = [...held ?? [], iso]; w.value = held.join(' to '); popup.hidden = held.length > 1` }),
      '2027-03-20/2027-04-02',
      ['2027-03-20', '2027-04-02'],
    ));

  test('is picked in a calendar that stands alone', async () => {
    await yard.open(picker({ field: '', hidden: '', take: 'held = iso; cell.ariaSelected = true' }));
    expect((await fill('2027-05-06', '#popup')).verified).toBe(true);
    expect(await resultOf('held')).toBe('2027-05-06');
  });

  test('that is disabled is refused, and one that the field does not take is a mismatch', async () => {
    await yard.open(picker({ take: `w.value = '01/01/2027'; popup.hidden = true` }));
    expect((await fill('2027-03-14')).refusal.code).toBe('value_mismatch');
    expect((await fill('2027-03-13')).refusal.code).toBe('disabled');
  });

  test('with a time is not verified where the picker shows no sign of having understood the text', async () => {
    await yard.open(picker({ field: '<input id=w>', take: `w.value = text + ' 00:00'` }));
    expect((await fill('2027-03-20T14:30')).text).toContain('no sign that the app has taken it');
  });

  test('is typed in the form that the placeholder names', () =>
    expectSet('<input id=w placeholder=MM/DD/YYYY oninput="held = value">', '2027-03-04', '03/04/2027'));
  test('stays as it is in a plain field', () => expectSet('<input id=w oninput="held = value">', '2027-03-04'));

  test('and a time are typed into segments', () => {
    const segment = (unit) =>
      `<span role=spinbutton tabindex=0 aria-label="${unit}" onfocus="this.typed = ''" onkeypress="textContent = this.typed += event.key">--</span>`;
    const html = `<div id=w role=group onkeyup="held = innerText">${['Day', 'Month', 'Year', 'Hour', 'Minute', 'AM/PM'].map(segment).join(' ')}</div>`;
    return expectSet(html, '2027-03-04T14:30', '04 03 2027 02 30 P');
  });

  test('is a target in a month’s grid, with its events under it', async () => {
    const { text } = await yard.open(
      `<table role=grid><tr><td role=gridcell data-date=2027-03-04>4<td role=gridcell data-date=2027-03-05>5 <a href=#e>Review</a></table>`,
    );
    expect(text).toMatch(/gridcell "2027-03-04" \[ref=.*\n.*gridcell "2027-03-05" \[ref=[\s\S]*link "Review"/);
  });
});

describe('a terminal', () => {
  const terminal = `<div style="position:relative;width:300px;height:60px;font:15px/20px monospace"><div id=bar style="position:absolute;inset:0;overflow-y:scroll"><div id=sheet></div></div>
    <textarea aria-label="Terminal input" id=k style="position:absolute;opacity:0;left:-9999em"></textarea><div id=rows></div></div><script>
    const lines = [...Array.from({ length: 7 }, (_, i) => 'line ' + i), '$ '];
    bar.onscroll = () => { rows.innerHTML = lines.slice(bar.scrollTop / 20).slice(0, 3).map((line) => '<div>' + line + '</div>').join('') };
    const draw = () => { sheet.style.height = lines.length * 20 + 'px'; bar.scrollTop = 1e4; bar.onscroll() }; draw();
    k.onkeydown = ({ key }) => { if (key === 'Enter') lines.push('$ '); else lines[lines.length - 1] += key; draw(); return false }</script>`;

  test('is listed, takes a command, and is read with its scrollback', async () => {
    const target = refOf((await yard.open(terminal)).text, 'textbox "Terminal input"');
    expect((await yard.must('type', { target, text: 'ls', submit: true })).verified).toBe(true);
    expect((await yard.must('read', { target })).value).toMatch(/^line 0\nline 1\n[\s\S]*line 6\n\$ ls\n\$$/);
  });
});

describe('select-text', () => {
  const editor = '<div id=w contenteditable><p>Pay the cat by <i>next</i> Friday</p><p>A category, and a cat</p></div>';

  test('selects words across elements, for a key to format', async () => {
    await yard.open(editor);
    await yard.must('select-text', { target: '#w', text: 'by next Fri' });
    await yard.must('press', { key: 'ControlOrMeta+b' });
    expect(await resultOf(`[...w.querySelectorAll('b')].map((b) => b.textContent).join('')`)).toBe('by next Fri');
  });

  test('refuses words that stand in several places, until one is named', async () => {
    await yard.open(editor);
    expect((await yard.call('select-text', { target: '#w', text: 'cat' })).refusal).toMatchObject({
      code: 'ambiguous',
      sent: false,
    });
    await yard.must('select-text', { target: '#w', text: 'cat', nth: 2 });
    expect(await resultOf('getSelection().anchorOffset')).toBe(18);
  });
});
