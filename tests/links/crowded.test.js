import { expect, onTestFinished, test } from 'vitest';
import { createHome } from '../support/home.js';
import { serveSite } from '../support/site.js';
import { startCrowdedBrowser } from './crowded.js';
import { startCloud } from './gateway.js';

// bench/attach.mjs times the first command in the same browser.
test('of 100 tabs, with a discarded, a frozen and a looping one, none is attached to or woken', async () => {
  const home = createHome();
  const site = await serveSite();
  onTestFinished(() => site.close());
  onTestFinished(() => home.remove());
  const { person, tabs } = await startCrowdedBrowser(home, site, 100);
  const witness = await startCloud(person);
  onTestFinished(() => witness.close());
  const theirs = (await person.targets()).map(({ targetId }) => targetId);
  const asleep = async () => (await tabs()).filter(({ discarded }) => discarded).map(({ title }) => title);
  expect([(await tabs()).length, await asleep()]).toEqual([100, ['discarded']]);

  const client = home.connect({ cdp: witness.url });
  await client.call({ command: 'config set', args: { key: 'policy.blockedOrigins', value: 'blocked.test' } });
  const opened = await client.call({ command: 'open', args: { url: site.page('<h1>Ours</h1>') } });
  expect(opened.text).toContain('heading "Ours"');
  expect((await client.call({ command: 'tabs', args: { all: true } })).value.length).toBeGreaterThanOrEqual(100);
  await client.call({ command: 'stop' });

  const sent = JSON.stringify(witness.calls);
  expect(theirs.filter((targetId) => sent.includes(targetId))).toEqual([]);
  expect(witness.calls.filter(({ method, sessionId }) => method === 'Target.setAutoAttach' && !sessionId)).toEqual([]);
  expect(await asleep()).toEqual(['discarded']);
  expect(site.log.toSorted()).toEqual(['discarded', 'frozen', 'looping', 'opener']);
});
