import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

export const root = path.resolve(import.meta.dirname, '../..');
export const inRoot = (...parts) => path.join(root, ...parts);

/** Every file under src/, relative to the root and with forward slashes, in a fixed order. */
export function sourceFiles(from = root) {
  return fs
    .readdirSync(path.join(from, 'src'), { recursive: true })
    .map((file) => `src/${file.replaceAll(path.sep, '/')}`)
    .filter((file) => fs.statSync(path.join(from, file)).isFile())
    .sort();
}

function buildId() {
  const hash = createHash('sha256');
  for (const file of ['package.json', ...sourceFiles()]) hash.update(`${file}\0`).update(fs.readFileSync(inRoot(file)));
  return hash.digest('hex').slice(0, 16);
}

/** The globals that src/build.d.ts declares. */
export const constants = {
  BUILD_ID: JSON.stringify(buildId()),
  VERSION: JSON.stringify(JSON.parse(fs.readFileSync(inRoot('package.json'), 'utf8')).version),
};
