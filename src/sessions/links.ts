import type { Intent } from '../protocol/hooks.ts';
import { Operation } from '../protocol/operation.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { Asker } from './hooks.ts';
import type { PageWatcher } from './pages.ts';
import type { Popups } from './popups.ts';
import type { OwnedTab } from './session.ts';
import { withStandIns } from './stand-in.ts';
import type { Tabs } from './tabs.ts';

const OPEN_LIMIT_MS = 15_000;

type Link = Extract<Intent, { kind: 'link' }>;

/**
 * Opens a link's new tab in the background, which the browser would do only by raising its window. The tab follows the
 * link from a stand-in for its opener, so that the site gets the cookies and the referrer that a click would send.
 */
export class Links implements PageWatcher {
  /** As the header of each tab's page gave it, which the page itself cannot read. */
  private readonly referrerPolicies = new WeakMap<OwnedTab, string>();

  constructor(
    private readonly tabs: Tabs,
    private readonly popups: Popups,
  ) {}

  owned(owned: OwnedTab): void {
    if (!this.tabs.pages.takesLinks) return;
    owned.tab.cdp.on('Network.responseReceived', ({ type, frameId, response }) => {
      if (type !== 'Document' || frameId !== owned.tab.targetId) return;
      const header = Object.entries(response.headers).find(([name]) => name.toLowerCase() === 'referrer-policy');
      this.referrerPolicies.set(owned, header?.[1].split(/[,\n]/).at(-1)?.trim() ?? '');
    });
  }

  /** False if the link is left to the browser. It does not wait for the tab. */
  async open(op: Operation, { owned: opener, cdp, contextId }: Asker, link: Link): Promise<boolean> {
    if (this.tabs.pages.watchers.some((watcher) => watcher.needsOpeners?.(opener.session))) return false;
    // No script can forge these two, so a frame cannot send a request in the name of the page around it.
    const expression = 'window === top && location.href';
    const from: unknown = (await cdp.send(op, 'Runtime.evaluate', { expression, contextId })).result.value;
    if (typeof from !== 'string' || !/^https?:/.test(from)) return false;
    const opened = Operation.run({ timeoutMs: OPEN_LIMIT_MS }, (own) => this.follow(own, opener, from, link));
    opener.tab.holdSettling(
      opened.catch((error) => opener.session.notify(`A link’s tab did not open. ${Refusal.from(error).message}`)),
    );
    return true;
  }

  private async follow(op: Operation, opener: OwnedTab, from: string, { url, referrerPolicy }: Link): Promise<void> {
    const { pages } = this.tabs;
    const page = await this.tabs.blankPage(op, opener.session, await this.tabs.jarOf(op, opener));
    try {
      await withStandIns(op, page, (standIn) => standIn(from));
      if (opener.session.ended) return pages.discard(page);
    } catch (error) {
      pages.discard(page);
      throw error;
    }
    this.popups.announce(opener, pages.give(page, opener.session), url);
    const stopWatching = page.cdp.on('Page.downloadWillBegin', () => pages.discard(page));
    page.cdp.on('Page.frameNavigated', stopWatching);
    const policy = referrerPolicy || (this.referrerPolicies.get(opener) ?? '');
    page.cdp.post('Runtime.evaluate', { expression: leaving(url, policy) });
  }
}

/** A link to a place on the opener's own page would only scroll the stand-in. */
function leaving(url: string, referrerPolicy: string): string {
  return `{
    const meta = Object.assign(document.createElement('meta'), { name: 'referrer', content: ${JSON.stringify(referrerPolicy)} });
    document.head.append(meta);
    const url = ${JSON.stringify(url)};
    const isHere = url.includes('#') && url.split('#')[0] === location.href.split('#')[0];
    location.replace(url);
    if (isHere) location.reload();
  }`;
}
