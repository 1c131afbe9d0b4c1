// Pages of widget libraries. Each widget is in a section of its own, and the truth is the state that its library reports.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { serveSite } from '../../tests/support/site.js';
import { cache } from '../support/pages.mjs';
import { output, write } from '../support/servers.mjs';

// biome-ignore format: a list of words
const PACKAGES = [
  'react@19.3.1', 'react-dom@19.3.1', 'react-select@5.10.2', 'radix-ui@1.9.1', '@mui/material@9.6.0',
  '@mui/x-date-pickers@9.19.0', '@emotion/react@11.14.0', '@emotion/styled@11.14.1', 'dayjs@1.11.23', 'tom-select@2.7.0',
  'flatpickr@4.6.13', 'nouislider@15.8.1', 'ag-grid-community@36.3.0', '@xterm/xterm@6.0.0',
  'fullcalendar@6.1.19', 'sortablejs@1.15.6', '@dnd-kit/core@6.3.1', 'rc-virtual-list@3.19.2',
];
const installed = path.join(cache, 'galleries');
const CITIES = [
  'Bergen',
  'Berlin',
  'Bern',
  'Kraków',
  'New York',
  'York',
  ...Array.from({ length: 40 }, (_, i) => `Depot ${i + 1}`),
];

const filling = (text) => ({ command: 'fill', text, wanted: text });
/** For each kind of value, the roles that a model would try, likeliest first, and the command that it would give. */
const JOBS = {
  one: ['combobox textbox listbox button clickable', (random) => choosing(random.one(CITIES))],
  many: ['combobox textbox listbox button clickable', (random) => choosing(random.some(CITIES))],
  radio: ['radio', (_, { text }) => ({ command: 'check', wanted: /"(.*?)"/.exec(text)?.[1] })],
  on: [
    'switch checkbox',
    (random) => random.one([true, false].map((wanted) => ({ command: wanted ? 'check' : 'uncheck', wanted }))),
  ],
  slider: ['slider draggable clickable', (random) => filling(String(random.between(0, 20) * 5))],
  date: ['textbox combobox group spinbutton button', (random) => filling(random.date())],
  time: ['textbox combobox group spinbutton button', (random) => filling(random.time())],
  text: ['textbox', (random) => filling(random.words())],
  command: ['textbox', (random) => ({ ...filling(`echo ${random.between(1, 999)}`), command: 'type', submit: true })],
};

function choosing(wanted) {
  return { command: 'select', values: [wanted].flat(), wanted: Array.isArray(wanted) ? wanted.toSorted() : wanted };
}

/** A grid's cell is picked by its words, since its line may be its row's. */
async function cellTrial(tool, random, { id }) {
  const row = random.between(0, 5);
  const text = `${random.words()} ${random.between(100, 999)}`;
  const held = async () => (await tool.ask(`widgets['${id}'].read()`))[row];
  const words = await held();
  const { text: found } = await tool.must('find', { text: words });
  const target = found
    .split('\n')
    .findLast((line) => line.includes(words))
    ?.match(/\[ref=(e\d+)\]/)?.[1];
  return { kind: id, command: 'fill', args: { target: target ?? `text=${words}`, text }, wanted: text, held };
}

/** The ref on the last line of a widget's snapshot that matches. */
async function refIn(tool, id, pattern) {
  const { text } = await tool.must('snapshot', { scope: `#${id}` });
  return text
    .split('\n')
    .findLast((line) => pattern.test(line) && line.includes('[ref='))
    ?.match(/\[ref=(e\d+)\]/)[1];
}

async function dayTrial(tool, random, { id }) {
  const day = random.between(11, 25);
  const target = await refIn(tool, id, new RegExp(`March ${day}, 2027|2027-03-${day}`));
  const held = () => tool.ask(`widgets['${id}'].read()`);
  return { kind: id, command: target && 'click', args: { target }, wanted: `2027-03-${day}`, held };
}

/** Drags a card to the column that it is not in. */
async function moveTrial(tool, _, { id }) {
  const held = () => tool.ask(`widgets['${id}'].read()`);
  const wanted = (await held()) === 'Open' ? 'Done' : 'Open';
  const [from, to] = [await refIn(tool, id, /"Card"/), await refIn(tool, id, new RegExp(`region "${wanted}"`))];
  return { kind: id, command: from && to && 'drag', args: { from, to }, wanted, held };
}

async function scrollTrial(tool, random, { id }) {
  const held = () => tool.ask(`widgets['${id}'].read()`);
  const pixels = random.between(1, 5) * 20;
  const scope = await refIn(tool, id, /button/);
  return {
    kind: id,
    command: 'scroll',
    args: { direction: 'down', pixels, scope },
    wanted: (await held()) + pixels,
    held,
  };
}

const TRIALS = { cell: cellTrial, day: dayTrial, move: moveTrial, scroll: scrollTrial };

async function next(tool, random) {
  const widget = random.one(await tool.ask('Object.values(widgets).map(({ id, job }) => ({ id, job }))'));
  const { id, job } = widget;
  if (TRIALS[job]) return TRIALS[job](tool, random, widget);
  const [roles, gestureOf] = JOBS[job];
  const lines = await tool.controls(`#${id}`);
  const fitting = roles
    .split(' ')
    .map((wanted) => lines.filter(({ role }) => role === wanted))
    .find((some) => some.length > 0);
  if (!fitting) return { kind: id };
  const line = job === 'radio' ? random.one(fitting) : fitting[0];
  const { command, wanted, ...args } = gestureOf(random, line);
  return {
    kind: id,
    command,
    args: { target: line.ref, ...args },
    wanted,
    held: () => tool.ask(`widgets['${id}'].read()`),
  };
}

let installing;

async function install() {
  const stamp = path.join(installed, 'installed');
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === PACKAGES.join()) return;
  write(path.join(installed, 'package.json'), {});
  await output('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--silent', ...PACKAGES], {
    cwd: installed,
  });
  write(stamp, PACKAGES.join());
}

async function start(name, folder) {
  installing ??= install();
  await installing;
  await build({
    entryPoints: { page: path.join(import.meta.dirname, 'pages', `${name}.jsx`) },
    outdir: folder,
    bundle: true,
    jsx: 'automatic',
    alias: { react: 'react', 'react-dom': 'react-dom' },
    absWorkingDir: installed,
    nodePaths: [path.join(installed, 'node_modules')],
    define: { 'process.env.NODE_ENV': '"production"', CITIES: JSON.stringify(CITIES) },
    logLevel: 'error',
  });
  const site = await serveSite({ built: folder });
  const styles = fs.existsSync(path.join(folder, 'page.css')) ? '<link rel=stylesheet href=/built/page.css>' : '';
  const url = site.route(
    '/',
    `<title>${name}</title>${styles}<body style="width:520px;margin:30px"><script src=/built/page.js></script>`,
  );
  return { scenes: { page: { open: (tool) => tool.must('open', { url }), next } }, stop: site.close };
}

export const GALLERY_APPS = [
  'react-select',
  'radix',
  'mui',
  'plain-widgets',
  'ag-grid',
  'xterm',
  'fullcalendar',
  'gestures',
].map((name) => ({
  name,
  start: (folder) => start(name, folder),
}));
