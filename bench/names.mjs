// Our accessible names against those of dom-accessibility-api: time, and agreement with Chrome.
import { buildSync } from 'esbuild';
import { chromium } from 'playwright-core';
import { browserFlags, browserPath } from '../tests/support/browser.js';
import { chromeControls, missingFrom } from '../tests/support/oracle.js';
import { serveSite } from '../tests/support/site.js';
import { machine, printTable } from './support/measure.mjs';
import { folders, PAGES } from './support/pages.mjs';

const contents = `import { computeAccessibleName } from 'dom-accessibility-api';
  import { isRendered, tidy } from '../src/in-page/dom/tree.ts';
  import { nameOf } from '../src/in-page/naming/names.ts';
  import { CONTROLS, roleOf } from '../src/in-page/semantics/roles.ts';
  const ways = { ours: nameOf, library: (element) => tidy(computeAccessibleName(element, { computedStyleSupportsPseudoElements: true })) };
  window.nameAll = (way) => {
    const controls = [...document.querySelectorAll(CONTROLS)].filter(isRendered).map((element) => [element, roleOf(element)]);
    const began = performance.now();
    const lines = controls.map(([element, role]) => '- ' + role + ' ' + JSON.stringify(ways[way](element, role)));
    return { ms: performance.now() - began, text: lines.join('\\n') };
  };`;
const [script] = buildSync({
  stdin: { contents, resolveDir: import.meta.dirname },
  bundle: true,
  write: false,
}).outputFiles;

const site = await serveSite(folders());
const browser = await chromium.launch({ executablePath: browserPath, args: browserFlags });
const totals = { ours: { ms: 0, missing: 0 }, library: { ms: 0, missing: 0 } };
let count = 0;
const page = await browser.newPage();
for (const pathname of Object.values(PAGES)) {
  await page.goto(site.url + pathname);
  await page.evaluate(script.text);
  const controls = await chromeControls(page);
  count += controls.length;
  for (const [way, total] of Object.entries(totals)) {
    const runs = await page.evaluate((name) => Array.from({ length: 5 }, () => window.nameAll(name)), way);
    total.ms += Math.min(...runs.map(({ ms }) => ms));
    total.missing += missingFrom(runs[0].text, controls).length;
  }
}
printTable(
  `Naming ${count} controls on ${machine()}`,
  Object.entries(totals).map(([way, { ms, missing }]) => ({ Way: way, Milliseconds: ms, 'Unlike Chrome': missing })),
);
await browser.close();
site.close();
