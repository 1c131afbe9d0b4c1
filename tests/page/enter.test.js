import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { refOf, useYard } from '../support/yard.js';

const yard = useYard({ oneTab: true });
const resultOf = async (code) => (await yard.must('eval', { code })).value;
const bare = ({ text }) => text.replace(/ \[ref=e\d+\]/g, '');

describe('fill', () => {
  test('says little when all is well', async () => {
    await yard.open('<input aria-label=Name value=old>');
    expect(bare(await yard.must('fill', { target: 'input', text: 'Zoë 👩‍💻' }))).toBe('filled textbox "Name"');
    expect(await resultOf(`document.querySelector('input').value`)).toBe('Zoë 👩‍💻');
  });

  test('takes a field with a listener, in a frame of the same site', async () => {
    const { text } = await yard.open(
      `<iframe srcdoc="<textarea aria-label=Text onclick=0 oninput=parent.logged(this.value)></textarea>"></iframe><script>window.logged = log</script>`,
    );
    await yard.must('fill', { target: refOf(text, 'textbox'), text: 'Tape' });
    expect(await yard.site.logged()).toEqual(['Tape']);
  });

  test('reports a field that reformats', async () => {
    await yard.open(`<input aria-label=Card oninput="this.value = this.value.replace(/(\\d{4})(?=\\d)/g, '$1 ')">`);
    expect(bare(await yard.must('fill', { target: 'input', text: '42424242' }))).toBe(
      'filled textbox "Card", which holds it as "4242 4242"',
    );
  });

  test.each([
    ['cuts it', '<input oninput="this.value = this.value.slice(0, 3)">', 'abcdef', 'holds "abc"'],
    ['drops it later', `<input oninput="setTimeout(() => this.value = '', 100)">`, 'abcdef', 'holds nothing'],
    ['keeps the old text', `<input value=old oninput="this.value = 'old' + this.value">`, 'new', 'holds "oldnew"'],
    [
      'makes another number of it',
      `<input oninput="this.value = this.value.replace('.', '')">`,
      '12.50',
      'holds "1250"',
    ],
    ['adds a digit', `<input oninput="this.value += '0'">`, '10', 'holds "100"'],
    ['is too short for it', '<input maxlength=3>', 'abcdef', 'takes 3 characters'],
    ['holds one line', '<input>', 'a\nb', 'holds one line'],
    ['takes a number', '<input type=number>', 'ten', 'takes a number'],
    ['takes a date', '<input type=date>', '4 March', 'such as 2027-03-04'],
    ['has another scale', '<input type=range max=10>', '50', 'cannot hold "50"'],
  ])('fails where the field %s', async (_, html, text, cause) => {
    await yard.open(html);
    const receipt = await yard.call('fill', { target: 'input', text });
    expect(receipt.refusal?.code).toBe('value_mismatch');
    expect(receipt.text).toContain(cause);
    expect(receipt.text).not.toMatch(/^filled/m);
  });

  test('never repeats a password, even to say what was lost', async () => {
    await yard.open('<input type=password oninput="this.value = this.value.slice(0, 9)">');
    const receipt = await yard.call('fill', { target: 'input', text: 'canary-long-word' });
    expect(receipt.text).toContain('holds 9 characters');
    expect(JSON.stringify(receipt)).not.toContain('canary');
  });

  test('sends nothing to a field that steals the focus', async () => {
    await yard.open(`<input id=a onfocus="$('b').focus()"><input id=b aria-label=Chat>`);
    expect((await yard.call('fill', { target: '#a', text: 'private' })).text).toContain('which is on textbox "Chat"');
    expect(await resultOf(`$('b').value`)).toBe('');
  });

  test('takes its text from standard input, and can submit', async () => {
    await yard.open(`<form onsubmit="log(this.q.value); this.reset(); return false"><input name=q></form>`);
    expect((await yard.cli(['fill', 'input', '--stdin', '--submit'], { input: 'it\'s "$5"\n' })).status).toBe(0);
    expect(await yard.site.logged()).toEqual(['it\'s "$5"']);
  });
});

describe('type', () => {
  test('fails where keys are swallowed', async () => {
    await yard.open('<input onkeydown="return /\\d/.test(event.key)">');
    expect((await yard.call('type', { target: 'input', text: '1a2' })).refusal.code).toBe('value_mismatch');
  });

  test('fails where the field makes another number of the keys', async () => {
    await yard.open(`<input oninput="if (this.value === '10') this.value = '100'">`);
    expect((await yard.call('type', { target: 'input', text: '10' })).refusal.code).toBe('value_mismatch');
  });

  test('tells a suggestion from a changed value', async () => {
    await yard.open(`<input aria-label=City oninput="this.setRangeText('lin', 3, 3, 'select')">`);
    expect(bare(await yard.must('fill', { target: 'input', text: 'Ber' }))).toContain('which suggests "Berlin"');
  });

  test('stops when a dialog opens', async () => {
    await yard.open(`<input oninput="if (this.value === 'ab') alert('Stop')">`);
    expect((await yard.call('type', { target: 'input', text: 'abcdef' })).text).toContain('after 2 characters');
  });
});

test('fill-form sets fields of every kind, and stops at the first that it cannot', async () => {
  await yard.open(`<form id=f><input name=a><select name=b><option>x<option>y</select><input type=checkbox name=c>
    <input type=radio name=d value=r><input type=date name=e></form>`);
  const pairs = ['[name=a]', 'Ada', 'select', 'y', '[name=c]', 'true', '[name=d]', 'true', '[name=e]', '2027-03-04'];
  await yard.must('fill-form', { pairs });
  expect(await resultOf(`Object.fromEntries(new FormData($('f')))`)).toEqual({
    a: 'Ada',
    b: 'y',
    c: 'on',
    d: 'r',
    e: '2027-03-04',
  });
  const { text } = await yard.call('fill-form', { pairs: ['[name=a]', 'Bob', 'select', 'z', '[name=c]', 'false'] });
  expect(text).toMatch(/^refused \(not_found\).*\nfilled textbox.*\nnot started: \[name=c\]$/s);
});

describe('select', () => {
  const native = `<select id=s onchange="log(this.value)"><option value=a>New York<option value=b>New Delhi<option disabled>Oslo<option value=k>🇰🇪 Kenya +254</select>`;

  test.each([
    ['New Delhi', 'b'],
    ['b', 'b'],
    ['new  delhi', 'b'],
    ['Kenya', 'k'],
  ])('takes %j', async (value, chosen) => {
    await yard.open(native);
    await yard.must('select', { target: '#s', values: [value] });
    expect(await yard.site.logged()).toEqual([chosen]);
  });

  test.each([
    [['New'], 'not_found'],
    [['Oslo'], 'disabled'],
    [['Ken'], 'not_found'],
    [['a', 'b'], 'invalid_arguments'],
  ])('refuses %j as %s', async (values, code) => {
    await yard.open(native);
    expect((await yard.call('select', { target: '#s', values })).refusal.code).toBe(code);
    expect(await resultOf(`$('s').value`)).toBe('a');
  });

  test('fails where the page undoes the choice', async () => {
    await yard.open('<select onchange="this.selectedIndex = 0"><option>a<option>b</select>');
    expect((await yard.call('select', { target: 'select', values: ['b'] })).refusal.code).toBe('value_mismatch');
  });

  /** A widget whose list is made when it opens, at the end of the page. `options` is an expression. */
  const widget = ({ control, options = `['Chile', 'Kenya', 'Peru']`, pick, list = '' }) => `${control}<script>
    const w = $('w'); window.chosen = new Set(); let box;
    const close = () => { box?.remove(); w.ariaExpanded = false };
    const open = async () => {
      const labels = await ${options}; close(); w.ariaExpanded = true;
      document.body.insertAdjacentHTML('beforeend', '<div role=listbox ${list} style="max-height:90px;overflow:auto"></div>');
      box = document.body.lastChild;
      for (const label of labels) {
        const option = Object.assign(box.appendChild(document.createElement('div')), { role: 'option', textContent: label, ariaSelected: chosen.has(label) });
        option.onclick = () => { ${pick} };
      }
    };
    w.onclick = w.oninput = open; onkeydown = (event) => { if (event.key === 'Escape') close() };</script>`;
  const single = {
    control: '<div id=w role=combobox tabindex=0 aria-label=Country>Choose</div>',
    pick: 'w.textContent = label; close()',
  };

  test('opens a widget, waits for its options, and picks one far down its list', async () => {
    await yard.open(
      widget({
        ...single,
        options: `fetch('/slow?ms=200').then(() => Array.from({ length: 40 }, (_, i) => 'Zone ' + i))`,
      }),
    );
    expect(bare(await yard.must('select', { target: '#w', values: ['Zone 33'] }))).toMatch(
      /^selected "Zone 33" in combobox "Country"\n~ combobox "Country".*: Zone 33$/,
    );
  });

  test('names a widget’s options if none fits, and closes it again', async () => {
    await yard.open(widget(single));
    expect((await yard.call('select', { target: '#w', values: ['Mars'] })).refusal.next).toBe(
      'choose from "Chile", "Kenya", "Peru"',
    );
    expect(await resultOf('w.ariaExpanded')).toBe('false');
  });

  test('fails where a widget ignores the click', async () => {
    await yard.open(widget({ ...single, pick: 'close()' }));
    expect((await yard.call('select', { target: '#w', values: ['Peru'] })).refusal.code).toBe('value_mismatch');
  });

  test('takes no option for a part of its label, and no rival for the choice', async () => {
    await yard.open(widget({ ...single, options: `['Pending', 'Not approved']` }));
    expect((await yard.call('select', { target: '#w', values: ['Approved'] })).refusal.next).toBe(
      'choose from "Not approved", "Pending"',
    );
    expect(await resultOf('w.textContent')).toBe('Choose');
    const pick = `w.textContent = 'Not approved'; close()`;
    await yard.open(widget({ ...single, options: `['Approved', 'Not approved']`, pick }));
    expect((await yard.call('select', { target: '#w', values: ['Approved'] })).refusal.code).toBe('value_mismatch');
  });

  test('takes an option by its title, without its description', async () => {
    await yard.open(`<div role=listbox onclick="log(event.target.closest('[id]').id); event.target.closest('[id]').ariaSelected = true">
      <div role=option id=a><div>Admin</div><small>More than an editor</small></div><div role=option id=e><div>Editor</div><small>Writes</small></div></div>`);
    await yard.must('select', { target: '[role=listbox]', values: ['Editor'] });
    expect(await yard.site.logged(1)).toEqual(['e']);
  });

  test('types into a widget that only lists what was typed', async () => {
    const options = `['Chile', 'Kenya'].filter((name) => w.value && name.startsWith(w.value))`;
    await yard.open(
      widget({
        control: '<input id=w role=combobox aria-label=Country>',
        options,
        pick: 'w.value = label; log(label); close()',
      }),
    );
    await yard.must('select', { target: '#w', values: ['Kenya'] });
    expect(await yard.site.logged()).toEqual(['Kenya']);
  });

  test('is what fill-form does with a combobox that offers the text, and any other keeps it as typed', async () => {
    await yard.open(
      widget({
        control: '<input id=w role=combobox aria-label=Country>',
        pick: `w.value = ''; w.after(label); log(label); close()`,
      }).replace('<input', '<p><input'),
    );
    await yard.must('fill-form', { pairs: ['#w', 'Kenya'] });
    expect(await yard.site.logged()).toEqual(['Kenya']);
    await yard.must('fill-form', { pairs: ['#w', 'Atlantis'] });
    expect(await resultOf('w.value')).toBe('Atlantis');
  });

  test('takes the links that a button brings up for its options', async () => {
    await yard.open(`<button onclick="$('m').hidden = false">Type</button>
      <div id=m class=options hidden onclick="log(event.target.text); this.hidden = true"><a href=#>number</a> <a href=#>string</a></div>`);
    await yard.must('select', { target: 'button', values: ['string'] });
    expect(await yard.site.logged()).toEqual(['string']);
  });

  test('makes several values a widget’s whole choice', async () => {
    const pick =
      'chosen.delete(label) || chosen.add(label); option.ariaSelected = chosen.has(label); w.textContent = [...chosen].join(", ")';
    await yard.open(widget({ ...single, pick, list: 'aria-multiselectable=true' }));
    await yard.must('select', { target: '#w', values: ['Chile', 'Kenya'] });
    await yard.must('select', { target: '#w', values: ['Kenya', 'Peru'] });
    expect(await resultOf('[[...chosen], w.ariaExpanded]')).toEqual([['Kenya', 'Peru'], 'false']);
  });
});

describe('files', () => {
  const report = 'log([...this.files].map((file) => file.name + file.size).join())';

  test.each([
    ['the input', `<input id=x type=file onchange="${report}">`],
    ['its label', `<label id=x for=f>Attach</label><input id=f type=file hidden onchange="${report}">`],
    [
      'a button whose input is in no document',
      `<button id=x onclick="Object.assign(document.createElement('input'), { type: 'file', onchange() { ${report} } }).click()">Attach</button>`,
    ],
  ])('are uploaded through %s, from the caller’s folder', async (_, html) => {
    yard.home.write('a b.txt', 'four');
    await yard.open(html);
    const { stdout } = await yard.cli(['upload', '#x', 'a b.txt']);
    expect(stdout).not.toContain('chooser is open');
    expect(await yard.site.logged()).toEqual(['a b.txt4']);
  });

  test('answer the chooser that a click opened', async () => {
    const files = [yard.home.write('1.txt', 'x'), yard.home.write('2.txt', 'yy')];
    await yard.open(`<input type=file multiple onchange="${report}">`);
    expect((await yard.call('upload', { target: 'chooser', files })).refusal.code).toBe('not_found');
    expect((await yard.must('click', { target: 'input' })).text).toContain('a file chooser is open');
    await yard.must('browser_file_upload', { paths: files });
    expect(await yard.site.logged()).toEqual(['1.txt1,2.txt2']);
  });

  test('are checked first', async () => {
    const file = yard.home.write('1.txt', 'x');
    await yard.open(`<input type=file onchange="${report}">`);
    for (const files of [['absent.txt'], [file, file]]) {
      expect((await yard.call('upload', { target: 'input', files })).refusal.code).toBe('invalid_arguments');
    }
  });

  test('and data can be dropped where the page takes them, and nowhere else', async () => {
    const files = [yard.home.write('1.txt', 'x')];
    const { tab } = await yard.open(`<h1>Elsewhere</h1><p id=z ondragover="return false"
      ondrop="log([event.dataTransfer.files[0]?.name, event.dataTransfer.getData('text/plain')]); return false">Zone</p>`);
    expect(await yard.call('drop', { target: 'h1', files })).toMatchObject({ refusal: { code: 'unsupported' }, tab });
    await yard.must('drop', { target: '#z', files });
    await yard.must('drop', { target: '#z', data: { 'text/plain': 'hello' } });
    expect(await yard.site.logged(2)).toEqual([
      ['1.txt', ''],
      [null, 'hello'],
    ]);
  });

  test('that are downloaded twice get two names', async () => {
    const { text } = await yard.open(`<a href="data:text/plain,abc" download="r.txt">Get</a>`);
    const first = await yard.must('click', { target: refOf(text, 'Get') });
    const second = await yard.must('click', { target: refOf(text, 'Get') });
    expect(first.files[0]).not.toBe(second.files[0]);
    expect([first, second].map(({ files }) => fs.readFileSync(files[0], 'utf8'))).toEqual(['abc', 'abc']);
  });
});

test('a drag to a place that does not take it is refused, and leaves the pointer free', async () => {
  await yard.open(
    `<p id=a draggable=true ondragend="log(event.dataTransfer.dropEffect)">Card</p><h1 style="margin-top:99px">Wall</h1><button onclick="log('click')">Go</button>`,
  );
  expect((await yard.call('drag', { from: '#a', to: 'h1' })).refusal.code).toBe('unsupported');
  await yard.must('click', { target: 'button' });
  expect(await yard.site.logged(2)).toEqual(['none', 'click']);
});
