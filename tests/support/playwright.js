import { chromium } from 'playwright-core';
import { afterAll, beforeAll } from 'vitest';
import { browserFlags, browserPath } from './browser.js';

/** Stock Playwright with a browser of its own, as the oracle of a test file. */
export function usePlaywright() {
  let browser;
  let page;
  beforeAll(async () => {
    const env = { PATH: process.env.PATH, LANG: 'C.UTF-8' };
    browser = await chromium.launch({ executablePath: browserPath, args: browserFlags, env });
    page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  });
  afterAll(() => browser?.close());

  return async function withPage(url, work) {
    await page.mouse.move(1279, 799);
    await page.goto(url);
    return work(page);
  };
}
