#!/usr/bin/env node
// usage: node bench/widgets/run.mjs SET [PATTERN] [--verbose]
// Sets widgets of well-known libraries by one command each, and judges by the app's own state. A set is a file in sets/.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { createHome } from '../../tests/support/home.js';
import { serveSite } from '../../tests/support/site.js';
import { FRUITS, JOBS } from './jobs.mjs';

const { values: flags, positionals } = parseArgs({ allowPositionals: true, options: { verbose: { type: 'boolean' } } });
const [setName = 'known', pattern = ''] = positionals;
const { packages, widgets } = await import(`./sets/${setName}.mjs`);
const folder = path.join(os.tmpdir(), `tabyard-widgets-${setName}`);

function install() {
  const stamp = path.join(folder, 'installed');
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === packages.join()) return;
  const options = ['--prefix', folder, '--ignore-scripts', '--legacy-peer-deps', '--loglevel=error'];
  execFileSync('npm', ['install', ...options, ...packages], { shell: process.platform === 'win32' });
  fs.writeFileSync(stamp, packages.join());
}

/** A widget's page. Its code keeps the app's value in `state`, or gives it by `read()`. */
async function pageOf({ files = [], html = '<div id=app></div>', script = '', module }, index) {
  const tagOf = (url) => (url.endsWith('.css') ? `<link rel=stylesheet href=${url}>` : `<script src=${url}></script>`);
  let bundled = [];
  if (module) {
    const { metafile } = await build({
      stdin: { contents: module, resolveDir: folder, loader: 'jsx' },
      outfile: path.join(folder, 'out', `${index}.js`),
      bundle: true,
      metafile: true,
      logLevel: 'error',
      jsx: 'automatic',
      define: { 'process.env.NODE_ENV': '"production"' },
      loader: Object.fromEntries(['.woff', '.woff2', '.ttf', '.eot', '.svg', '.png'].map((kind) => [kind, 'dataurl'])),
    });
    bundled = Object.keys(metafile.outputs).map((file) => `/out/${path.basename(file)}`);
  }
  return `<body>${files.map((file) => tagOf(`/lib/${file}`)).join('')}
    <script>var state = '', read = () => state, fruits = ${JSON.stringify(FRUITS)}</script>
    <div style="width:420px;margin:40px"><p>Your choice</p>${html}
    <p style="margin-top:40px"><button onclick="window.result = String(read())">Done</button></div>
    ${bundled.sort().map(tagOf).join('')}<script>${script}</script>`;
}

/** The ref that a model would take on a page with one widget: the first of the likeliest role. */
function refIn(snapshot, likeliest) {
  const lines = snapshot.split('\n').filter((line) => !line.includes('button "Done"'));
  for (const role of [likeliest, 'textbox|searchbox|spinbutton', 'listbox', 'button', 'clickable|draggable']) {
    const ref = lines.map((line) => new RegExp(`- (?:${role})\\b.*ref=(\\w+)`).exec(line)?.[1]).find(Boolean);
    if (ref) return ref;
  }
}

install();
const home = createHome();
const site = await serveSite({ lib: path.join(folder, 'node_modules'), out: path.join(folder, 'out') });
const client = home.connect();
const call = (command, args) => client.call({ command, args });
const counts = { right: 0, 'right, not verified': 0, refused: 0, 'wrong, not verified': 0, 'false success': 0 };

async function verdictOn(widget, index) {
  const { command, args, wanted, role = 'combobox' } = { ...JOBS[widget.job], ...widget };
  await call('open', { url: site.page(await pageOf(widget, index)) });
  await call('wait', { target: '300' });
  const snapshot = (await call('snapshot', {})).text;
  const target = widget.target ?? refIn(snapshot, role);
  const began = performance.now();
  const reply = target ? await call(command, { target, ...args }) : { text: 'no ref' };
  const ms = Math.round(performance.now() - began);
  // A popup that was left open covers this button.
  const done = reply.ok ? await call('click', { target: 'button "Done"' }) : reply;
  const held = (await call('eval', { code: 'window.result ?? String(read())' })).value;
  const doubt = reply.verified === false ? ', not verified' : '';
  const wrong = doubt ? `wrong${doubt}` : 'false success';
  const verdict = reply.ok && held !== wanted ? wrong : done.ok ? `right${doubt}` : 'refused';
  const told = (done.ok ? reply : done).text;
  const detail = verdict === 'right' ? '' : `; holds "${held}"; ${told.split('\n')[0].slice(0, 220)}`;
  console.log(`${verdict}: ${widget.library}, ${widget.job} (${ms} ms)${detail}`);
  if (flags.verbose) console.log(`${snapshot.slice(0, 1200)}\n${reply.text.slice(0, 1200)}\n`);
  return verdict;
}

try {
  for (const [index, widget] of widgets.entries())
    if (new RegExp(pattern).test(`${widget.library}, ${widget.job}`)) counts[await verdictOn(widget, index)]++;
} finally {
  site.close();
  await home.remove();
}
console.log(
  Object.entries(counts)
    .flatMap(([verdict, count]) => (count || verdict === 'false success' ? `${count} ${verdict}` : []))
    .join('; '),
);
process.exit(counts.refused + counts['wrong, not verified'] + counts['false success'] > 0 ? 1 : 0);
