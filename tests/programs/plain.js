import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';

const modules = path.resolve(import.meta.dirname, '../../node_modules');

/** Runs Node in the scratch home, with the project's packages and nothing of tabyard's. Rejects if it fails. */
export function runPlain(home, args, env = {}) {
  const link = path.join(home.dir, 'node_modules');
  if (!fs.existsSync(link)) fs.symlinkSync(modules, link);
  const base = { PATH: process.env.PATH, HOME: home.dir, BROWSER_PATH: home.env.TABYARD_BROWSER };
  return promisify(execFile)(process.execPath, args, { cwd: home.dir, env: { ...base, ...env }, timeout: 50_000 });
}
