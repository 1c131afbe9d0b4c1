import { once } from 'node:events';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, onTestFinished, vi } from 'vitest';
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

/** Clicks the live picture where it shows this point of a 1280x800 page. */
export async function clickAt(page, x, y) {
  const picture = page.getByRole('textbox', { name: 'The page' });
  const { width } = await picture.boundingBox();
  await picture.click({ position: { x: (x * width) / 1280, y: (y * width) / 1280 } });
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
