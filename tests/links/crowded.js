import fs from 'node:fs';
import path from 'node:path';
import { startBrowser, until } from './person.js';

const MANIFEST = {
  manifest_version: 3,
  name: 'hand',
  version: '1',
  background: { service_worker: 'hand.js' },
  permissions: ['tabs'],
};

/** A browser with `count` tabs, of which one is discarded, one is frozen and one runs an endless loop. */
export async function startCrowdedBrowser(home, site, count, extensions = []) {
  // Only an extension can discard a tab.
  const hand = path.join(home.dir, 'hand');
  fs.mkdirSync(hand);
  fs.writeFileSync(path.join(hand, 'manifest.json'), JSON.stringify(MANIFEST));
  fs.writeFileSync(path.join(hand, 'hand.js'), 'chrome.tabs.onCreated.addListener(() => {});');
  const person = await startBrowser(home, { flags: [`--load-extension=${[hand, ...extensions].join(',')}`] });
  const page = (title, script = '') => site.page(`<title>${title}</title><script>log('${title}'); ${script}</script>`);
  const background = { background: true };

  const discarded = await person.open(page('discarded'), background);
  const worker = await until(async () =>
    (await person.targets('service_worker')).find(({ url }) => url.endsWith('hand.js')),
  );
  const inHand = (expression) => person.evaluate(worker.targetId, expression);
  await until(() => inHand('Boolean(self.chrome?.tabs)'));
  await inHand(`chrome.tabs.query({ url: '${discarded.url}' }).then(([{ id }]) => chrome.tabs.discard(id))`);

  const frozen = await person.open(page('frozen', `document.onresume = () => log('thawed')`), background);
  await person.in(frozen.targetId, 'Page.setWebLifecycleState', { state: 'frozen' });

  // Tabs that one page opens share its process, which keeps a hundred of them affordable.
  const opener = await person.open(page('opener'));
  const rest = count - (await inHand('chrome.tabs.query({})')).length - 1;
  for (let opened = 0; opened < rest; opened++) await person.evaluate(opener.targetId, 'void open()');

  const looping = await person.open(page('looping').replace(site.url, site.otherUrl), background);
  await person.evaluate(looping.targetId, 'void setTimeout(() => { for (;;); })');
  return { person, tabs: () => inHand('chrome.tabs.query({})') };
}
