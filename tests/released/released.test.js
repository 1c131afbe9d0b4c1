// What each release has offered is still offered, and what it has stored still opens. `record.mjs` makes the fixtures.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ownHome, sessionIn } from '../sessions/processes.js';
import { surfaceOf } from './surface.js';

const fixtures = fs.readdirSync(import.meta.dirname).filter((name) => name.endsWith('.json'));

test.each(fixtures)('the release of %s is carried on', async (fixture) => {
  const { profile, names } = JSON.parse(fs.readFileSync(path.join(import.meta.dirname, fixture), 'utf8'));
  const home = ownHome();
  for (const [name, content] of Object.entries(profile)) {
    const file = path.join(home.env.TABYARD_HOME, 'profiles/default', name);
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    // A session that had been idle since the release would be cleared away.
    fs.writeFileSync(file, content.replace(/(?<="lastUsed": )\d+/, Date.now()));
  }
  const { must } = sessionIn(home, 'shop');
  const textOf = async (...call) => (await must(...call)).text;

  // No page is open, so only the journal can answer.
  expect(await textOf('click', { target: 'text=Pay' }, { requestId: 'pay-1' })).toContain('clicked button "Pay"');
  expect(await textOf('config get', { key: 'policy.clipboard' })).toContain('deny');
  expect(await textOf('mask', { texts: ['is made-up-value-71'] })).toBe('is ***');
  expect(await textOf('approvals')).toContain('https://shop.example');
  expect(await textOf('permission list')).toContain('notifications');
  expect((await must('run', { code: 'return state.orders' })).value).toEqual([7, 9]);
  const [script] = (await must('export', { output: 'steps.mjs' })).files;
  expect(fs.readFileSync(script, 'utf8')).toContain("name: 'Pay'");

  const offered = new Set(await surfaceOf(path.join(import.meta.dirname, '../..'), home.env));
  expect(names.filter((name) => !offered.has(name))).toEqual([]);
});
