// A real Selenium Grid on loopback, with a hub and two nodes, of which one is killed midway. It needs Linux and Java.
// Usage: node bench/grid.mjs SELENIUM_SERVER_JAR CHROMEDRIVER [--conformance] (after npm run build)
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { createHome } from '../tests/support/home.js';
import { serveSite } from '../tests/support/site.js';

const SLOTS_PER_NODE = 2;
const NODE_TIMEOUT_S = 15;
const CLICKS = 15;

const [jar, driver, conformance] = process.argv.slice(2);
if (!jar || !driver) throw new Error('Usage: node bench/grid.mjs SELENIUM_SERVER_JAR CHROMEDRIVER [--conformance]');

const home = createHome();
const site = await serveSite();
const servers = [];
const [hubPort, publish, subscribe] = [await freePort(), await freePort(), await freePort()];
const grid = `http://127.0.0.1:${hubPort}`;
const client = home.connect({ grid });

async function freePort() {
  const server = net.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** In a group of its own, so that a node can be killed with its drivers and browsers, as a machine would be. */
function start(role, port, ...args) {
  const bus = ['--publish-events', `tcp://127.0.0.1:${publish}`, '--subscribe-events', `tcp://127.0.0.1:${subscribe}`];
  const java = ['-XX:TieredStopAtLevel=1', '-jar', path.resolve(jar), role, '--host', '127.0.0.1', '--port', `${port}`];
  const options = { env: { ...home.env, TMPDIR: home.dir, SE_OFFLINE: 'true' }, detached: true, stdio: 'ignore' };
  servers.push(spawn('java', [...java, '--bind-host', 'true', '--tracing', 'false', ...bus, ...args], options));
}

async function startNode() {
  const stereotype = { browserName: 'chrome', 'goog:chromeOptions': { binary: home.env.TABYARD_BROWSER } };
  const port = await freePort();
  const config = `[node]
detect-drivers = false
selenium-manager = false
override-max-sessions = true
max-sessions = ${SLOTS_PER_NODE}
session-timeout = ${NODE_TIMEOUT_S}
heartbeat-period = 3
[[node.driver-configuration]]
display-name = "Chromium"
max-sessions = ${SLOTS_PER_NODE}
webdriver-executable = ${JSON.stringify(path.resolve(driver))}
stereotype = ${JSON.stringify(JSON.stringify(stereotype))}
`;
  start('node', port, '--config', home.write(`node-${port}.toml`, config));
}

async function nodesUp() {
  const status = await fetch(`${grid}/status`).then(
    (response) => response.json(),
    () => undefined,
  );
  return status?.value.nodes?.filter(({ availability }) => availability === 'UP') ?? [];
}

async function until(what, holds) {
  for (const giveUpAt = Date.now() + 120_000; !(await holds()); await delay(250)) {
    assert.ok(Date.now() < giveUpAt, `Waited in vain for ${what}.`);
  }
}

async function must(session, command, args) {
  const began = performance.now();
  const receipt = await client.call({ session, command, args, timeout: 120_000 });
  assert.ok(receipt.ok, `${command}: ${receipt.text}`);
  return { ...receipt, ms: Math.round(performance.now() - began) };
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const slotsInUse = async () => (await nodesUp()).flatMap(({ slots }) => slots).filter(({ session }) => session).length;
const pssOf = (pid) =>
  Number(/^Pss:\s+(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0) / 1024;

function nodeMegabytes() {
  const groups = servers.slice(1).map(({ pid }) => pid);
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,pgid=,stat='], { encoding: 'utf8' }).trim().split('\n');
  const members = rows
    .map((row) => row.trim().split(/\s+/))
    .filter(([, group, state]) => groups.includes(+group) && state[0] !== 'Z');
  return members.reduce((sum, [pid]) => sum + pssOf(pid), 0);
}

async function run() {
  const url = site.page('<button onclick="this.nextSibling.textContent++">Count</button><output>0</output>');
  const sessions = Array.from({ length: 2 * SLOTS_PER_NODE }, (_, index) => `s${index}`);
  await must('default', 'config set', { key: 'grid.keepAliveSeconds', value: '3' });
  await must('warm-up', 'open', { url });
  await must('warm-up', 'session end');
  const daemon = (await must('default', 'status')).value.daemon.pid;
  const before = { daemon: pssOf(daemon), nodes: nodeMegabytes() };

  const opens = [];
  const clicks = [];
  for (const session of sessions) opens.push((await must(session, 'open', { url })).ms);
  for (let round = 0; round < CLICKS; round++) clicks.push((await must('s0', 'click', { target: 'button' })).ms);
  const each = (now, former) => ((now - former) / sessions.length).toFixed(1);
  console.log(`first open: median ${median(opens)} ms; click: median ${median(clicks)} ms`);
  console.log(
    `per session: ${each(pssOf(daemon), before.daemon)} MB in the daemon, ${each(nodeMegabytes(), before.nodes)} MB on a node`,
  );

  const queued = await client.call({ session: 'late', command: 'open', args: { url }, timeout: 1000 });
  assert.match(queued.text, /waiting for a free slot/);
  await must(sessions.pop(), 'session end');
  await must('late', 'open', { url });
  sessions.push('late');
  console.log('a full grid: the call explained its wait, and got the next free slot');

  await delay((NODE_TIMEOUT_S + 20) * 1000);
  assert.match((await must('s0', 'snapshot')).text, new RegExp(`\\b${CLICKS}\\b`));
  console.log(`idle for longer than the nodes' ${NODE_TIMEOUT_S} s: the page was kept`);

  process.kill(-servers.pop().pid, 'SIGKILL');
  const killedAt = performance.now();
  const working = async () => (await must('default', 'status')).value.sessions.filter(({ tabs }) => tabs > 0);
  await until('the daemon to notice', async () => (await working()).length === SLOTS_PER_NODE);
  console.log(`a node killed: noticed after ${Math.round(performance.now() - killedAt)} ms`);
  const kept = (await working()).map(({ name }) => name);
  const lost = sessions.filter((session) => !kept.includes(session));
  for (const session of kept) await must(session, 'click', { target: 'button' });
  for (const session of kept) await must(session, 'session end');
  for (const session of lost) assert.match((await must(session, 'open', { url })).text, /The grid has lost/);
  assert.equal(lost.length, SLOTS_PER_NODE);
  console.log(`${kept.length} sessions went on, ${lost.length} were told and moved to the other node`);

  await must('default', 'stop');
  await until('the slots to come back', async () => (await slotsInUse()) === 0);
  console.log('after stop: no slot is in use');
}

try {
  start('hub', hubPort, '--session-retry-interval', '250', '--healthcheck-interval', '10');
  await startNode();
  await startNode();
  await until('both nodes', async () => (await nodesUp()).length === 2);
  if (conformance) {
    const args = ['vitest', 'run', 'tests/links/conformance', '-t', '^grid'];
    [process.exitCode] = await once(
      spawn('npx', args, { env: { ...process.env, TEST_GRID: grid }, stdio: 'inherit' }),
      'exit',
    );
  } else await run();
} finally {
  for (const { pid, exitCode } of servers) if (exitCode === null) process.kill(-pid, 'SIGKILL');
  site.close();
  await home.remove();
}
