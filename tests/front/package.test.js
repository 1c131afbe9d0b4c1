// The package as users get it: unpacked outside the checkout, with its declared dependencies and nothing else.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import manifest from '../../package.json';
import { serveModel } from '../agent/stand-in.js';
import { startHub } from '../links/hub.js';
import { startBrowser } from '../links/person.js';
import { useYard } from '../support/yard.js';

const yard = useYard();
const root = path.resolve(import.meta.dirname, '../..');
const run = (file, args) => promisify(execFile)(file, args, { cwd: yard.home.dir, env: yard.home.env });
const installed = (...parts) => path.join(yard.home.dir, 'node_modules', ...parts);
const cli = async (...args) =>
  (await run(process.execPath, [installed('tabyard', manifest.bin.tabyard), ...args])).stdout;

beforeAll(async () => {
  // npm would run `prepare`, and so build again under the other tests' feet.
  const staged = path.join(yard.home.dir, 'staged');
  for (const name of [...manifest.files, 'LICENSE', 'README.md'])
    fs.cpSync(path.join(root, name), path.join(staged, name), { recursive: true });
  fs.writeFileSync(path.join(staged, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));
  const { stdout } = await run('npm', ['pack', '--offline', '--silent', staged]);
  fs.mkdirSync(installed('tabyard'), { recursive: true });
  await run('tar', ['-xf', stdout.trim(), '-C', installed('tabyard'), '--strip-components=1']);
  for (const name of Object.keys(manifest.dependencies))
    fs.cpSync(path.join(root, 'node_modules', name), installed(name), { recursive: true });
});

test('opens a page, runs a program and serves MCP', async () => {
  const stdout = await cli('doctor');
  for (const check of ['page', 'program', 'mcp']) expect(stdout).toMatch(new RegExp(`^ok +${check}:`, 'm'));
});

test('reaches a browser by an endpoint, by the switch and on a grid', async () => {
  const url = yard.site.page('<h1>Far away</h1>');
  const [browser, hub] = await Promise.all([startBrowser(yard.home), startHub(yard.home, { slots: 1 })]);
  onTestFinished(() => Promise.all([browser.kill(), hub.close()]));
  await cli('profile', 'add', 'guest');
  const guest = (...args) => cli(...args, '--profile', 'guest');
  for (const link of [['--cdp', browser.port], ['--grid', hub.url], []]) {
    if (link.length === 0) await guest('attach', 'switch');
    expect(await guest('open', url, ...link)).toContain('Far away');
    await guest('stop');
  }
});

test('has the other parts that are loaded late', async () => {
  await cli('open', yard.site.page('<h1>Invoice 42</h1>'));
  await cli('pdf', 'invoice.pdf');
  expect(await cli('read', '--pdf', 'invoice.pdf')).toContain('Invoice 42');
  expect(await cli('set', 'device', 'iPhone 15')).toContain('393x');
  expect(await cli('help', 'open')).toContain('Go to a URL');

  const hook = run(process.execPath, [installed('tabyard', manifest.bin.tabyard), 'hook', 'claude-code']);
  hook.child.stdin.end('{}');
  expect((await hook).stderr).toBe('');

  const dashboard = JSON.parse(await cli('dashboard', '--json')).value.url;
  const socket = new WebSocket(dashboard.replace('http', 'ws'));
  await once(socket, 'open').finally(() => socket.terminate());

  const model = await serveModel(['All done.']);
  expect(await cli('agent', 'Go.', '--model', 'openai-compatible/x', '--base-url', model.url)).toContain('All done.');

  fs.mkdirSync(path.join(yard.home.dir, '.claude'));
  await cli('setup', '--headless');
  expect(fs.existsSync(path.join(yard.home.dir, '.claude/skills/tabyard/SKILL.md'))).toBe(true);
  const { extension } = JSON.parse(await cli('extension', 'install', '--user-data-dir', '.', '--json')).value;
  expect(fs.readdirSync(extension)).toContain('worker.js');
});

test('holds the manual, with every file that it links to', () => {
  const pages = fs.readdirSync(installed('tabyard'), { recursive: true }).filter((name) => name.endsWith('.md'));
  expect(pages).toEqual(expect.arrayContaining(['README.md', 'CHANGELOG.md', path.join('docs', 'security.md')]));
  const broken = pages.flatMap((page) =>
    [...fs.readFileSync(installed('tabyard', page), 'utf8').matchAll(/\]\((?!https?:)([^)#\s]+)[^)\s]*\)/g)]
      .filter(([, target]) => !fs.existsSync(installed('tabyard', path.dirname(page), target)))
      .map(([, target]) => `${page}: ${target}`),
  );
  expect(broken).toEqual([]);
});

test('is a library with a method for each command', async () => {
  const script = `import { connect } from 'tabyard';
    const yard = connect({ session: 'library' });
    await yard.tabNew({ url: '${yard.site.page('<h1>Read me</h1>')}' });
    console.log((await yard.read({}, { budget: 0 })).value, (await yard.click({ target: 'e999' })).refusal.code);
    yard.close();`;
  expect((await run(process.execPath, [yard.home.write('use.mjs', script)])).stdout).toBe('# Read me not_found\n');
});

test('whose types know each command’s arguments and result, under the strictest settings', async () => {
  const source = `import { connect, type Receipt, RefusalError } from 'tabyard';
    import { runAgent } from 'tabyard/agent';
    const yard = connect({ session: undefined });
    export const receipt: Receipt = await yard.fillForm({ fields: [{ target: 'e1', value: 'x' }] }, { tab: undefined });
    const table = await yard.extract({ target: 'table', limit: undefined });
    export const cell: string | undefined = table.ok ? table.value[0]?.Price : table.refusal.code;
    await using tab = yard.session({ throws: true });
    export const count: number = (await tab.getCount({ target: 'tr' })).value;
    export const sent = (error: unknown) => error instanceof RefusalError && error.sent;
    await Promise.all([yard.snapshot(), yard.getUrl({}, { session: 'a' }), runAgent('task')]);
    await yard.click({ target: 'e1', button: 'top' }); // wrong
    await yard.open(); // wrong
    await yard.getUrl({ session: 'a' }); // wrong
    await tab.getUrl({}, { session: 'a' }); // wrong
    export const unchecked: number = (await yard.getCount({ target: 'tr' })).value; // wrong`;
  const strict = ['--strict', '--exactOptionalPropertyTypes', '--noUncheckedIndexedAccess', '--skipLibCheck', 'false'];
  const flags = ['--noEmit', ...strict, '--module', 'nodenext', '--target', 'es2023'];
  const tsc = [path.join(root, 'node_modules/typescript/bin/tsc'), ...flags, yard.home.write('use.mts', source)];
  const { stdout } = await run(process.execPath, tsc).catch((failure) => failure);
  const wrong = source.split('\n').flatMap((line, index) => (line.endsWith('// wrong') ? `use.mts(${index + 1}` : []));
  expect(stdout.match(/^\S+?\(\d+/gm), stdout).toEqual(wrong);
});

test('credits the libraries that are bundled into it', () => {
  expect(fs.readFileSync(installed('tabyard/dist/THIRD_PARTY_LICENSES.txt'), 'utf8')).toMatch(
    /^zod \d.*Permission is hereby granted/ms,
  );
});
