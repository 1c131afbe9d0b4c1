// What sessions cost the daemon and each other. Usage: node bench/sessions.mjs (after npm run build)
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { createHome } from '../tests/support/home.js';

const SESSIONS = 50;
const ROUNDS = 60;
const TARGETS = { idleMegabytes: 80, megabytesPerSession: 3, slowdown: 1.5 };

const rows = Array.from({ length: 200 }, (_, index) => {
  return `<tr><td>SO-${1000 + index}</td><td>In transit</td><td><a href="#${index}">Details</a></td></tr>`;
});
const PAGE = `<!doctype html><title>Orders</title><label>Note <input></label>
  <button onclick="this.nextSibling.textContent++">Count</button><output>0</output><table>${rows.join('')}</table>`;

const server = http.createServer((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE));
await once(server.listen(0, '127.0.0.1'), 'listening');
const urlOn = (host) => `http://${host}:${server.address().port}/`;
const home = createHome();
const client = home.connect();

async function must(session, command, args) {
  const receipt = await client.call({ session, command, args });
  if (!receipt.ok) throw new Error(`${command}: ${receipt.text}`);
  return receipt;
}

async function daemonMegabytes() {
  const { pid } = (await must('first', 'status')).value.daemon;
  return Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024;
}

async function begin(session, host = '127.0.0.1') {
  await must(session, 'open', { url: urlOn(host) });
  await must(session, 'fill', { target: 'input', text: session });
  await must(session, 'click', { target: 'button' });
}

async function medianStepMs() {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    const began = performance.now();
    await must('first', 'find', { text: `SO-${1000 + round}` });
    await must('first', 'snapshot');
    times.push(performance.now() - began);
  }
  return times.sort((a, b) => a - b)[ROUNDS >> 1];
}

/** Any busy process takes a core from the rest. This is the baseline that leaves that share out. */
async function besideBusyProcess(measure) {
  const busy = spawn(process.execPath, ['-e', 'for (;;);']);
  return measure().finally(() => busy.kill());
}

function report(name, figure, unit, target) {
  const verdict = target === undefined ? '' : `  ${figure < target ? 'under' : 'OVER'} ${target}`;
  console.log(`${name.padEnd(58)}${figure.toFixed(2).padStart(8)} ${unit}${verdict}`);
  if (figure >= target) process.exitCode = 1;
}

try {
  await must('first', 'config set', { key: 'flags', value: '["--no-proxy-server"]' });
  await begin('first');
  const idle = await daemonMegabytes();
  report('daemon with one session', idle, 'MB', TARGETS.idleMegabytes);
  const names = Array.from({ length: SESSIONS }, (_, index) => `agent-${index}`);
  for (const name of names) await begin(name);
  const added = ((await daemonMegabytes()) - idle) / SESSIONS;
  report(`each of ${SESSIONS} more sessions`, added, 'MB', TARGETS.megabytesPerSession);
  for (const name of names) await must(name, 'session end');

  await begin('looping', 'localhost');
  await medianStepMs();
  const alone = await medianStepMs();
  const besideProcess = await besideBusyProcess(medianStepMs);
  const stuck = client.call({ session: 'looping', command: 'eval', args: { code: 'for (;;);' }, timeout: 600_000 });
  const besideLoop = await medianStepMs();
  await must('looping', 'session end');
  await stuck;
  report('a search and a look', alone, 'ms');
  report('beside a page in an endless loop, against alone', besideLoop / alone, 'x');
  report('the same, against beside any busy process', besideLoop / besideProcess, 'x', TARGETS.slowdown);
} finally {
  await client.call({ command: 'stop' });
  server.close();
  await home.remove();
}
