import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, vi } from 'vitest';
import WebSocket from 'ws';
import { browserFlags, browserPath } from '../support/browser.js';

/** A second browser, in which a person opens links. Gives the function that opens one for the running test. */
export function usePerson() {
  let browser;
  beforeAll(async () => {
    const env = { PATH: process.env.PATH, LANG: 'C.UTF-8' };
    browser = await chromium.launch({ executablePath: browserPath, args: browserFlags, env });
  });
  afterAll(() => browser?.close());

  return async function visit(url, options) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, ...options });
    onTestFinished(() => page.close());
    await page.goto(url);
    return page;
  };
}

export const DEVICES = {
  desktop: {},
  phone: { viewport: { width: 390, height: 760 }, isMobile: true, hasTouch: true },
};

/** Where on the person's screen the live picture shows this point of a page that is `pageWidth` wide. */
export async function spotOf(page, x, y, pageWidth = 1280) {
  const box = await page.getByRole('textbox', { name: 'The page' }).boundingBox();
  return { x: box.x + (x * box.width) / pageWidth, y: box.y + (y * box.width) / pageWidth };
}

export async function clickAt(page, x, y, pageWidth) {
  const spot = await spotOf(page, x, y, pageWidth);
  await page.mouse.click(spot.x, spot.y);
}

export async function violationsOn(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`));
}

/** Has axe check the screen. With TEST_SHOTS, its picture goes into that folder. */
export async function inspect(page, name) {
  const { width } = page.viewportSize();
  if (process.env.TEST_SHOTS)
    await page.screenshot({ path: path.join(process.env.TEST_SHOTS, `${name}-${width}.png`) });
  expect.soft(await violationsOn(page), name).toEqual([]);
}

/** What tabyard itself has stored, as text. The browser's own folder is left out. */
export function everythingStored({ env }) {
  const files = fs
    .readdirSync(env.TABYARD_HOME, { recursive: true })
    .filter((name) => /\.(jsonl?|log)$/.test(name) && !name.includes(`${path.sep}browser${path.sep}`));
  expect(files.some((name) => name.endsWith('journal.jsonl'))).toBe(true);
  return files.map((name) => fs.readFileSync(path.join(env.TABYARD_HOME, name), 'latin1')).join('\n');
}

/** The page's WebSocket without the page, for the running test. */
export async function openLine(url) {
  const socket = new WebSocket(url.replace('http', 'ws'));
  const heard = [];
  socket.on('message', (data) => heard.push(JSON.parse(data)));
  onTestFinished(() => socket.terminate());
  const closed = new Promise((resolve) => socket.on('close', resolve));
  await once(socket, 'open');
  const all = (type) => heard.filter((message) => message.type === type);
  const line = {
    all,
    closed,
    socket,
    send: (message) => socket.send(JSON.stringify(message)),
    /** What `pick` finds in the latest overview, once it finds something. */
    sees: (pick) =>
      vi.waitUntil(() => all('overview').length > 0 && pick(all('overview').at(-1).overview), {
        timeout: 20_000,
        interval: 10,
      }),
    tabOf: (session, holds = () => true) =>
      line.sees(({ sessions }) => sessions.find(({ name }) => name === session)?.tabs.find(holds)),
    async takeOver(session) {
      const { key } = await line.tabOf(session);
      line.send({ type: 'take over', tab: key });
      return (await line.tabOf(session, ({ takenOver }) => takenOver)).key;
    },
  };
  line.send({ type: 'watch', visible: true });
  return line;
}
