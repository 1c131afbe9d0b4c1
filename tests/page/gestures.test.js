// Pages that ask more of a hand than one press at one point.
import { describe, expect, test } from 'vitest';
import { refOf, useYard } from '../support/yard.js';

const yard = useYard({ oneTab: true });
/** A refusal comes when the patience is used up, and a time-out shortens that. */
const SOON = { timeout: 2000 };
const run = async (code) => (await yard.must('eval', { code })).value;

describe('a ref', () => {
  test.each([
    ['<button id=b>Book 10:00</button>', 'Book 15:30'],
    ['<a href=#d id=b>Delete 2 items</a>', 'Delete 950 items'],
    ['<dialog open><p id=b>Delete 2 items?</p><button>Yes</button></dialog>', 'Delete 950 items?'],
    ['<table><tr><td id=b>10:00<td><button>Book</button></table>', '15:30'],
  ])('in %s is stale once that reads %s', async (html, now) => {
    const { text } = await yard.open(html);
    await run(`$('b').textContent = '${now}'`);
    expect((await yard.call('click', { target: refOf(text, /button|link/) })).refusal?.code).toBe('ref_stale');
  });

  test('outlasts an age in another language', async () => {
    const { text } = await yard.open(
      '<ul><li><i id=t>vor 3 Minuten</i> <b>Ann</b> <button onclick="log(1)">Öffnen</button></ul>',
    );
    await run(`$('t').textContent = 'vor 4 Minuten'`);
    await yard.must('click', { target: refOf(text, 'Öffnen') });
    expect(await yard.site.logged()).toEqual([1]);
  });

  test('in one of a form’s blank rows outlasts a hint that filling it brings up', async () => {
    const row = `<tr><td><input aria-label=Column oninput="this.parentNode.nextSibling.prepend('Primary key')"><td><a href=#h>Help</a><td><input aria-label=Size>`;
    const { text } = await yard.open(`<table>${row.repeat(3)}</table>`);
    await yard.must('fill', { target: refOf(text, 'Column'), text: 'id' });
    expect((await yard.call('fill', { target: refOf(text, 'Size'), text: '8' })).refusal).toBeUndefined();
  });

  test('outlasts what its widget tells screen readers', async () => {
    const field = (
      name,
    ) => `<div class=field><span aria-live=polite style="position:absolute;width:1px;height:1px;overflow:hidden"></span>
      <button onmousedown="this.previousElementSibling.append('2 results')" onclick="log('${name}')">${name}</button></div>`;
    await yard.open(field('City') + field('Team'));
    await yard.must('click', { target: 'text=City' });
    expect(await yard.site.logged()).toEqual(['City']);
  });

  test('outlasts the words that its own press puts in front of it', async () => {
    const field = (name) =>
      `<div class=field><i style="position:absolute;left:300px"></i><button onmousedown="this.previousSibling.append('Type to search')" onclick="log('${name}')">${name}</button></div>`;
    await yard.open(field('City') + field('Team'));
    await yard.must('click', { target: 'text=City' });
    expect(await yard.site.logged()).toEqual(['City']);
  });

  test('is read back from the form that its choice has drawn anew', async () => {
    await yard.open(`<form id=f onchange="draw(event.target.value)"></form><script>const draw = (chosen) => {
      $('f').innerHTML = '<select aria-label=Tracker><option>Bug<option>Task<option>Closed</select>';
      $('f').firstChild.value = chosen === 'Closed' ? 'Bug' : chosen }; draw('Bug')</script>`);
    expect((await yard.must('select', { target: 'select', values: ['Task'] })).verified).toBe(true);
    expect((await yard.call('select', { target: 'select', values: ['Closed'] })).refusal?.code).toBe('value_mismatch');
  });

  test('follows a field that stands apart from its like when their form is drawn anew', async () => {
    const field = (name) => `<p><label>${name}</label> <select aria-label=${name}><option>New<option>Open</select></p>`;
    const fields = `<div>${field('Status')}<hr>${field('Priority')}${field('Owner')}</div>`;
    await yard.open(`<form onchange="this.innerHTML += ''">${fields}</form>`);
    expect((await yard.must('select', { target: 'combobox "Status"', values: ['New'] })).verified).toBe(true);
  });

  test('that is stale gets no advice to use its twin in another row', async () => {
    const { text } = await yard.open(`<ul>${'<li>Untitled <button>Delete</button>'.repeat(2)}</ul>`);
    await run(`document.querySelector('li').remove()`);
    const { refusal } = await yard.call('click', { target: refOf(text, 'Delete') });
    expect(refusal).toMatchObject({ code: 'ref_stale', next: 'snapshot' });
  });
});

test('a page is told that there is a mouse', async () => {
  await yard.open('');
  expect(await run(`matchMedia('(hover: hover) and (pointer: fine)').matches`)).toBe(true);
});

test('a drag holds until it is picked up, and rests until its place is ready', async () => {
  await yard.open(`<p id=c style="user-select:none">Card</p><p id=z style="margin-top:200px">Done</p><script>
    let timer, lifted, ready;
    $('c').onpointerdown = () => { timer = setTimeout(() => { lifted = true }, 250) };
    onpointermove = () => lifted || clearTimeout(timer);
    $('z').onpointerenter = () => lifted && setTimeout(() => { ready = true }, 150);
    onpointerup = () => log([lifted, ready])</script>`);
  await yard.must('drag', { from: '#c', to: '#z' });
  expect(await yard.site.logged()).toEqual([[true, true]]);
});

test('a drag reaches a named list though picking the card up has changed the words around it', async () => {
  await yard.open(`<ul><li><p id=c onpointerdown="onpointermove = () => { this.textContent = 'Moving' }">Card</p>
    <section aria-label=Done style="height:80px" onpointerup="log('dropped')"></section></ul>`);
  await yard.must('drag', { from: '#c', to: 'section' });
  expect(await yard.site.logged()).toEqual(['dropped']);
});

describe('a receipt waits', () => {
  test('for an app that draws after a chain of scripts', async () => {
    for (let part = 0; part < 8; part++)
      yard.site.route(`/part${part}.js`, (_, response) => setTimeout(() => response.end(), 300));
    const { text } = await yard.open(`<body><script>const load = (n) => n < 8
      ? document.head.append(Object.assign(document.createElement('script'), { src: '/part' + n + '.js', onload: () => load(n + 1) }))
      : document.body.append('Ledger'); onload = () => load(0)</script>`);
    expect(text).toContain('Ledger');
  });

  test('for a change that two timers put off', async () => {
    await yard.open(
      `<button onclick="setTimeout(() => setTimeout(() => this.after('Saved'), 400), 150)">Save</button>`,
    );
    expect((await yard.must('click', { target: 'button' })).text).toContain('Saved');
  });
});

describe('a click', () => {
  const buy = `<button id=b onclick="log('buy')">Buy</button>`;
  const fixed = 'position:fixed;left:0;top:0;width:300px;height:70px;background:#cfc';

  test.each([
    [
      'under a toast that stays while the pointer rests on it',
      `<button onclick="$('s').hidden = false">Apply</button>${buy}
       <div id=s role=status hidden style="${fixed}" onmouseleave="this.hidden = true">Applied</div>`,
    ],
    [
      'that a script keeps bobbing',
      `${buy}<script>(function bob(time) { $('b').style.cssText = 'padding:24px;margin-top:' + 5 * Math.sin(time / 150) + 'px'; requestAnimationFrame(bob) })(0)</script>`,
    ],
    [
      'that shows only while its row is hovered',
      `<style>p:not(:hover) span { opacity: 0; pointer-events: none }</style><p>Pears <span>${buy}</span></p>`,
    ],
    [
      'that is a day, beside the event in its middle',
      `<table role=grid onclick="log(event.target.id ? 'buy' : 'event')"><tr>
       <td id=b role=gridcell style="width:90px;height:90px"><div style="background:#38d">Delivery</div></table>`,
    ],
    [
      'that leaves the pointer to the card around it',
      `<div style="padding:90px" onclick="log('buy')"><span id=b style="pointer-events:none">Buy</span></div>`,
    ],
  ])('reaches a target %s', async (_, html) => {
    const { text } = await yard.open(html);
    if (text.includes('Apply')) await yard.must('click', { target: 'text=Apply' });
    await yard.must('click', { target: '#b' });
    expect(await yard.site.logged()).toEqual(['buy']);
  });

  test.each([
    ['is not visible', `<div style="opacity:0">${buy}</div>`],
    [
      'a press would reach',
      `<div style="padding:90px" onclick="log(1)"><i style="pointer-events:none">${buy}</i></div>`,
    ],
    [
      'is under menu',
      `<body style="pointer-events:none">${buy}<div role=menu style="pointer-events:auto"><p role=menuitem>Copy</div>`,
    ],
  ])('is refused where the answer is “%s”', async (cause, html) => {
    await yard.open(html);
    expect((await yard.call('click', { target: '#b' }, SOON)).refusal?.message).toContain(cause);
    await run(`log('end')`);
    expect(await yard.site.logged()).toEqual(['end']);
  });
});

describe('scroll names what has moved:', () => {
  const scrolled = async (args) => (await yard.must('scroll', { direction: 'down', ...args })).text.split('\n')[0];

  test('a list that follows only the wheel, to its end', async () => {
    await yard.open(`<div id=l role=list aria-label=Contacts style="height:200px;overflow:hidden"></div><script>let first = 0;
      const draw = () => { $('l').innerHTML = [0, 1, 2].map((row) => '<p>Contact ' + (first + row)).join('') }; draw();
      $('l').onwheel = (e) => { e.preventDefault(); first = Math.min(90, first + Math.sign(e.deltaY) * 30); draw() }</script>`);
    expect(await scrolled({ scope: 'text=Contact 1' })).toMatch(/^scrolled list "Contacts"/);
    expect(await run('first')).toBe(30);
    await scrolled({ scope: '#l', direction: 'bottom' });
    expect(await run('first')).toBe(90);
  });

  test('the box around a card that only cuts its content off', async () => {
    await yard.open(`<nav aria-label=Side style="height:300px;overflow:auto" onscroll="this.firstElementChild.append('Seen')">
      <div style="height:100px;overflow:hidden"><button>Open</button></div><p style="height:900px"></nav>`);
    expect(await scrolled({ scope: 'button', pixels: 50 })).toMatch(
      /^scrolled navigation "Side" .* by 50 px, now at 50 /,
    );
  });

  test('the frame that is all of the page', async () => {
    yard.site.route('/long', '<p style="height:5000px">Posts');
    await yard.open('<iframe src="OTHER_SITE/long" style="position:fixed;inset:0;width:100%;height:100%"></iframe>');
    expect(await scrolled({ pixels: 200 })).toMatch(/^scrolled the frame by 200 px/);
  });
});

describe('a snapshot has', () => {
  test('the areas of an image map, which a click reaches wherever they lie', async () => {
    const { text } =
      await yard.open(`<img usemap=#m width=300 height=3000 alt=Plan src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
      <map name=m><area shape=poly coords="200,0,300,0,300,80" href=#n alt=North onclick="log('north')">
      <area shape=circle coords="50,2900,20" href=#s alt=South onclick="log('south')"></map>`);
    for (const name of ['South', 'North']) await yard.must('click', { target: refOf(text, `link "${name}"`) });
    expect(await yard.site.logged(2)).toEqual(['south', 'north']);
  });

  test('the role and state that a component declares from within', async () => {
    const { text } =
      await yard.open(`<x-switch>Alerts</x-switch><script>customElements.define('x-switch', class extends HTMLElement {
      #own = Object.assign(this.attachInternals(), { role: 'switch', ariaChecked: 'false' });
      connectedCallback() { this.onclick = () => { this.#own.ariaChecked = 'true' } } })</script>`);
    expect((await yard.must('check', { target: refOf(text, 'switch "Alerts"') })).verified).toBe(true);
  });

  test('the unseen switch of a canvas app, and no such button on another page', async () => {
    const button = `<div role=button aria-label="Enable accessibility" onclick="this.outerHTML = '<button>Pay</button>'"
      style="position:absolute;left:-1px;top:-1px;width:1px;height:1px"></div>`;
    expect((await yard.open(button)).text).not.toContain('Enable');
    const { text } = await yard.open(`${button}<canvas width=1200 height=700></canvas>`);
    expect((await yard.must('click', { target: refOf(text, '[for screen readers]') })).text).toContain('button "Pay"');
  });

  test('a scope that is named by a bare role', async () => {
    await yard.open('<div role=main>Inside</div><p>Outside');
    expect((await yard.must('snapshot', { scope: 'main' })).text).toMatch(/Inside$/);
  });
});

test('a picture of a page that has not loaded says so', async () => {
  await yard.open('<p>Loaded');
  expect((await yard.must('screenshot')).text).not.toContain('still loading');
  await yard.open('<img src=/never>');
  expect((await yard.must('screenshot')).text).toContain('still loading (pictures');
});
