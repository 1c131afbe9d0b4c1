import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { startGateway } from './gateway.js';

const TRAILER =
  "\nHost info: host: 'node', ip: '127.0.0.1'\nBuild info: version: '4'\nDriver info: driver.version: unknown";
const NOT_STARTED = 'Could not start a new session.';
const fault = (status, message) => [status, { value: { message: message + TRAILER } }];

async function webDriver(url, method, body) {
  const response = await fetch(url, { method, body: body && JSON.stringify(body) });
  return [response.status, await response.json()];
}

/** A real chromedriver, in a process group of its own, so that it dies with its browsers as a machine would. */
async function startNode(home, number) {
  const log = `--log-path=${path.join(home.dir, `node-${number}.log`)}`;
  const options = { env: { ...home.env, TMPDIR: home.dir }, detached: true, stdio: ['ignore', 'pipe', 'ignore'] };
  const driver = spawn('chromedriver', ['--port=0', '--log-level=SEVERE', log], options);
  await once(driver, 'spawn');
  let said = '';
  while (!/successfully on port \d+\./.test(said)) said += await once(driver.stdout, 'data');
  const uri = `http://127.0.0.1:${/successfully on port (\d+)/.exec(said)[1]}`;
  return { uri, taken: 0, kill: () => process.kill(-driver.pid, 'SIGKILL') };
}

/**
 * A stand-in for Selenium Grid's hub, which neither Debian nor conda-forge packages. It answers as Selenium's source
 * does, in front of real chromedrivers. bench/grid.mjs runs the real one.
 */
export async function startHub(home, { slots, nodes: count = 1 }) {
  const nodes = new Set(await Promise.all(Array.from({ length: count }, (_, number) => startNode(home, number))));
  const browsers = new Map();
  const queue = [];
  let granted = 0;

  const freeNode = () => [...nodes].sort((a, b) => a.taken - b.taken).find(({ taken }) => taken < slots);

  function release(node) {
    if (queue.length > 0 && nodes.has(node)) queue.shift()(node);
    else node.taken--;
  }

  async function grant({ capabilities: { alwaysMatch } }) {
    const free = freeNode();
    if (free) free.taken++;
    const node = free ?? (await new Promise((admit) => queue.push(admit)));
    if (!node) return fault(500, `${NOT_STARTED} New session request timed out`);
    granted++;
    alwaysMatch['goog:chromeOptions'].binary = hub.binary;
    const [status, { value }] = await webDriver(`${node.uri}/session`, 'POST', { capabilities: { alwaysMatch } });
    if (status !== 200) {
      release(node);
      const service = 'Error while creating session with the driver service. Stopping driver service:';
      const driver = `${NOT_STARTED} Response code ${status}. Message: ${value.message}${TRAILER}`;
      return fault(500, `${NOT_STARTED} ${NOT_STARTED} ${service} ${driver}`);
    }
    const { sessionId, capabilities } = value;
    const [, version] = await webDriver(`http://${capabilities['goog:chromeOptions'].debuggerAddress}/json/version`);
    browsers.set(sessionId, { node, url: version.webSocketDebuggerUrl });
    return [200, { value: { sessionId, capabilities: { 'se:cdp': `ws://node.invalid/session/${sessionId}/se/cdp` } } }];
  }

  async function end(id) {
    const { node } = browsers.get(id);
    browsers.delete(id);
    await webDriver(`${node.uri}/session/${id}`, 'DELETE');
    release(node);
  }

  const idsOn = (node) => [...browsers.keys()].filter((id) => browsers.get(id).node === node);
  const statusOf = (node) => ({ uri: node.uri, slots: idsOn(node).map((sessionId) => ({ session: { sessionId } })) });
  const idOf = ({ url }) => url.split('/')[2];
  const gateway = await startGateway({
    browserFor: (request) => browsers.get(idOf(request))?.url ?? 404,
    async respond(request, body) {
      if (request.url === '/status') return [200, { value: { nodes: [...nodes].map(statusOf) } }];
      if (request.url === '/se/grid/newsessionqueue/queue') return [200, { value: queue.map(() => ({})) }];
      if (request.method === 'POST') return grant(body).catch(() => fault(500, `${NOT_STARTED} The node is gone`));
      if (!browsers.has(idOf(request))) return fault(404, 'Unable to find session');
      if (request.method === 'DELETE') await end(idOf(request)).catch(() => {});
      else hub.touches++;
      return [200, { value: null }];
    },
  });
  const hub = {
    url: gateway.url,
    /** The browser that the nodes start. */
    binary: home.env.TABYARD_BROWSER,
    nodes,
    browsers,
    queue,
    end,
    /** The WebDriver calls that would have put off the grid's idle time-out. */
    touches: 0,
    granted: () => granted,
    lose(node) {
      for (const id of idsOn(node)) browsers.delete(id);
      nodes.delete(node);
      node.kill();
    },
    close() {
      gateway.close();
      for (const node of nodes) hub.lose(node);
    },
  };
  return hub;
}
