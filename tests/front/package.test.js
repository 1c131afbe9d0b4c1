// The package as users get it: unpacked outside the checkout, with its declared dependencies and nothing else.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import manifest from '../../package.json';
import { useYard } from '../support/yard.js';

const yard = useYard();
const root = path.resolve(import.meta.dirname, '../..');
const run = (file, args) => promisify(execFile)(file, args, { cwd: yard.home.dir, env: yard.home.env });
const installed = (...parts) => path.join(yard.home.dir, 'node_modules', ...parts);

beforeAll(async () => {
  // npm would run `prepare`, and so build again under the other tests' feet.
  const staged = path.join(yard.home.dir, 'staged');
  for (const name of [...manifest.files, 'LICENSE'])
    fs.cpSync(path.join(root, name), path.join(staged, name), { recursive: true });
  fs.writeFileSync(path.join(staged, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));
  const { stdout } = await run('npm', ['pack', '--offline', '--silent', staged]);
  fs.mkdirSync(installed('tabyard'), { recursive: true });
  await run('tar', ['-xf', stdout.trim(), '-C', installed('tabyard'), '--strip-components=1']);
  for (const name of Object.keys(manifest.dependencies))
    fs.cpSync(path.join(root, 'node_modules', name), installed(name), { recursive: true });
});

test('opens a page, runs a program and serves MCP', async () => {
  const { stdout } = await run(process.execPath, [installed('tabyard', manifest.bin.tabyard), 'doctor']);
  for (const check of ['page', 'program', 'mcp']) expect(stdout).toMatch(new RegExp(`^ok +${check}:`, 'm'));
});

test('is a library with a method for each command', async () => {
  const script = `import { connect } from 'tabyard';
    const yard = connect({ session: 'library' });
    await yard.tabNew({ url: '${yard.site.page('<h1>Read me</h1>')}' });
    console.log((await yard.read({}, { budget: 0 })).value, (await yard.click({ target: 'e999' })).refusal.code);
    yard.close();`;
  expect((await run(process.execPath, [yard.home.write('use.mjs', script)])).stdout).toBe('# Read me not_found\n');
});

test('whose types know each command’s arguments', async () => {
  const source = `import { connect, type Receipt } from 'tabyard';
    export const receipt: Receipt = await connect().fillForm({ fields: [{ target: 'e1', value: 'x' }] }, { tab: 't1' });
    await connect().snapshot();
    await connect().click({ target: 'e1', button: 'top' });
    await connect().open();`;
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2023'];
  const tsc = [path.join(root, 'node_modules/typescript/bin/tsc'), ...flags, yard.home.write('use.mts', source)];
  const { stdout } = await run(process.execPath, tsc).catch((failure) => failure);
  expect(stdout.match(/^\S+?\(\d+/gm)).toEqual(['use.mts(4', 'use.mts(5']);
});

test('credits the libraries that are bundled into it', () => {
  expect(fs.readFileSync(installed('tabyard/dist/THIRD_PARTY_LICENSES.txt'), 'utf8')).toMatch(
    /^zod \d.*Permission is hereby granted/ms,
  );
});
