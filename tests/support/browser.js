import fs from 'node:fs';
import path from 'node:path';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

function findBrowser() {
  const folders = process.env.PATH.split(path.delimiter);
  const found = NAMES.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(fs.existsSync);
  if (!found) throw new Error(`The tests need ${NAMES.join(' or ')} on the PATH, or its path in TEST_BROWSER.`);
  return found;
}

export const browserPath = process.env.TEST_BROWSER ?? findBrowser();

export { browserFlags } from './loopback.js';
