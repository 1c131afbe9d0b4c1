// Bundled libraries are no dependencies of the package, so their licences travel in it.
import fs from 'node:fs';
import path from 'node:path';
import { inRoot } from './project.mjs';

/** `metafiles` are esbuild's accounts of the bundles. */
export function writeLicenses(metafiles) {
  const inputs = metafiles.flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const notices = [...folders].map((folder) => noticeOf(inRoot(folder))).sort();
  fs.writeFileSync(inRoot('dist/THIRD_PARTY_LICENSES.txt'), notices.join(`\n\n${'-'.repeat(80)}\n\n`));
}

function noticeOf(folder) {
  const read = (name) => fs.readFileSync(path.join(folder, name), 'utf8').trim();
  const { name, version, license } = JSON.parse(read('package.json'));
  const texts = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...texts.map(read)].join('\n\n');
}
