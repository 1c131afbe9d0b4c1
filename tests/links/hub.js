import path from 'node:path';
import { startGateway } from './gateway.js';
import { startBrowser } from './person.js';

const fault = (status, message) => [status, { value: { message: `${message}\nBuild info: version: '4'` } }];

/** The part of Selenium Grid's protocol that tabyard uses, over real browsers. bench/grid.mjs runs the real one. */
export async function startHub(home, { slots }) {
  const browsers = new Map();
  const queue = [];
  let taken = 0;
  let lastId = 0;

  async function grant({ capabilities }) {
    if (taken < slots) taken++;
    else if (!(await new Promise((admit) => queue.push(admit)))) return fault(500, 'New session request timed out');
    const sessionId = `slot-${++lastId}`;
    const flags = capabilities.alwaysMatch['goog:chromeOptions'].args;
    browsers.set(sessionId, await startBrowser(home, { folder: path.join(home.dir, sessionId, 'data'), flags }));
    return [200, { value: { sessionId, capabilities: { 'se:cdp': `ws://node.invalid/session/${sessionId}/se/cdp` } } }];
  }

  async function end(id) {
    const browser = browsers.get(id);
    browsers.delete(id);
    if (queue.length > 0) queue.shift()(true);
    else taken--;
    await browser.kill();
  }

  const idOf = ({ url }) => url.split('/')[2];
  const gateway = await startGateway({
    browserFor: (request) => browsers.get(idOf(request))?.url ?? 404,
    async respond(request, body) {
      if (request.method === 'POST') return grant(body);
      if (!browsers.has(idOf(request))) return fault(404, 'Unable to find session');
      if (request.method === 'DELETE') await end(idOf(request));
      else hub.touches++;
      return [200, { value: null }];
    },
  });
  const hub = {
    url: gateway.url,
    close: gateway.close,
    browsers,
    queue,
    end,
    /** The WebDriver calls that would have put off the grid's idle time-out. */
    touches: 0,
    granted: () => lastId,
  };
  return hub;
}
