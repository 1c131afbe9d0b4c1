// What a program costs beyond Playwright itself. Usage: npm run build && node bench/programs.mjs
import fs from 'node:fs';
import os from 'node:os';
import { chromium } from 'playwright-core';
import { createHome } from '../tests/support/home.js';
import { serveSite } from '../tests/support/site.js';

const FIRST_ROUNDS = 5;
const AsyncFunction = (async () => {}).constructor;
/** Each with its number of rounds. */
const PROGRAMS = {
  'return 1': ['return 1', 50],
  'read the title': ['return page.title()', 50],
  'fill and click': ["await page.getByLabel('Name').fill('Ada'); await page.getByRole('button').click()", 30],
  'open and close a popup': [
    "const [popup] = await Promise.all([page.waitForEvent('popup'), page.click('a')]); await popup.close()",
    10,
  ],
};

const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];
const ms = (time) => `${time.toFixed(1)} ms`;

async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

const home = createHome();
const site = await serveSite();
const client = home.connect();
const url = site.page('<label>Name <input></label><button>Save</button><a href="/slow?ms=0" target="_blank">More</a>');
let browser;

async function call(session, command, args) {
  const receipt = await client.call({ command, args, session });
  if (!receipt.ok) throw new Error(receipt.text);
  return receipt;
}

try {
  console.log(
    `${os.cpus().length} × ${os.cpus()[0].model}, Node ${process.version}, load ${os.loadavg()[0].toFixed(1)}`,
  );
  await call('warm', 'open', { url });
  const firsts = [];
  for (let round = 0; round < FIRST_ROUNDS; round++) {
    await call('first', 'open', { url });
    firsts.push(await timed(() => call('first', 'run', { code: 'return page.title()' })));
    await call('first', 'session end', {});
  }
  console.log(`a session's first program: ${ms(median(firsts))} (aim: under 1000 ms)`);

  browser = await chromium.launch({ executablePath: home.env.TABYARD_BROWSER, env: home.env });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.goto(url);
  const rows = {};
  for (const [name, [code, rounds]] of Object.entries(PROGRAMS)) {
    const [ours, theirs] = [[], []];
    // In turn, so that both meet the same load.
    for (let round = 0; round < rounds; round++) {
      ours.push(await timed(() => call('warm', 'run', { code })));
      theirs.push(await timed(() => new AsyncFunction('page', code)(page)));
    }
    const [program, plain] = [median(ours), median(theirs)];
    const ratio = plain < 1 ? '' : (program / plain).toFixed(2);
    rows[name] = { program: ms(program), 'plain Playwright': ms(plain), added: ms(program - plain), ratio };
  }
  console.log('warm programs, medians (aim: under 20 ms added)');
  console.table(rows);
  const { value: bytes } = await call('warm', 'run', { code: 'return process.memoryUsage.rss()' });
  console.log(`the runner's resident memory: ${Math.round(bytes / 2 ** 20)} MB`);
} finally {
  await browser?.close();
  site.close();
  client.close();
  await home.cli(['stop']);
  fs.rmSync(home.dir, { recursive: true, force: true });
}
