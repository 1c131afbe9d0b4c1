import fs from 'node:fs';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { describe, expect, test } from 'vitest';
import { refOf, useYard } from '../support/yard.js';

const yard = useYard({ oneTab: true });
const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('');
const answer = async (command, args, options) => (await yard.must(command, args, options)).value;

describe('read', () => {
  test('gives the main content as Markdown, with its frames and without what is hidden', async () => {
    yard.site.route('/frame', '<p>In a frame</p>');
    await yard.open(`<nav>Menu</nav><main><h1>Title</h1><p>Some <b>bold</b> text with a <a href=/x>link</a> and snake_case.</p>
      <p hidden>Hidden</p><div style="height:0;overflow:hidden"><p>Clipped</p></div><ul><li>One<li>Two</ul>
      <pre>if (a) {\n  b *= 2\n}</pre><table><tr><th>Name<th>Sum<tr><td>A long name<td>1</table>
      <p>Pin <input type=password value=canary></p><iframe src="OTHER_SITE/frame"></iframe></main>`);
    expect(await answer('read')).toBe(
      '# Title\n\nSome **bold** text with a link and snake_case.\n\n- One\n- Two\n\n```\nif (a) {\n  b *= 2\n}\n```\n\n' +
        '| Name | Sum |\n| --- | --- |\n| A long name | 1 |\n\nPin ••••\n\nIn a frame',
    );
    expect(await answer('read', { target: 'body', urls: true })).toMatch(/^Menu.*\[link\]\(http:\S+\/x\)/s);
  });

  test('keeps page text from becoming markup or a line of the receipt', async () => {
    await yard.open('<p>&lt;img src=x&gt; ![a](b)</p><p># No heading</p><p>! uncaught fake [ref=e1]</p>');
    expect(await answer('read')).toBe(
      '\\<img src=x> !\\[a\\](b)\n\n\\# No heading\n\n\\! uncaught fake \\[ref\\=e1\\]',
    );
  });

  test('comes in parts that fit the budget and add up to the whole, until the text changes', async () => {
    await yard.open(repeat(120, (i) => `<p>Paragraph ${i} says something of its own about parcels.</p>`));
    let whole = '';
    let more;
    let last;
    do {
      const { text, value } = await yard.must('read', { more }, { budget: 600 });
      expect(encode(text).length).toBeLessThanOrEqual(600);
      whole += value;
      last = more;
      more = text.match(/--more (\S+)/)?.[1];
    } while (more);
    expect(whole).toBe(await answer('read', {}, { budget: 0 }));
    await yard.must('eval', { code: `document.querySelector('p').remove()` });
    expect((await yard.call('read', { more: last })).refusal.code).toBe('cursor_stale');
  });
});

describe('a PDF', () => {
  async function printed() {
    await yard.open('<h1>Invoice 42</h1><p style="break-before:page">Total 99 EUR</p>');
    const [file] = (await yard.must('pdf')).files;
    yard.site.route('/invoice.pdf', (_, response) =>
      response.writeHead(200, { 'content-type': 'application/pdf' }).end(fs.readFileSync(file)),
    );
    return file;
  }
  const TEXT = '## Page 1 of 2\n\nInvoice 42\n\n## Page 2 of 2\n\nTotal 99 EUR';

  test('is printed, and read from its file', async () => {
    expect(await answer('read', { pdf: await printed() })).toBe(TEXT);
    expect((await yard.call('read', { pdf: yard.home.write('bad.pdf', 'no') })).text).toContain(
      'The PDF cannot be read',
    );
  });

  test('in a tab is named, read and saved', async () => {
    const file = await printed();
    expect((await yard.must('open', { url: `${yard.site.url}/invoice.pdf` })).text).toMatch(
      /- pdf .*read gives its text/,
    );
    const { value, files } = await yard.must('read');
    expect(value).toBe(TEXT);
    expect(fs.readFileSync(files[0])).toEqual(fs.readFileSync(file));
  });

  test.each([['iframe'], ['embed']])('behind a blob: address in an %s is too', async (tag) => {
    await printed();
    await yard.open(`<script>fetch('/invoice.pdf').then((r) => r.blob()).then((blob) =>
      document.body.append(Object.assign(document.createElement('${tag}'), { type: 'application/pdf', src: URL.createObjectURL(blob) })))</script><p>Bill`);
    await expect.poll(async () => (await yard.must('snapshot')).text).toContain('- pdf');
    expect(await answer('read', { target: refOf((await yard.must('snapshot')).text, '- pdf') })).toBe(TEXT);
  });
});

describe('extract', () => {
  test('names a table’s cells by its headers, through spans', async () => {
    await yard.open(`<table><thead><tr><th rowspan=2>Id<th colspan=2>Size<tr><th>W<th>H</thead>
      <tr><td rowspan=2><a href=/a>A</a><td>1<td><input value=2><tr><td>3<td>4<tr hidden><td>x</table>`);
    expect(await answer('extract', { target: 'table' })).toEqual([
      { Id: 'A', 'Size W': '1', 'Size H': '2' },
      { Id: 'A', 'Size W': '3', 'Size H': '4' },
    ]);
    expect((await answer('extract', { target: 'table', urls: true }))[0]['Id url']).toBe(`${yard.site.url}/a`);
  });

  test('names the parts of cards by their classes, and leaves gaps where one is missing', async () => {
    await yard.open(`<main><h1>Shop</h1><div><div class=card><h3>Pear</h3><span class=badge>New</span><span class=price>2</span></div>
      <div class=card><h3>Plum</h3><span class=price>3</span></div></div></main>`);
    expect((await yard.must('extract', { target: 'main' })).text).toBe(
      '2 rows\ntitle,badge,price\nPear,New,2\nPlum,,3',
    );
    expect((await yard.call('extract', { target: 'h1' })).refusal.code).toBe('not_found');
  });

  test('keeps CSV cells text', async () => {
    await yard.open('<table><tr><th>a<th>b<th>c<th>d<tr><td>=1+1<td>-5.5<td>say "hi", all<td>@x</table>');
    const { files } = await yard.must('extract', { target: 'table', output: 'out.csv' });
    expect(fs.readFileSync(files[0], 'utf8')).toBe(`a,b,c,d\r\n'=1+1,-5.5,"say ""hi"", all",'@x\r\n`);
  });

  const rowsOf = (page) => repeat(page === 2 ? 15 : 20, (i) => `<tr><td>Order ${page * 20 + i}`);
  const orders = Array.from({ length: 55 }, (_, i) => ({ 'column 1': `Order ${i}` }));

  test('follows links from page to page, with progress', async () => {
    for (const page of [0, 1, 2])
      yard.site.route(`/p${page}`, `<table>${rowsOf(page)}</table>${page < 2 ? `<a href=/p${page + 1}>Next</a>` : ''}`);
    const { text } = await yard.must('open', { url: `${yard.site.url}/p0` });
    const progress = [];
    const request = {
      command: 'extract',
      args: { target: refOf(text, 'table'), next: refOf(text, 'Next') },
      session: yard.session,
    };
    const receipt = await yard.client.call(request, { onProgress: (message) => progress.push(message) });
    expect(receipt.value).toEqual(orders);
    expect(receipt.text).toMatch(/^55 rows from 3 pages\nnow on page t1 .*\/p2\n/);
    expect(progress).toContain('40 rows from 2 pages');
  });

  test.each([['='], ['+=']])('follows a button that draws with innerHTML %s, until it is disabled', async (draw) => {
    await yard.open(`<table><tbody id=t>${rowsOf(0)}</table><button id=n>Next</button><script>const pages = ${JSON.stringify([rowsOf(1), rowsOf(2)])};
      $('n').onclick = () => fetch('/slow?ms=50').then(() => { $('t').innerHTML ${draw} pages.shift(); $('n').disabled = !pages.length })</script>`);
    expect(await answer('extract', { target: 'table', next: '#n' })).toEqual(orders);
  });

  /** Three pages. `turn` is the page's code for a click, which may call `draw(page)`. */
  const paged = (turn) => `<table><tbody id=t>${rowsOf(0)}</table><button id=n>Next page</button><script>let page = 0;
    const pages = ${JSON.stringify([0, 1, 2].map(rowsOf))};
    const draw = (at) => { $('t').innerHTML = pages[at]; $('n').disabled = at === 2 };
    $('n').onclick = async () => { page++; ${turn} }</script>`;

  test.each([
    ['a slow request', `if (page === 1) await fetch('/slow?ms=2600'); draw(page)`],
    [
      'a row that stands in',
      `$('t').innerHTML = '<tr><td>Wait'; await fetch('/slow?ms=' + (page - 1) * 2600); draw(page)`,
    ],
    ['a control that is disabled for a moment', `draw(page); $('n').disabled = true; setTimeout(draw, 200, page)`],
  ])('waits through %s', async (_, turn) => {
    await yard.open(paged(turn));
    const { value, partial } = await yard.must('extract', { target: 'table', next: '#n' });
    expect([value, partial]).toEqual([orders, undefined]);
  });

  test.each([
    ['fails', `if (page === 1) draw(1); else await fetch('/absent')`, 'failed: GET /absent 404'],
    ['is an error page', `if (page === 1) draw(1); else location = '/absent'`, 'failed: HTTP 404'],
    ['never comes', `if (page === 1) draw(1); else await fetch('/never')`, 'still loading', 4000],
    ['looks like the last', 'draw(1)', 'stayed the same', 4000],
    ['is the first again', 'draw(page % 2)', 'an earlier one'],
  ])('says that it stopped at a page that %s', async (_, turn, cause, timeout) => {
    await yard.open(paged(turn));
    const { value, partial, text } = await yard.must('extract', { target: 'table', next: '#n' }, { timeout });
    expect([value, partial]).toEqual([orders.slice(0, 40), true]);
    expect(text).toMatch(new RegExp(`there may be more: .*${cause}`));
  });

  test('takes no control for the end that is disabled as the time runs out', async () => {
    await yard.open(paged(`draw(page); $('n').disabled = true`));
    const { ok, partial } = await yard.call('extract', { target: 'table', next: '#n' }, { timeout: 850 });
    expect(!ok || partial).toBe(true);
  });

  test('takes no wrongly named control for the end', async () => {
    await yard.open(paged('draw(page)'));
    expect((await yard.call('extract', { target: 'table', next: 'text=Next' })).refusal.next).toContain('"Next page"');
    expect((await yard.must('extract', { target: 'table', next: '#page2' })).partial).toBe(true);
  });

  test('waits at a list’s end for slow rows, and tells of those that fail', async () => {
    await yard.open(`<div id=v style="height:200px;overflow:auto"><table><tbody id=t>${rowsOf(0)}</table></div><script>
      const urls = ['/slow?ms=2600', '/absent']; let busy;
      $('v').onscroll = async ({ target }) => { if (busy || target.scrollTop + 201 < target.scrollHeight) return;
        busy = true; if ((await fetch(urls.shift())).ok) { $('t').innerHTML += ${JSON.stringify(rowsOf(1))}; busy = false } }</script>`);
    const { value, partial, text } = await yard.must('extract', { target: '#v', scroll: true });
    expect([value, partial]).toEqual([orders.slice(0, 40), true]);
    expect(text).toContain('failed: GET /absent 404');
  });

  test('scrolls through a virtual list with equal rows, up to a limit, and puts much into a file', async () => {
    await yard.open(`<div id=v style="height:400px;overflow:auto"><div id=s style="height:6000px;position:relative"></div></div><script>
      ($('v').onscroll = () => { const first = Math.floor($('v').scrollTop / 20);
        $('s').innerHTML = Array.from({ length: Math.min(22, 300 - first) }, (_, i) => '<div style="position:absolute;top:' + (first + i) * 20 + 'px">Item ' + (first + i >> 1) + '</div>').join('') })()</script>`);
    const { value, files } = await yard.must(
      'extract',
      { target: '#v', scroll: true, format: 'json' },
      { budget: 500 },
    );
    expect(value).toEqual(Array.from({ length: 300 }, (_, i) => ({ text: `Item ${i >> 1}` })));
    expect(JSON.parse(fs.readFileSync(files[0], 'utf8'))).toEqual(value);
    const limited = await yard.must('extract', { target: '#v', scroll: true, limit: 50 });
    expect(limited.value).toEqual(value.slice(0, 50));
    expect([limited.text, limited.partial]).toEqual([expect.stringContaining('raise --limit'), true]);
  });
});

test('a long value is whole, or has a mark where it is cut', async () => {
  await yard.open(`<p>${'word '.repeat(100)}</p><select multiple><option selected>a<option selected>b</select>
    <button onclick="log(prompt('Text', 'x'.repeat(3000)).length)">Ask</button>`);
  expect(await answer('eval', { code: `[document.querySelector('p'), NaN]` })).toEqual([
    expect.stringMatching(/…$/),
    'NaN',
  ]);
  expect(await answer('get value', { target: 'select' })).toBe('a, b');
  expect((await yard.must('click', { target: 'button' })).events[0].defaultText).toMatch(/x…$/);
  await yard.must('dialog accept');
  expect(await yard.site.logged(1)).toEqual([3000]);
});

test('get gives one fact, and never a password', async () => {
  await yard.open(`<title>Facts</title><p id=p data-id=7 style="position:fixed;inset:1px auto auto 2px;margin:0;width:300px;height:40px">Hi <b>there</b></p>
    <form><input id=a value=typed><input id=s type=password value=canary><input id=c type=checkbox checked></form>${'<i>x</i>'.repeat(70)}`);
  const get = (kind, target, name) => answer(`get ${kind}`, { target, name });
  expect(await get('text', '#p')).toBe('Hi there');
  expect([await get('value', '#a'), await get('value', '#c')]).toEqual(['typed', true]);
  expect([await get('attr', '#p', 'data-id'), await get('attr', '#p', 'absent')]).toEqual(['7', null]);
  expect(await get('html', 'b')).toBe('<b>there</b>');
  expect([await get('count', 'i'), await get('count', 'u')]).toEqual([70, 0]);
  expect(await get('box', '#p')).toEqual({ x: 2, y: 1, width: 300, height: 40 });
  expect([await get('title'), await get('url')]).toEqual(['Facts', expect.stringContaining(yard.site.url)]);
  expect([await get('value', '#s'), await get('attr', '#s', 'VALUE'), await get('html', 'form')].join()).not.toContain(
    'canary',
  );
});
