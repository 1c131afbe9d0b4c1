// Every reading command on pages of one and of ten times the size. Exits 1 if a cost grows faster than the page.
//   node bench/growth.mjs [PATTERN]   PATTERN chooses pages by their names
import { createHome } from '../tests/support/home.js';
import { serveSite } from '../tests/support/site.js';
import { inTurns, machine, printTable } from './support/measure.mjs';

const ROUNDS = 3;
/** Ten times the page may take this many times as long. A cost that grows with the square takes a hundred. */
const MOST_GROWTH = 20;
const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('');

/** Each page's smaller size, and the script that fills `list` with so many items. */
const filled = (html) => `list.innerHTML = ${JSON.stringify(html)}`;
const PAGES = {
  Paragraphs: [2000, (size) => filled(repeat(size, (i) => `<p>Line ${i}</p>`))],
  'Table rows': [
    1000,
    (size) =>
      filled(`<table><tr><th>Id<th>State<th>Sum${repeat(size, (i) => `<tr><td>Line ${i}<td><td>${i}`)}</table>`),
  ],
  'Rows with spans': [
    1000,
    (size) =>
      filled(`<table><tr><th>Id<th>Sum${repeat(size / 2, (i) => `<tr><td rowspan=2>Line ${i}<td>1<tr><td>2`)}</table>`),
  ],
  Buttons: [1000, (size) => filled(repeat(size, (i) => `<button id=b${i}>Line ${i}</button>`))],
  'Labelled fields': [
    500,
    (size) => filled(repeat(size, (i) => `<p><label for=f${i}>Line ${i}</label><input id=f${i}></p>`)),
  ],
  'List items': [
    1000,
    (size) => filled(`<ol start=5>${repeat(size, (i) => `<li><b>Line ${i}</b> <a href=#>Open</a>`)}</ol>`),
  ],
  'Nested boxes': [
    200,
    (size) => `let box = list; list.innerHTML = '<p>One<p>Two';
      for (let i = 0; i < ${size}; i++) box = box.appendChild(document.createElement('div'));
      box.append('Line 1')`,
  ],
};

const home = createHome();
const client = home.connect();
const site = await serveSite();

async function call(command, args, options) {
  const { ok, text } = await client.call({ command, args, timeout: 120_000, ...options });
  if (!ok) throw new Error(`${command}: ${text}`);
}

// A snapshot with addresses is never answered from the last walk.
const COMMANDS = {
  snapshot: () => call('snapshot', { urls: true }),
  whole: () => call('snapshot', { urls: true }, { budget: 0 }),
  find: () => call('find', { text: 'Line 77' }),
  read: () => call('read'),
  extract: () => call('extract', { target: '#list', limit: 100_000 }),
  'wait --text': () => call('wait', { text: 'Line 1' }),
  'wait --gone': () => call('wait', { gone: 'Nowhere' }),
};

async function timesOn(script) {
  await call('open', { url: site.page('<div id=list></div>') });
  await call('eval', { code: `{ ${script}; void list.offsetHeight }` });
  return inTurns(ROUNDS, COMMANDS);
}

try {
  console.log(`${machine()}; medians of ${ROUNDS} rounds`);
  const rows = [];
  for (const [name, [size, scriptFor]] of Object.entries(PAGES)) {
    if (!new RegExp(process.argv[2] ?? '', 'i').test(name)) continue;
    const [once, tenfold] = [await timesOn(scriptFor(size)), await timesOn(scriptFor(size * 10))];
    const row = { Page: `${name}, ${size} → ${size * 10}` };
    for (const command of Object.keys(COMMANDS)) {
      const isInStep = tenfold[command].ms <= once[command].ms * MOST_GROWTH;
      row[command] = `${Math.round(once[command].ms)} → ${Math.round(tenfold[command].ms)}${isInStep ? '' : ' NO'}`;
      if (!isInStep) process.exitCode = 1;
    }
    rows.push(row);
  }
  printTable('Milliseconds', rows);
} finally {
  site.close();
  await home.remove();
}
