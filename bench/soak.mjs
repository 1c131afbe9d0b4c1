// Twenty sessions that come and go, for twenty minutes or as many as are named. Exits 1 on an error, or on growth.
// A journal is bounded by its number of calls, so one more session hurries past that bound, and its journal is judged.
// Linux only, since it counts handles in /proc. Usage: node bench/soak.mjs [MINUTES]
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { createHome } from '../tests/support/home.js';
import { serveSite } from '../tests/support/site.js';
import { machine, median, printTable } from './support/measure.mjs';

const SESSIONS = 20;
const SAMPLES = 40;
/** Between two calls of a session, as a model's thinking is. */
const THINKING_MS = 4000;
const HURRY_MS = 40;
const MOST_GROWTH = 1.25;
const OTHER_JOURNALS = 'Other journals kB';
const durationMs = Number(process.argv[2] ?? 20) * 60_000;

const home = createHome();
const client = home.connect();
const site = await serveSite();
const rows = Array.from(
  { length: 100 },
  (_, i) => `<tr><td>Order ${100 + i}<td><button onclick="this.after('Sent')">Ship</button>`,
).join('');
const page = site.page(
  `<input aria-label=Note><a href=/file>Export</a> <a href=/frame target=_blank>Help</a><iframe src=OTHER_SITE/frame></iframe><table>${rows}</table>`,
);
site.route('/frame', '<p>Frame</p>');
site.route('/file', (_, response) =>
  response.writeHead(200, { 'content-disposition': 'attachment; filename=a.csv' }).end('a,b'),
);

const ROUND = [
  ['open', { url: page }, 'Order 100'],
  ['fill', { target: 'input', text: 'note' }, 'filled'],
  ['click', { target: 'tr:nth-child(60) button' }, 'Sent'],
  ['click', { target: 'text=Export' }, ''],
  ['run', { code: `return page.getByRole('row').count()` }, '100'],
  ['click', { target: 'text=Help' }, 'new tab'],
  ['tab close', { id: '1' }, 'closed'],
  ['find', { text: 'Order 150' }, 'Ship'],
];

const until = Date.now() + durationMs;
const errors = [];
let calls = 0;

async function work(index) {
  const session = `soak-${index}`;
  await pause((index * THINKING_MS * ROUND.length) / SESSIONS);
  for (let round = index; Date.now() < until; round++) {
    for (const [command, args, expected] of [...ROUND, ...(round % 4 === 0 ? [['session end', {}, '']] : [])]) {
      const { ok, text } = await client.call({ session, command, args });
      calls++;
      if (!ok || !text.includes(expected)) errors.push(`${command}: ${text.slice(0, 200)}`);
      await pause(THINKING_MS);
    }
  }
}

async function hurry() {
  while (Date.now() < until) {
    const { ok, text } = await client.call({ session: 'hurried', command: 'set offline', args: { state: 'off' } });
    calls++;
    if (!ok) errors.push(`hurried: ${text.slice(0, 200)}`);
    await pause(HURRY_MS);
  }
}

async function sample() {
  const { pid } = (await client.status()).value.daemon;
  const folder = path.join(home.env.TABYARD_HOME, 'profiles/default/sessions');
  const sizeOf = (name) => fs.statSync(path.join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
  const journals = fs
    .readdirSync(folder)
    .flatMap((session) => fs.readdirSync(path.join(folder, session)).map((name) => path.join(session, name)));
  const kilobytesOf = (prefix) =>
    journals
      .filter((name) => name.startsWith(prefix) && name.endsWith('.jsonl'))
      .reduce((sum, name) => sum + sizeOf(name), 0) / 1000;
  return {
    'Daemon MB': Number(/VmRSS:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024,
    Handles: fs.readdirSync(`/proc/${pid}/fd`).length,
    Processes: home.processIds().length,
    'Hurried journal kB': kilobytesOf(path.join('hurried', 'journal')),
    [OTHER_JOURNALS]: kilobytesOf('soak-'),
  };
}

try {
  const working = Promise.all([hurry(), ...Array.from({ length: SESSIONS }, (_, index) => work(index))]);
  const samples = [];
  while (samples.length < SAMPLES) samples.push(await pause(durationMs / SAMPLES).then(sample));
  await working;
  const quarters = [0, 1, 2, 3].map((quarter) => {
    const part = samples.slice((quarter * SAMPLES) / 4, ((quarter + 1) * SAMPLES) / 4);
    return Object.fromEntries(Object.keys(part[0]).map((key) => [key, median(part.map((one) => one[key]))]));
  });
  printTable(`${calls} calls, ${errors.length} errors, on ${machine()}. Medians by quarter:`, quarters);
  const growing = Object.keys(quarters[0]).filter(
    (key) => key !== OTHER_JOURNALS && quarters[3][key] > quarters[1][key] * MOST_GROWTH,
  );
  console.log([...errors.slice(0, 10), ...growing.map((key) => `Still growing: ${key}`)].join('\n'));
  process.exitCode = errors.length + growing.length > 0 ? 1 : 0;
} finally {
  site.close();
  await home.remove();
}
