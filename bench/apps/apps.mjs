// Three real apps on loopback, each with fresh data, and with telemetry and update checks off.
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { serveSite } from '../../tests/support/site.js';
import { cache, unpacked } from '../support/pages.mjs';
import { untilAnswering, write } from '../support/servers.mjs';

const SERVERS = ['node-red@4.1.18', 'tiddlywiki@5.4.1', 'decap-server@3.11.3'];
const installed = path.join(cache, 'apps');

const FLOWS = [
  { id: 'main', type: 'tab', label: 'Sensors' },
  { id: 'old', type: 'tab', label: 'Legacy' },
  {
    id: 'convert',
    type: 'function',
    z: 'main',
    name: 'Convert',
    func: 'return msg;',
    outputs: 1,
    x: 300,
    y: 80,
    wires: [[]],
  },
];
const NOTES = Array.from({ length: 40 }, (_, i) => ({
  title: `Meeting ${i + 1}`,
  text: i === 26 ? 'Agreed to move the warehouse.' : `Nothing was decided in week ${i + 1}.`,
}));
const CMS_FIELDS = [
  { name: 'title', label: 'Title' },
  { name: 'category', label: 'Category', widget: 'select', options: ['News', 'Guides', 'Releases'] },
  {
    name: 'regions',
    label: 'Regions',
    widget: 'select',
    multiple: true,
    required: false,
    options: ['Africa', 'Asia', 'Europe'],
  },
  { name: 'featured', label: 'Featured', widget: 'boolean', required: false },
  { name: 'price', label: 'Price', widget: 'number', value_type: 'int', required: false },
  { name: 'body', label: 'Body', widget: 'markdown' },
];

/** Uses three ports from `port` on, and keeps the apps' data in `folder`. */
export async function startApps(folder, port) {
  if (!fs.existsSync(path.join(installed, 'node_modules'))) {
    write(path.join(installed, 'package.json'), {});
    execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--silent', ...SERVERS], {
      cwd: installed,
    });
  }
  const inFolder = (...parts) => path.join(folder, ...parts);
  const [red, wiki, proxy] = [0, 1, 2].map((offset) => `http://127.0.0.1:${port + offset}`);
  const start = (name, script, args, env) =>
    spawn(process.execPath, [path.join(installed, 'node_modules', script), ...args], {
      cwd: inFolder(name),
      env: { HOME: folder, ...env },
      stdio: 'ignore',
    });

  const settings = {
    uiHost: '127.0.0.1',
    uiPort: port,
    flowFile: 'flows.json',
    telemetry: { enabled: false, updateNotification: false },
    externalModules: { palette: { allowInstall: false } },
    editorTheme: { tours: false, palette: { catalogues: [] } },
  };
  write(inFolder('red/settings.js'), `module.exports = ${JSON.stringify(settings)}`);
  write(inFolder('red/flows.json'), FLOWS);
  write(inFolder('wiki/tiddlywiki.info'), {
    plugins: ['tiddlywiki/tiddlyweb', 'tiddlywiki/filesystem'],
    themes: ['tiddlywiki/vanilla', 'tiddlywiki/snowwhite'],
  });
  for (const { title, text } of NOTES) write(inFolder('wiki/tiddlers', `${title}.tid`), `title: ${title}\n\n${text}`);
  for (let i = 1; i <= 30; i++)
    write(
      inFolder('cms/posts', `kit-${i}.md`),
      `---\ntitle: Starter kit ${i}\ncategory: Guides\nfeatured: false\nprice: ${i * 10}\n---\nAbout kit ${i}.\n`,
    );
  const children = [
    start('red', 'node-red/red.js', ['--userDir', inFolder('red')]),
    start('wiki', 'tiddlywiki/tiddlywiki.js', ['.', '--listen', `port=${port + 1}`, 'host=127.0.0.1']),
    start('cms', 'decap-server/dist/index.js', [], { PORT: port + 2, BIND_HOST: '127.0.0.1' }),
  ];

  const site = await serveSite({ cms: path.join(unpacked('decap-cms@3.16.3'), 'dist') });
  const collections = [{ name: 'posts', label: 'Posts', folder: 'posts', create: true, fields: CMS_FIELDS }];
  const config = {
    load_config_file: false,
    backend: { name: 'proxy', proxy_url: `${proxy}/api/v1` },
    media_folder: 'media',
    collections,
  };
  const cms = site.route(
    '/',
    `<title>CMS</title><body><script>CMS_MANUAL_INIT = true</script><script src=/cms/decap-cms.js></script><script>initCMS(${JSON.stringify({ config })})</script>`,
  );
  await Promise.all([red, wiki, proxy].map(untilAnswering));
  const stop = () => {
    for (const child of children) child.kill();
    site.close();
  };
  return { urls: { red, wiki, cms }, stop };
}
