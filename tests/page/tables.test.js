// Snapshots, `read` and `extract` put each value where the browser does, and keep apart what is apart on screen.
import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { refOf, useYard } from '../support/yard.js';

const yard = useYard({ oneTab: true });
const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('');
const textOf = async (command, args, options) => (await yard.must(command, args, options)).text;
const answer = async (command, args, options) => (await yard.must(command, args, options)).value;
const bare = (text) => text.replace(/ \[ref=e\d+\]/g, '');
const READERS = [['snapshot'], ['read'], ['extract', { target: 'body' }]];

describe('random tables', () => {
  const COLUMNS = 20;
  const CONTENTS = {
    plain: (word) => word(),
    empty: () => '',
    broken: (word) => `${word()}<br>${word()}`,
    blocks: (word) => `<div>${word()}</div><p>${word()}</p>`,
    heading: (word) => `<h4>${word()}</h4>${word()}`,
    link: (word) => `<a href=#>${word()}</a>`,
    mixed: (word) => `${word()} <a href=#>${word()}</a>`,
  };
  const cell = fc.record({
    content: fc.constantFrom('plain', ...Object.keys(CONTENTS)),
    colspan: fc.constantFrom(1, 1, 1, 2, 3),
    rowspan: fc.constantFrom(1, 1, 1, 1, 2, 3, 0),
    style: fc.constantFrom('', '', '', '', '', '', 'display:none', 'visibility:hidden'),
  });
  const row = fc.record({
    cells: fc.array(cell, { minLength: 1, maxLength: 4 }),
    opens: fc.constantFrom('<tr>', '<tr>', '<tr>', '<tr>', '<tbody><tr>', '<tr hidden>'),
  });
  const tables = fc.array(row, { minLength: 2, maxLength: 5 }).map((rows) => {
    let count = 0;
    const word = () => `v${count++}v`;
    // A cell that is wider than the room beside one from above would overlap it, and no reader could tell them apart.
    const mayBeWide = (top) => !rows.slice(0, top).some(({ cells }) => cells.some(({ rowspan }) => rowspan !== 1));
    const cellOf = ({ content, colspan, rowspan, style }, top) =>
      `<td colspan=${mayBeWide(top) ? colspan : 1} rowspan=${rowspan} style="${style}">${CONTENTS[content](word)}`;
    const body = rows.map(({ cells, opens }, top) => opens + cells.map((one) => cellOf(one, top)).join('')).join('');
    return `<table><thead><tr>${repeat(COLUMNS, (i) => `<th>H${i}`)}</thead>${body}<tbody><tr><td>end</table>`;
  });

  /** For each value that shows, the header whose left edge its cell shares. */
  const LAID_OUT = `Object.fromEntries([...document.querySelectorAll('td')]
    .filter((cell) => cell.checkVisibility({ visibilityProperty: true }))
    .flatMap((cell) => (cell.innerHTML.match(/v\\d+v/g) ?? []).map((word) =>
      [word, [...document.querySelectorAll('th')].find((header) => header.offsetLeft === cell.offsetLeft).textContent])))`;

  /** For each value in rows of cells, the header of the first place in which it stands as a word by itself. */
  function placesIn([headers, ...rows]) {
    const places = {};
    for (const cells of rows)
      for (const [column, text] of cells.entries())
        for (const word of text.match(/\bv\d+v\b/g) ?? []) places[word] ??= headers[column].trim();
    return places;
  }

  /** A row's links that its line does not name fill its blank places in their order. */
  function snapshotRows(text) {
    return bare(text)
      .split(/^ {2}- (?=row|link)/m)
      .slice(1)
      .map((lines) => {
        const cells = (/^row: (.*)/.exec(lines)?.[1] ?? '').split('|');
        for (const [, name] of lines.matchAll(/(?:link|heading) "(\w+)"/g)) {
          const blank = cells.findIndex((words) => !words.trim());
          if (!cells.join().includes(name)) cells[blank < 0 ? cells.length : blank] = name;
        }
        return cells;
      });
  }

  test('have each value under the header that the layout gives it', async () => {
    await yard.open('<p>');
    const property = fc.asyncProperty(tables, async (html) => {
      const laidOut = await answer('eval', {
        code: `(document.body.innerHTML = ${JSON.stringify(html)}, ${LAID_OUT})`,
      });
      const records = await answer('extract', { target: 'table' });
      const lines = (await answer('read')).split('\n');
      const snapshot = await textOf('snapshot');
      const places = {
        snapshot: placesIn(snapshotRows(snapshot)),
        read: placesIn(lines.map((line) => line.slice(1).split('|'))),
        extract: placesIn([Object.keys(records[0]), ...records.map(Object.values)]),
      };
      expect(places, snapshot).toEqual({ snapshot: laidOut, read: laidOut, extract: laidOut });
    });
    const { TEST_SEED = 1, TEST_TABLES = 30 } = process.env;
    await fc.assert(property, { seed: Number(TEST_SEED), numRuns: Number(TEST_TABLES), endOnFailure: true });
  }, 600_000);
});

describe('text', () => {
  test.each([
    ['$19<sup>99</sup>', '$19^99'],
    ['$19<span style="font-size:60%;position:relative;top:-6px">99</span>', '$19^99'],
    ['1<sup>st</sup> H<sub>2</sub>O 10<span>0</span>', '1st H2O 100'],
    ['<s>$29</s> $19', '~~$29~~ $19'],
    ['<span style="text-decoration:line-through">was <span>29</span></span>19', '~~was 29~~19'],
    ['<span>3</span><span style="margin-left:9px">4</span><span>5</span>', '3 45'],
  ])('%s reads %s everywhere', async (html, text) => {
    await yard.open(`<table><tr><th>Item<th>Price<tr><td>Lamp<td>${html}</table>`);
    for (const [command, args] of READERS) expect(await textOf(command, args), command).toContain(text);
  });

  test('a link keeps the browser’s name, and has its marks as its value', async () => {
    const { text } = await yard.open('<a href=#>Lamp $19<sup>99</sup></a>');
    expect(bare(text)).toContain('- link "Lamp $1999": Lamp $19^99');
  });

  test('a list has its own numbers', async () => {
    const { text } = await yard.open('<ol start=4><li>Cut<li value=9>Fold<ul><li>Twice</ul><li>Glue</ol>');
    expect(text).toMatch(/4\. Cut.*9\. Fold.*10\. Glue/s);
    expect(await answer('read')).toBe('4. Cut\n9. Fold\n   - Twice\n10. Glue');
  });

  test('code cannot close its fence', async () => {
    await yard.open('<pre>a\n```\n# b</pre><p><code>`c`</code>');
    expect(await answer('read')).toBe('````\na\n```\n# b\n````\n\n`` `c` ``');
  });

  test('is read at any depth', async () => {
    await yard.open(`<div id=r></div><script>let e = r;
      for (let i = 0; i < 2200; i++) { e = e.appendChild(document.createElement('div')); if (i % 500 === 0) e.append('level ' + i) }
      e.innerHTML = '<button onclick="log(1)">Bottom</button>'</script>`);
    for (const command of ['snapshot', 'read']) expect(await textOf(command)).toMatch(/level 0.*level 2000.*Bottom/s);
    await yard.must('wait', { text: 'level 2000' });
    await yard.must('click', { target: 'text=Bottom' });
    expect(await yard.site.logged(1)).toEqual([1]);
  });
});

describe('a grid', () => {
  const VIRTUAL = `<div id=around><div id=g role=grid aria-rowcount=31 aria-colcount=9 style="width:400px;height:200px;overflow:auto">
    <div id=b style="position:relative;width:900px;height:620px"></div></div></div><script>
    const near = (from, count, most) => Array.from({ length: count }, (_, i) => from + i).filter((i) => i < most);
    const row = (r) => '<div role=row aria-rowindex=' + (r + 1) + ' style="position:absolute;top:' + r * 20 + 'px">' + near(g.scrollLeft / 100 | 0, 5, 9).map((c) =>
      '<div role=' + (r ? 'gridcell' : 'columnheader') + ' aria-colindex=' + (c + 1) + ' style="position:absolute;left:' + c * 100 + 'px">' + 'abcdefghi'[c] + (r || '') + '</div>').join('') + '</div>';
    (g.onscroll = () => b.innerHTML = [0, ...near((g.scrollTop / 20 | 0) || 1, 12, 31)].map(row).join(''))()</script>`;

  test('that draws only a part says so to every reader, and is read whole by scrolling', async () => {
    expect((await yard.open(VIRTUAL)).text).toContain('[drawn rows=13/31] [drawn columns=5/9]');
    expect(await textOf('find', { text: 'i30' })).toMatch(/^0 matches\n… only a part of grid .* --scroll$/);
    expect(await answer('read')).toContain('(drawn rows=13/31, drawn columns=5/9;');
    expect(await textOf('extract', { target: '#around' })).toContain('12 of the 30 rows and 5 of the 9 columns');
    const { value, partial } = await yard.must('extract', { target: '#around', scroll: true });
    const recordAt = (_, i) => Object.fromEntries([...'abcdefghi'].map((name) => [name, name + (i + 1)]));
    expect([JSON.stringify(value), partial]).toEqual([JSON.stringify(Array.from({ length: 30 }, recordAt)), undefined]);
  });

  test('that declares nothing is known by the room around its rows', async () => {
    await yard.open(
      `<div id=v style="height:99px;overflow:auto"><div style="height:9000px">${repeat(6, (i) => `<p>Row ${i}`)}`,
    );
    expect(await textOf('extract', { target: '#v' })).toContain('use --scroll');
  });

  test('with pinned columns has one record for each row', async () => {
    const part = (row, column, text) =>
      `<div role=row aria-rowindex=${row}><div role=${row > 1 ? 'gridcell' : 'columnheader'} aria-colindex=${column}>${text}</div></div>`;
    await yard.open(
      `<div role=grid>${part(1, 1, 'Id')}${part(3, 1, 'B')}${part(2, 1, 'A')}${part(1, 2, 'Sum')}${part(2, 2, 5)}${part(3, 2, 7)}`,
    );
    expect(await textOf('extract', { target: 'grid' })).toBe('2 rows\nId,Sum\nA,5\nB,7');
  });

  test('has no data in its filters, and a checkbox’s state in its cell', async () => {
    await yard.open(`<table><tr><th>Name<th>Paid<tr><td><input placeholder=Filter><td><select><option>All</select>
      <tr><td>Ann<td><input type=checkbox checked aria-label="Press Space to toggle"></table>`);
    expect(await answer('extract', { target: 'table' })).toEqual([{ Name: 'Ann', Paid: 'true' }]);
  });

  test('in a canvas is read', async () => {
    const { text } = await yard.open('<canvas><table><tr><th>City<th>Sales<tr><td>Oslo<td>7</table></canvas>');
    expect(text).toContain('[extract gives its table]');
    expect(await answer('extract', { target: 'canvas' })).toEqual([{ City: 'Oslo', Sales: '7' }]);
    expect(await answer('read')).toContain('| Oslo | 7 |');
  });
});

test('extract takes its format from the file’s name', async () => {
  await yard.open(`<table><tr><th>Id<th>Note${repeat(40, (i) => `<tr><td>${i}<td>a, b`)}</table>`);
  const written = async (output) =>
    fs.readFileSync((await yard.must('extract', { target: 'table', output })).files[0], 'utf8');
  expect(await written('rows.TSV')).toMatch(/^Id\tNote\r\n0\ta, b\r\n/);
  expect(JSON.parse(await written('rows.JSON'))).toHaveLength(40);
  expect((await yard.call('extract', { target: 'table', output: 'rows.xlsx' })).refusal.code).toBe('invalid_arguments');
});

describe('context', () => {
  test('a row is not named by a command that every row has', async () => {
    const row = (name) => `<tr><td><a href=#>Edit</a><td>${name}<td><button>Pay</button>`;
    await yard.open(`<table>${row('Ann')}${row('Bob')}</table>`);
    expect((await yard.call('click', { target: 'button "Pay"' })).text.match(/ in ".*"/g)).toEqual([
      ' in "Ann"',
      ' in "Bob"',
    ]);
  });

  test('one of several like things is not in the first of them', async () => {
    const column = (...names) => `<div>${names.map((name) => `<p style="cursor:pointer">${name}</p>`).join('')}</div>`;
    await yard.open(column('Austria', 'Belgium', 'Croatia') + column('Chile', 'Peru', 'Cuba'));
    expect(await textOf('click', { target: 'text=Belgium' })).not.toContain('Austria');
  });

  test('a control is not in the first words of the pane around it', async () => {
    const pane = (words, more) => `<div style="height:90vh"><p>${words}</p>${more}</div>`;
    await yard.open(pane('Sensors', '<button>Add</button>') + pane('Help', ''));
    expect(await textOf('click', { target: 'button' })).not.toContain('Sensors');
  });

  test('a field takes its column’s header, and not the value beside it', async () => {
    const { text } = await yard.open('<table><tr><th>City<th>Status<tr><td>Oslo<td><input></table>');
    expect(bare(text)).toContain('- textbox "Status" [guessed]');
  });
});

describe('few lines', () => {
  test('a dropdown that has come and gone is no message', async () => {
    await yard.open(`<button onclick="document.body.insertAdjacentHTML('beforeend',
      '<div id=p style=position:fixed><div role=listbox><p role=option>Red</div></div>'); setTimeout(() => $('p').remove(), 30)">Pick</button>`);
    expect(await textOf('click', { target: 'button' })).not.toContain('briefly');
  });

  test('a picture that its caption names has none, and no field takes another’s label', async () => {
    const { text } =
      await yard.open(`<p><img alt=New> New</p><input type=checkbox id=all><label for=all>Check all</label>
      <select name=action><option>Drop</select>`);
    expect(bare(text)).toMatch(/\n- text: New\n- checkbox "Check all"\n- combobox "action"/);
    expect(text).not.toContain('img');
  });

  test('a closed list gives its count and its choice, and its options on request', async () => {
    const { text } = await yard.open(
      '<select aria-label=Size><option>Small<option selected>Large<option>Huge</select>',
    );
    expect(bare(text)).toMatch(/- combobox "Size" \[options=3\]: Large$/);
    expect(await textOf('snapshot', { scope: refOf(text, 'Size') })).toContain('- option "Huge"');
    expect(bare(await textOf('find', { text: 'huge' }))).toContain('- combobox "Size": Large\n  - option "Huge"');
  });

  test('a name that a picture repeats is said once, and both spellings are targets', async () => {
    const { text } = await yard.open(
      '<a href=# onclick="log(1)"><img alt=Insert> Insert</a> <a href=#><b>Bora</b> Bora</a>',
    );
    expect(bare(text)).toContain('- link "Insert"\n- link "Bora Bora"');
    for (const target of ['link "Insert"', 'link "Insert Insert"']) await yard.must('click', { target });
    expect(await yard.site.logged(2)).toEqual([1, 1]);
  });
});

test('a cell that labels another column’s checkbox keeps its words', async () => {
  await yard.open(`<table><thead><tr><th>Pick<th>Name<th>Type</thead>
    <tr><td><input type=checkbox id=box><th><label for=box>since</label><td>date</table>`);
  expect(await textOf('snapshot')).toContain('| since | date');
});
