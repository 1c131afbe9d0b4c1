// How long the first command takes in a browser with 100 tabs. Usage: node bench/attach.mjs (after npm run build)
import fs from 'node:fs';
import { startCrowdedBrowser } from '../tests/links/crowded.js';
import { manage } from '../tests/links/links.js';
import { everydayFolder } from '../tests/links/person.js';
import { createHome } from '../tests/support/home.js';
import { serveSite } from '../tests/support/site.js';

const ROUNDS = 5;
const TARGET_MS = 2000;

const home = createHome();
const site = await serveSite();
try {
  fs.mkdirSync(everydayFolder(home), { recursive: true });
  const { extension } = (await home.json(['extension', 'install'])).value;
  const { person, tabs } = await startCrowdedBrowser(home, site, 100, [extension]);
  const url = site.page('<h1>Ours</h1>');
  for (const link of ['cdp', 'switch', 'extension']) {
    if (link !== 'cdp') await manage(home, ['attach', link]);
    const times = [];
    for (let round = 0; round < ROUNDS; round++) {
      const began = performance.now();
      await manage(home, ['open', url, ...(link === 'cdp' ? ['--cdp', person.port] : [])]);
      times.push(Math.round(performance.now() - began));
      await manage(home, ['stop']);
    }
    times.sort((a, b) => a - b);
    console.log(`${link}: median ${times[ROUNDS >> 1]} ms, slowest ${times.at(-1)} ms, with the daemon's start`);
    if (times[ROUNDS >> 1] > TARGET_MS) process.exitCode = 1;
  }
  const left = await tabs();
  const woken = site.log.length - new Set(site.log).size + site.log.filter((entry) => entry === 'thawed').length;
  console.log(`${left.length} tabs, ${left.filter(({ discarded }) => discarded).length} discarded, ${woken} woken`);
} finally {
  site.close();
  await home.remove();
}
