// Runs the agent's tasks with a live model, and prints how each went.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { connect } from 'tabyard';
import { browserFlags } from '../../tests/support/loopback.js';
import { attempt } from './attempt.mjs';
import { TASKS } from './tasks.mjs';

const USAGE = `npm run eval -- [TASK...] [--model PROVIDER/NAME] [--base-url URL] [--vision-model PROVIDER/NAME] [--runs N] [--json]
Tasks: ${TASKS.map(({ name }) => name).join(', ')}`;
/** Negative for a column that is flush left. */
const WIDTHS = [-21, -6, 5, 9, 9, 7, 7, 0];

function readCommandLine() {
  const text = { type: 'string' };
  const options = { model: text, 'base-url': text, 'vision-model': text, runs: text, json: { type: 'boolean' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const unknown = positionals.find((given) => !TASKS.some(({ name }) => name === given));
  if (unknown) throw new Error(`There is no task ${JSON.stringify(unknown)}.`);
  if (!/^[1-9]\d*$/.test(values.runs ?? '1')) throw new Error('--runs takes a whole number above 0.');
  const chosen = TASKS.filter(({ name }) => positionals.length === 0 || positionals.includes(name));
  return {
    tasks: chosen.flatMap((task) => Array(Number(values.runs ?? 1)).fill(task)),
    json: values.json,
    agent: { model: values.model, baseUrl: values['base-url'], visionModel: values['vision-model'] },
  };
}

function printRow(cells) {
  const padded = cells.map((cell, at) => String(cell)[WIDTHS[at] > 0 ? 'padStart' : 'padEnd'](Math.abs(WIDTHS[at])));
  console.log(padded.join('  ').trimEnd());
}

function printResults(name, verdict, results, ending) {
  const sum = (pick) => results.reduce((total, result) => total + pick(result), 0);
  const tokens = ['inputTokens', 'cachedInputTokens', 'outputTokens'].map((kind) => sum(({ usage }) => usage[kind]));
  printRow([name, verdict, sum(({ steps }) => steps), ...tokens, sum(({ seconds }) => seconds).toFixed(1), ending]);
}

async function main() {
  const { tasks, json, agent } = readCommandLine();
  // A home of its own keeps the model away from the person's logins. It stays, for the transcripts in it.
  const env = { ...process.env, TABYARD_HOME: fs.mkdtempSync(path.join(os.tmpdir(), 'tabyard-eval-')) };
  for (const name of ['TABYARD_CDP', 'TABYARD_GRID', 'TABYARD_PROFILE']) delete env[name];
  const client = connect({ env });
  const interrupt = new AbortController();
  process.once('SIGINT', () => interrupt.abort());
  const results = [];
  try {
    await client.configSet({ key: 'policy.allowedOrigins', value: '["127.0.0.1"]' }).then(assertDone);
    await client.configSet({ key: 'flags', value: JSON.stringify(browserFlags) }).then(assertDone);
    for (const task of tasks) {
      const result = await attempt(task, { ...agent, env, cwd: env.TABYARD_HOME, signal: interrupt.signal });
      if (interrupt.signal.aborted) break;
      // A provider that never answered says nothing of its model.
      if (result.failure && result.steps === 0) throw new Error(result.failure);
      if (!json && results.length === 0)
        printRow(['task', 'passed', 'turns', 'tokens in', 'cached', 'out', 'seconds', 'ended']);
      if (!json) printResults(result.name, result.passed ? 'yes' : 'no', [result], result.failure ?? result.stopReason);
      results.push(result);
    }
  } finally {
    await client.stop();
    client.close();
    // Otherwise the profile stays, for its transcripts.
    if (results.length === 0) fs.rmSync(env.TABYARD_HOME, { recursive: true, force: true, maxRetries: 5 });
  }
  if (json) return console.log(JSON.stringify({ format: 1, model: agent.model ?? env.TABYARD_MODEL, results }));
  printResults('all', `${results.filter(({ passed }) => passed).length}/${results.length}`, results, '');
  if (results[0]?.transcript) console.log(`transcripts: ${path.dirname(results[0].transcript)}`);
}

function assertDone({ ok, text }) {
  if (!ok) throw new Error(text);
}

await main().catch(({ message, next }) => {
  console.error([message, next && `next: ${next}`, USAGE].filter(Boolean).join('\n'));
  process.exitCode = 2;
});
