// What happens before a task's first request. No browser is started here.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { cliPath, createHome } from '../support/home.js';
import { perform } from './agent.js';
import { serveModel } from './stand-in.js';

const home = createHome();
afterAll(() => home.remove());

test('the environment’s address is for the environment’s model, and gets no other’s key', async () => {
  const [local, openai] = [await serveModel(['Local.']), await serveModel(['Hosted.'])];
  const env = { TABYARD_MODEL: 'openai-compatible/x', TABYARD_BASE_URL: local.url, OPENAI_BASE_URL: openai.url };
  expect((await perform({ home }, [], { env, baseUrl: undefined, model: undefined })).answer).toBe('Local.');
  expect((await perform({ home }, [], { env, baseUrl: undefined, model: 'openai/gpt-5' })).answer).toBe('Hosted.');
  expect(local.requests.map(({ key }) => key)).toEqual([undefined]);
});

test('the CLI names a missing key', async () => {
  const result = await home.cli(['agent', 'Go.', '--model', 'openai/gpt-5']);
  expect(result.stderr).toBe('refused (invalid_arguments): openai/gpt-5 needs a key, and OPENAI_API_KEY is not set.\n');
  expect(result.status).toBe(2);
});

test.each([
  [{ model: undefined }, /No model is named/],
  [{ model: 'gpt-5' }, /"gpt-5" names no model/],
  [{ env: { ANTHROPIC_API_KEY: ' ' } }, /ANTHROPIC_API_KEY is not set/],
  [{ model: 'openai-compatible/x', baseUrl: undefined }, /needs the address/],
  [{ baseUrl: 'localhost:1' }, /no http or https address/],
  [{ vision: false, visionModel: 'google/x', env: { GEMINI_API_KEY: '' } }, /GOOGLE_GENERATIVE_AI_API_KEY/],
  [{ schema: { type: 'thing' } }, /no JSON Schema/],
  [{ maxSteps: 0 }, /step limit is 0/],
  [{ allow: ['all'] }, /"all" cannot be allowed/],
  [{ task: ' ' }, /task is empty/],
])('%j is refused', async (options, message) => {
  await expect(perform({ home }, [], options)).rejects.toMatchObject({ code: 'invalid_arguments', message });
});

test('the agent and its SDK are in one bundle, which only a task loads', () => {
  const folder = path.dirname(cliPath);
  const holds = (name) => /generateText|You carry out one task/.test(fs.readFileSync(path.join(folder, name), 'utf8'));
  expect(fs.readdirSync(folder).filter((name) => /\.c?js$/.test(name) && holds(name))).toEqual(['agent.cjs']);
  const listing = 'process.on("exit", () => console.error(Object.keys(require.cache).join()))';
  const options = { env: home.env, input: '', encoding: 'utf8' };
  const args = ['-r', home.write('listing.cjs', listing), cliPath, 'mcp', '--caps', 'agent'];
  const loaded = spawnSync(process.execPath, args, options)
    .stderr.split(',')
    .map((file) => path.basename(file.trim()));
  expect(loaded).toContain('mcp.cjs');
  expect(loaded).not.toContain('agent.cjs');
});
