import { once } from 'node:events';
import http from 'node:http';
import { WebSocket, WebSocketServer } from 'ws';

/**
 * A server in front of browsers, as a cloud service or a grid's hub is. `browserFor(request)` gives the WebSocket URL
 * behind an upgrade, or an HTTP status. `respond` serves the other requests, and `screen(call)` may refuse a call.
 */
export async function startGateway({ browserFor, respond = () => [404], screen = () => undefined }) {
  const sockets = new WebSocketServer({ noServer: true });
  const server = http.createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const [status, value] = await respond(request, body && JSON.parse(body));
    response.writeHead(status).end(JSON.stringify(value));
  });
  server.on('upgrade', async (request, socket, head) => {
    socket.on('error', () => {});
    const behind = await browserFor(request);
    if (typeof behind === 'number') return socket.end(`HTTP/1.1 ${behind} No\r\n\r\n`);
    const browser = new WebSocket(behind).on('error', () => socket.destroy());
    browser.on('open', () => sockets.handleUpgrade(request, socket, head, (client) => join(client, browser)));
  });

  function join(client, browser) {
    client.on('message', (data) => {
      const call = JSON.parse(data);
      gateway.calls.push(call);
      const message = screen(call);
      if (message) client.send(JSON.stringify({ id: call.id, sessionId: call.sessionId, error: { message } }));
      else browser.send(String(data));
    });
    browser.on('message', (data) => client.send(String(data)));
    client.on('close', () => browser.terminate());
    browser.on('close', () => client.terminate());
  }

  await once(server.listen(0, '127.0.0.1'), 'listening');
  const gateway = {
    url: `http://127.0.0.1:${server.address().port}`,
    /** Every DevTools call that has passed. */
    calls: [],
    hangUp() {
      for (const client of sockets.clients) client.terminate();
    },
    close() {
      gateway.hangUp();
      server.close();
      server.closeAllConnections();
    },
  };
  return gateway;
}

/** A cloud browser: it wants a key, and names itself by an address that only it can reach. */
export function startCloud(browser, key, screen) {
  const isAllowed = (request) => request.headers['x-key'] === key;
  const version = { webSocketDebuggerUrl: 'ws://inside.invalid/devtools/browser/1' };
  return startGateway({
    browserFor: (request) => (isAllowed(request) ? browser.url : 401),
    respond: (request) => (isAllowed(request) ? [200, version] : [401]),
    screen,
  });
}
