// A damaged file harms only what it describes.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { profileFile } from '../policy/fixtures.js';
import { useYard } from '../support/yard.js';

const yard = useYard();

test('a profile works on with incomplete files, and what needs one is refused with its name', async () => {
  const pay = () => yard.call('click', { target: 'button' }, { requestId: 'pay' });
  await yard.open('<button onclick="log(1)">Pay</button>');
  await pay();
  await yard.site.logged(1);
  await yard.must('stop');
  const names = ['permissions', 'http', 'dashboard', 'login', 'journal-key', 'grants', 'browser/tabyard-sites'];
  for (const name of [...names, 'sessions/broken/session', 'written/0']) {
    const file = profileFile(yard.home, `${name}.json`);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, '{"version": 1, "name": "broken", "pid": "none"}');
  }

  await yard.open('<button onclick="log(2)">Pay</button>');
  expect((await pay()).ok).toBe(false);
  await yard.must('click', { target: 'button' });
  expect(await yard.site.logged(2)).toEqual([1, 2]);
  for (const command of ['status', 'session list', 'permission list', 'state save', 'dashboard', 'http start'])
    await yard.must(command);
  expect((await yard.call('approvals')).text).toContain('grants.json is damaged: grants is missing');
  expect((await yard.call('tabs', {}, { session: 'broken' })).text).toContain('session.json is damaged');
});
