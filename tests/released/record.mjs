// Records what a release offers and stores, as a fixture beside this file.
// Usage: node tests/released/record.mjs BUILT_CHECKOUT NAME
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { createHome } from '../support/home.js';
import { serveSite } from '../support/site.js';
import { surfaceOf } from './surface.js';

/** The browser's own data, and what names this machine's paths and ports. */
const LEFT_OUT = /^(browser|companion|incoming)\b|\.(log|sock|lock)$|^http\.json$/;

const [root, name] = [path.resolve(process.argv[2]), process.argv[3]];
const { connect } = await import(pathToFileURL(path.join(root, 'dist/index.js')));
const home = createHome();
const site = await serveSite();
const client = connect({ env: home.env, cwd: home.dir, session: 'shop' });

async function must(command, args, options) {
  const receipt = await client.call({ command, args, ...options });
  if (!receipt.ok) throw new Error(`${command}: ${receipt.text}`);
}

try {
  await must('config set', { key: 'policy.clipboard', value: 'deny' });
  await must('secret set', { name: 'shop', origin: ['https://shop.example'], value: 'made-up-value-71' });
  await must('approve', { class: 'claim', site: 'https://shop.example' });
  await must('open', { url: site.page('<button>Pay</button>') });
  await must('permission', { answer: 'allow', names: ['notifications'] });
  await must('click', { target: 'text=Pay' }, { requestId: 'pay-1' });
  await must('run', { code: 'state.orders = [7, 9]' });
  const names = await surfaceOf(root, home.env);
  await must('stop', {});

  const folder = path.join(home.env.TABYARD_HOME, 'profiles/default');
  const paths = fs.readdirSync(folder, { recursive: true }).filter((file) => !LEFT_OUT.test(file));
  const files = paths.filter((file) => fs.statSync(path.join(folder, file)).isFile());
  const profile = Object.fromEntries(files.map((file) => [file, fs.readFileSync(path.join(folder, file), 'utf8')]));
  fs.writeFileSync(path.join(import.meta.dirname, `${name}.json`), `${JSON.stringify({ profile, names }, null, 2)}\n`);
} finally {
  client.close();
  site.close();
  await home.remove();
}
