// FAULTS=200 runs the long form, and FAULT_SEED another series.
import { setTimeout as after } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { serveSite } from '../support/site.js';
import { ownHome, processesOf, sessionIn } from './processes.js';

const FAULTS = Number(process.env.FAULTS ?? 12);
const SEED = Number(process.env.FAULT_SEED ?? 1);
const VICTIMS = ['client', 'daemon', 'browser'];

/** Numbers from 0 to 1, the same for the same seed. */
function series(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}

test(`${FAULTS} faults repeat no submission and fake no success (seed ${SEED})`, {
  timeout: 60_000 + FAULTS * 10_000,
}, async ({ annotate }) => {
  const random = series(SEED);
  const home = ownHome();
  const site = await serveSite();
  onTestFinished(() => site.close());
  const { must } = sessionIn(home, 'default');
  const received = [];
  site.route('/submit', async (request, response) => {
    const body = await request.toArray().catch(() => undefined);
    if (body) received.push(Number(new URLSearchParams(body.join('')).get('order')));
    response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Thanks</h1>');
  });
  const formFor = (order) =>
    site.page(`<form method="post" action="/submit"><button name="order" value="${order}">Submit</button></form>`);
  const submit = (order) => home.cli(['click', 'button', '--request-id', `order-${order}`, '--json']);

  // The faults fall anywhere within the time that a submission takes on this machine.
  await must('open', { url: formFor(0) });
  const began = performance.now();
  await submit(0);
  const spanMs = performance.now() - began;

  const outcomes = {};
  for (let order = 1; order <= FAULTS; order++) {
    await must('open', { url: formFor(order) });
    const { daemon, browser } = (await must('status')).value;
    const victim = VICTIMS[order % VICTIMS.length];
    const first = submit(order);
    await after(spanMs * (0.2 + random()));
    if (victim === 'client') first.child.kill('SIGKILL');
    else process.kill(victim === 'daemon' ? daemon.pid : browser.pid, 'SIGKILL');

    const { stdout } = await first;
    const retried = JSON.parse((await submit(order)).stdout);
    const told = `order ${order}, ${victim} killed: ${retried.text}`;
    if (stdout) expect(JSON.parse(stdout).ok, told).toBe(retried.ok);
    if (retried.ok) expect(received, told).toContain(order);
    else if (retried.refusal.code !== 'outcome_unknown') expect(received, told).not.toContain(order);
    if (victim === 'client') expect(retried.ok, told).toBe(true);
    const outcome = `${victim}: ${retried.refusal?.code ?? 'done'}`;
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  }
  await annotate(JSON.stringify(outcomes));

  await must('open', { url: formFor(0) });
  const counts = () => Object.values(processesOf(home)).map(({ length }) => length);
  await expect.poll(counts).toEqual([1, 1, 1]);
  await must('stop');
  expect(home.processIds()).toEqual([]);
  expect(received).toEqual([...new Set(received)]);
});
