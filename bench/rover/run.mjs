// A seeded rover. It walks real apps, sets controls that it picks from the snapshot, and holds each receipt against what
// the app has. It prints false successes and refusals by kind, each with the visit that repeats it.
//   node bench/rover/run.mjs [--actions 1000] [--seed 1] [--only APP-PATTERN] [--port 18500] [--verbose]
//   node bench/rover/run.mjs --visit SCENE:SEED --verbose
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { createHome } from '../../tests/support/home.js';
import { FORM_APPS } from './forms.mjs';
import { GALLERY_APPS } from './galleries.mjs';
import { randomFrom } from './random.mjs';

const { values: options } = parseArgs({
  options: {
    actions: { type: 'string', default: '1000' },
    seed: { type: 'string', default: '1' },
    only: { type: 'string', default: '' },
    port: { type: 'string', default: '18500' },
    visit: { type: 'string' },
    verbose: { type: 'boolean' },
  },
});
const ACTIONS_PER_VISIT = 10;
const VERDICTS = ['right', 'not verified', 'refused', 'false success'];

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'rover-'));
const home = createHome();
const client = home.connect();
const stops = [];
const results = [];
let isStopped = false;

/** What a scene drives the browser with. Only the commands of its trials are judged. */
const tool = {
  call(command, args) {
    // A call after the clean-up would start another daemon.
    if (isStopped) throw new Error('The rover was stopped.');
    return client.call({ command, args, session: 'rover', budget: command === 'snapshot' ? 20_000 : undefined });
  },
  async must(command, args) {
    const receipt = await tool.call(command, args);
    if (!receipt.ok) throw new Error(`${command} ${JSON.stringify(args)}: ${receipt.text}`);
    return receipt;
  },
  /** Runs a function in the page, with the element of `target` if there is one. */
  ask: async (code, target) => (await tool.must('eval', { code: String(code), target })).value,
  /** The snapshot's controls that a person could use. */
  async controls(scope) {
    const { text } = await tool.must('snapshot', { scope, interactive: true });
    const lines = text.split('\n').map((line) => /^\s*- (\w+).*?\[ref=(e\d+)\](.*)/.exec(line));
    return lines.flatMap((line) =>
      line && !/\[(disabled|hidden|inert)\]/.test(line[3]) ? { role: line[1], ref: line[2], text: line[0].trim() } : [],
    );
  },
};

function note(result) {
  results.push(result);
  if (options.verbose) console.log(`${result.verdict}: ${result.kind}: ${result.story}`);
}

/**
 * A scene has `open`, and `next`, which gives a trial: `{ kind, command, args, wanted, held(receipt) }`. One whose form can be
 * sent has `saved`, which gives what the app then stores under each trial's `name`.
 */
async function visit(scene, seed) {
  const random = randomFrom(seed);
  const name = `${scene.name}:${seed}`;
  const latest = new Map();
  await tool.call('session end');
  await scene.open(tool, random);
  for (let turn = 0; turn < ACTIONS_PER_VISIT; turn++) {
    const trial = await scene.next(tool, random);
    const { command, args, wanted } = trial;
    const receipt = command ? await tool.call(command, args) : { text: 'It is not in the snapshot.' };
    const held = receipt.ok ? await trial.held(receipt) : undefined;
    const isRight = JSON.stringify(held) === JSON.stringify(wanted);
    const told = isRight ? 'right' : 'false success';
    const verdict = !receipt.ok ? 'refused' : receipt.verified === false ? 'not verified' : told;
    const holds = receipt.ok && !isRight ? `, and the app holds ${JSON.stringify(held)}` : '';
    const story = `${command} ${JSON.stringify(args)}${holds}: ${receipt.text.replace(/\s+/g, ' ').slice(0, 260)}`;
    const result = { app: scene.app, visit: name, kind: `${scene.app}, ${trial.kind}`, verdict, story, trial };
    note(result);
    latest.set(trial.name, result);
    // What a refused action has left open is not the next one's fault.
    if (!receipt.ok && command) await tool.call('press', { key: 'Escape' });
  }
  const stored = (await scene.saved?.(tool)) ?? {};
  for (const [field, result] of latest) {
    if (!Object.hasOwn(stored, field) || result.verdict !== 'right') continue;
    result.wasStored = true;
    if (String(stored[field] ?? '') === String(result.trial.wanted)) continue;
    result.verdict = 'false success';
    result.story += ` Once saved, the app holds ${JSON.stringify(stored[field])}.`;
  }
}

function report(unfinished) {
  const counts = (some) =>
    VERDICTS.map((verdict) => `${some.filter((each) => each.verdict === verdict).length} ${verdict}`);
  for (const app of new Set(results.map((each) => each.app)))
    console.log(`${app}: ${counts(results.filter((each) => each.app === app)).join(', ')}`);
  for (const verdict of VERDICTS.slice(1).reverse()) {
    const found = results.filter((each) => each.verdict === verdict);
    for (const kind of new Set(found.map((each) => each.kind))) {
      const [first, ...more] = found.filter((each) => each.kind === kind);
      console.log(`\n${verdict}, ${more.length + 1} times: ${kind} (--visit ${first.visit})\n  ${first.story}`);
    }
  }
  for (const line of unfinished) console.log(`\nunfinished: ${line}`);
  const stored = results.filter(({ wasStored }) => wasStored).length;
  console.log(`\n${results.length} actions: ${counts(results).join(', ')}. ${stored} were also checked once saved.`);
  const share = (verdict) => results.filter((each) => each.verdict === verdict).length / results.length;
  process.exitCode = share('false success') > 0 || share('refused') >= 0.02 || unfinished.length > 0 ? 1 : 0;
}

async function rove() {
  const [onlyScene, onlySeed] = options.visit?.split(':') ?? [];
  const isChosen = ({ name }) => (onlyScene ? onlyScene.startsWith(name) : new RegExp(options.only).test(name));
  const starts = [...FORM_APPS, ...GALLERY_APPS].map(async (app, index) => {
    if (!isChosen(app)) return [];
    const { scenes, stop } = await app.start(path.join(folder, app.name), Number(options.port) + index * 3);
    stops.push(stop);
    return Object.entries(scenes).map(([name, scene]) => ({ ...scene, app: app.name, name: `${app.name}/${name}` }));
  });
  const scenes = (await Promise.all(starts)).flat().filter(({ name }) => !onlyScene || name === onlyScene);
  const visits = onlyScene ? 1 : Math.ceil(Number(options.actions) / ACTIONS_PER_VISIT);
  const unfinished = [];
  for (let number = 0; number < visits && !isStopped; number++) {
    const [scene, seed] = [scenes[number % scenes.length], Number(onlySeed ?? Number(options.seed) * 10_000 + number)];
    await visit(scene, seed).catch(({ message }) =>
      unfinished.push(`--visit ${scene.name}:${seed}: ${message.slice(0, 400)}`),
    );
  }
  report(unfinished);
}

async function cleanUp() {
  isStopped = true;
  for (const stop of stops) stop();
  await home.remove();
  fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => cleanUp().finally(() => process.exit(1)));
await rove().finally(cleanUp);
