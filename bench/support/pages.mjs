// Real pages, from packages that are fetched once into a cache.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const modules = path.resolve(import.meta.dirname, '../../node_modules');
export const cache = path.join(modules, '.cache/tabyard-bench');

/** The folder of a package's files. Its dependencies are not installed, and none of its scripts run. */
export function unpacked(spec) {
  const folder = path.join(cache, spec.replace('/', '+'));
  if (fs.existsSync(path.join(folder, 'package.json'))) return folder;
  fs.mkdirSync(folder, { recursive: true });
  const archive = execFileSync('npm', ['pack', '--silent', spec], { cwd: cache, encoding: 'utf8' }).trim();
  execFileSync('tar', ['-xf', archive, '-C', folder, '--strip-components=1'], { cwd: cache });
  return folder;
}

export const folders = () => ({
  sb: path.join(modules, 'startbootstrap-sb-admin-2'),
  lte: unpacked('admin-lte@3.2.0'),
  backbone: unpacked('backbone@0.9.2'),
});

export const PAGES = {
  'SB Admin 2 dashboard': '/sb/index.html',
  'SB Admin 2 table': '/sb/tables.html',
  'AdminLTE form': '/lte/pages/forms/general.html',
  'AdminLTE mailbox': '/lte/pages/mailbox/mailbox.html',
  'Backbone manual': '/backbone/index.html',
};
