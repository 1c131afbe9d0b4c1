// Looks and steps on real pages, against stock Playwright in the same run. Exits 1 if a target is missed.
import { execFileSync } from 'node:child_process';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { chromium } from 'playwright-core';
import { browserFlags, browserPath } from '../tests/support/browser.js';
import { cliPath, createHome } from '../tests/support/home.js';
import { chromeControls, missingFrom } from '../tests/support/oracle.js';
import { serveSite } from '../tests/support/site.js';
import { geometricMean, inTurns, machine, printTable } from './support/measure.mjs';
import { folders, PAGES } from './support/pages.mjs';

const ROUNDS = 9;
const PROBE = `<div style="position:fixed;top:200px;left:500px;z-index:99999;background:#fff">
  <button id=probe onclick="this.nextSibling.textContent++">Probe</button><p>0</p></div>`;
const ADD_PROBE = `document.body.insertAdjacentHTML('afterbegin', ${JSON.stringify(PROBE)})`;
const TEN_TIMES = `{ const part = document.querySelector('.container'); for (let i = 0; i < 9; i++) part.after(part.cloneNode(true)) }`;

const home = createHome();
const client = home.connect();
const site = await serveSite(folders());
const browser = await chromium.launch({ executablePath: browserPath, args: browserFlags });
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
const tokens = ({ result }) => encode(result).length;
const verdicts = [];
const expectAtMost = (what, value, limit) =>
  verdicts.push({ Figure: what, Measured: value, 'At most': limit, Met: value <= limit ? 'yes' : 'NO' });

async function call(command, args, options) {
  const { ok, text } = await client.call({ command, args, ...options });
  if (!ok) throw new Error(`${command}: ${text}`);
  return text;
}
// A page that stands still is not walked again for a plain look. It is for one with addresses, so that is what is timed.
const look = () => call('snapshot');
const freshLook = () => call('snapshot', { urls: true });
const whole = () => call('snapshot', {}, { budget: 0 });
const freshWhole = () => call('snapshot', { urls: true }, { budget: 0 });

async function measurePage(name, pathname) {
  await Promise.all([call('open', { url: site.url + pathname }), page.goto(site.url + pathname)]);
  const controls = await chromeControls(page);
  const missing = missingFrom(await whole(), controls);
  if (missing.length > 0) console.log(`${name} lacks: ${missing.slice(0, 10).join(', ')}`);
  await Promise.all([call('eval', { code: ADD_PROBE }), page.evaluate(ADD_PROBE)]);
  const target = (await look()).match(/"Probe" \[ref=(e\d+)/)[1];
  const theirLook = () => page.ariaSnapshot({ mode: 'ai' });
  const taken = await inTurns(ROUNDS, {
    freshWhole,
    // After this, the next plain look has to walk too.
    freshLook,
    look,
    again: look,
    step: () => call('click', { target }),
    theirLook,
    theirClick: () => page.click('#probe'),
  });
  return { name, controls: controls.length, missing: missing.length, whole: { result: await whole() }, ...taken };
}

async function measureGrowth() {
  await call('open', { url: site.url + PAGES['Backbone manual'] });
  const once = await inTurns(ROUNDS, { look: freshLook, whole: freshWhole });
  await call('eval', { code: TEN_TIMES });
  const tenfold = await inTurns(ROUNDS, { look: freshLook, whole: freshWhole });
  if (tokens(tenfold.whole) < tokens(once.whole) * 8) throw new Error('The page has not grown.');
  expectAtMost('A look at a page ten times as long, × the time', tenfold.look.ms / once.look.ms, 4);
  expectAtMost('All of a page ten times as long, × the time', tenfold.whole.ms / once.whole.ms, 12);
}

async function measureProcesses() {
  await call('stop');
  const began = performance.now();
  await call('open', { url: site.page('<h1>Small</h1>') });
  console.log(`\nFrom nothing running to a first snapshot: ${Math.round(performance.now() - began)} ms`);
  const node = (...args) => execFileSync(process.execPath, args, { env: home.env });
  const { bare, cli } = await inTurns(41, { bare: () => node('-e', '0'), cli: () => node(cliPath, 'snapshot') });
  expectAtMost('A CLI call, ms over node -e 0', cli.ms - bare.ms, 25);
  const { pid } = (await client.status()).value.daemon;
  expectAtMost('The idle daemon, MB', Number(execFileSync('ps', ['-o', 'rss=', '-p', pid])) / 1024, 80);
}

try {
  console.log(`${machine()}, Chromium ${browser.version()}; medians of ${ROUNDS} rounds`);
  const pages = [];
  for (const [name, pathname] of Object.entries(PAGES)) pages.push(await measurePage(name, pathname));
  const times = (one) => ({
    Look: one.look.ms,
    'Look again': one.again.ms,
    Whole: one.freshWhole.ms,
    'Playwright’s look': one.theirLook.ms,
    Step: one.step.ms,
    'Playwright’s click alone': one.theirClick.ms,
  });
  const costs = (one) => ({
    Look: tokens(one.look),
    Whole: tokens(one.whole),
    'Playwright’s look': tokens(one.theirLook),
    Step: tokens(one.step),
  });
  printTable(
    'Milliseconds',
    pages.map((one) => ({ Page: one.name, ...times(one) })),
  );
  printTable(
    'Tokens',
    pages.map((one) => ({ Page: one.name, ...costs(one) })),
  );
  const ratio = (ours, theirs) => geometricMean(pages.map((one) => ours(one) / theirs(one)));
  printTable('Against Playwright, as geometric means', [
    {
      'A look’s time': ratio(
        ({ look }) => look.ms,
        ({ theirLook }) => theirLook.ms,
      ),
      'A look’s tokens': ratio(
        ({ look }) => tokens(look),
        ({ theirLook }) => tokens(theirLook),
      ),
      'A step, to its click and look': ratio(
        ({ step }) => step.ms,
        (one) => one.theirClick.ms + one.theirLook.ms,
      ),
    },
  ]);
  const sum = (key) => pages.reduce((total, one) => total + one[key], 0);
  expectAtMost(
    `Of Chrome’s ${sum('controls')} named controls, % not listed alike`,
    (100 * sum('missing')) / sum('controls'),
    1,
  );
  await measureGrowth();
  await measureProcesses();
  printTable('Targets', verdicts);
  process.exitCode = verdicts.every(({ Met }) => Met === 'yes') ? 0 : 1;
} finally {
  await browser.close();
  site.close();
  await home.remove();
}
