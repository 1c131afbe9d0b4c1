import type { Protocol } from 'devtools-protocol';
import type { Operation } from '../protocol/operation.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { Page } from './pages.ts';
import { webOriginOf } from './permissions.ts';
import type { OwnedTab, Session } from './session.ts';
import { withStandIns } from './stand-in.ts';
import type { Tabs } from './tabs.ts';

/** After this long a copy is left to load by itself. */
const LOAD_WAIT_MS = 5000;
const STORAGE_LIMIT_MS = 3000;

/** Gives `heir`, which has nothing yet, copies of a session's tabs and of its throw-away cookies. */
export async function forkSession(op: Operation, tabs: Tabs, source: Session, heir: Session): Promise<void> {
  if (tabs.browser.link === 'grid') {
    throw new Refusal('unsupported', 'On a grid, each session has a browser of its own.', 'state save, and state load');
  }
  heir.succeed(source);
  for (const [jar, browserContextId] of source.contexts) {
    const { cookies } = await tabs.pages.root.send(op, 'Storage.getCookies', { browserContextId });
    const copies = { cookies: cookies.map(asNewCookie), browserContextId: await tabs.contextFor(op, heir, jar) };
    await tabs.pages.root.send(op, 'Storage.setCookies', copies);
  }
  const loads: Promise<void>[] = [];
  for (const original of [...source.tabs.values()]) {
    const jar = await tabs.jarOf(op, original);
    const duplicate = jar === undefined ? await duplicated(op, tabs, original) : undefined;
    const page = duplicate ?? (await rebuilt(op, tabs, original, heir, jar));
    const { tab } = tabs.pages.give(page, heir);
    if (!duplicate) await tab.starts(op);
    loads.push(loaded(page));
    if (!duplicate) load(page, original.tab.info.url);
    if (original.tab.id === source.currentTab) heir.select(tab.id);
  }
  await op.attempt(LOAD_WAIT_MS, (wait) => wait.race(Promise.all(loads)));
}

/** The browser's own copy is the best there is: it has every site's sessionStorage, and each entry's state. */
async function duplicated(op: Operation, { pages, companion }: Tabs, { tab }: OwnedTab): Promise<Page | undefined> {
  // A popup's copy would have a handle on the opener, which is another session's tab.
  const { targetInfo } = await pages.root.send(op, 'Target.getTargetInfo', { targetId: tab.targetId });
  if (targetInfo.openerId || pages.isGuest || !(await companion.ready(op))) return undefined;
  return pages.receive(op, async (own) => {
    const targetId = await companion.call(own, 'duplicate', tab.targetId);
    if (targetId) return targetId;
    throw new Refusal('unsupported', `Tab ${tab.id} cannot be copied.`, `tab close ${tab.id}, and fork again`);
  });
}

/** For any other tab: its history as addresses, and the storage of its current site. */
async function rebuilt(op: Operation, tabs: Tabs, original: OwnedTab, heir: Session, jar?: string): Promise<Page> {
  const { entries, currentIndex } = await original.tab.cdp.send(op, 'Page.getNavigationHistory');
  const storage = await storageOf(op, original, jar !== undefined);
  const page = await tabs.blankPage(op, heir, jar);
  const { cdp } = page;
  try {
    await withStandIns(op, page, async (standIn) => {
      const visit = async (some: typeof entries) => {
        for (const { url } of some) if (webOriginOf(url)) await standIn(url);
      };
      await visit(entries.slice(0, currentIndex + 1));
      if (!storage) return;
      const fill = `for (const [area, items] of ${storage}) for (const item of items) self[area].setItem(...item)`;
      await cdp.send(op, 'Runtime.evaluate', { expression: fill });
      const here = (await cdp.send(op, 'Page.getNavigationHistory')).entries.at(-1);
      await visit(entries.slice(currentIndex + 1));
      if (here && currentIndex < entries.length - 1) await returnTo(op, page, here.id);
    });
    return page;
  } catch (error) {
    tabs.pages.discard(page);
    throw error;
  }
}

/** As JSON. Undefined for a page that is on no site. */
async function storageOf(op: Operation, { tab }: OwnedTab, withLocal: boolean): Promise<string | undefined> {
  if (!webOriginOf(tab.info.url)) return undefined;
  const areas = JSON.stringify(withLocal ? ['sessionStorage', 'localStorage'] : ['sessionStorage']);
  const expression = `${areas}.map((area) => [area, Object.keys(self[area]).map((key) => [key, self[area].getItem(key)])])`;
  const read = (soon: Operation) => tab.cdp.send(soon, 'Runtime.evaluate', { expression, returnByValue: true });
  const answer = tab.dialog ? undefined : await op.attempt(STORAGE_LIMIT_MS, read);
  if (answer) return JSON.stringify(answer.exceptionDetails ? [] : answer.result.value);
  const cause = `Tab ${tab.id} does not answer, so its storage cannot be copied.`;
  throw new Refusal(tab.dialog ? 'dialog_open' : 'page_unresponsive', cause, 'answer its dialog or close it first');
}

async function returnTo(op: Operation, { cdp }: Page, entryId: number): Promise<void> {
  const arrived = new Promise((resolve) => {
    cdp.on('Page.frameNavigated', resolve);
    cdp.on('Page.navigatedWithinDocument', resolve);
  });
  await cdp.send(op, 'Page.enable', {});
  await cdp.send(op, 'Page.navigateToHistoryEntry', { entryId });
  await op.race(arrived);
  await cdp.send(op, 'Page.disable');
}

/** Puts the real page in the stand-in's place. */
function load({ cdp }: Page, url: string): void {
  if (webOriginOf(url)) cdp.post('Page.reload', {});
  else cdp.post('Page.navigate', { url });
}

function loaded({ cdp }: Page): Promise<void> {
  return new Promise((resolve) => {
    cdp.on('Page.domContentEventFired', () => resolve());
    cdp.on('Page.javascriptDialogOpening', () => resolve());
    cdp.onClose(resolve);
  });
}

function asNewCookie({ session, expires, ...cookie }: Protocol.Network.Cookie): Protocol.Network.CookieParam {
  return session ? cookie : { ...cookie, expires };
}
