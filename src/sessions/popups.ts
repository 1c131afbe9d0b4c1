import type { Protocol } from 'devtools-protocol';
import { VIEWPORT } from '../drivers/chromium/launch/flags.ts';
import { Operation } from '../protocol/operation.ts';
import type { Event } from '../protocol/receipt.ts';
import { type Page, type Pages, type PageWatcher, type Placement, tabInfoOf } from './pages.ts';
import type { OwnedTab } from './session.ts';

/** How soon a page follows its opener's word that it is coming, if it comes at all. */
const ARRIVAL_LIMIT_MS = 1500;
const LOAD_LIMIT_MS = 10_000;
const TITLE_LIMIT_MS = 300;
const MAX_EXPECTED = 50;

/** A page that an opener has asked for. */
interface Expected {
  opener: OwnedTab;
  url: string;
  size?: Placement['size'];
  /** The browser names no opener for a link that is opened with a modifier key or the middle button. */
  anonymous: boolean;
  arrived(): void;
}

/** Gives each popup to its opener's session, and tells of it in the receipt of the action that opened it. */
export class Popups implements PageWatcher {
  private readonly expected = new Set<Expected>();
  private readonly empty = new WeakSet<OwnedTab>();

  constructor(
    private readonly pages: Pages,
    private readonly onPopup: (opener: OwnedTab, popup: OwnedTab) => void,
  ) {}

  owned(opener: OwnedTab): void {
    const { cdp } = opener.tab;
    cdp.on('Page.windowOpen', ({ url, windowFeatures }) =>
      this.expect({ opener, url, size: sizeIn(windowFeatures), anonymous: false }),
    );
    cdp.on('Page.frameRequestedNavigation', ({ url, disposition }) => {
      if (disposition === 'newTab' || disposition === 'newWindow') this.expect({ opener, url, anonymous: true });
    });
  }

  adopt(page: Page, { openerId, url }: Protocol.Target.TargetInfo): boolean {
    const named = this.pages.ownerOf(openerId);
    const expected = [...this.expected].find(({ opener, anonymous, url: wanted }) =>
      openerId ? opener === named : anonymous && (!url || url === wanted),
    );
    expected?.arrived();
    const opener = named ?? expected?.opener;
    if (!opener || opener.session.ended) return false;
    if (this.pages.hasRoom(opener.session)) {
      const popup = this.pages.give(page, opener.session, { size: expected?.size });
      this.announce(opener, popup, expected?.url ?? url, this.pages.isGuest);
      this.onPopup(opener, popup);
    } else {
      // A paused popup would hold its opener's process.
      page.cdp.post('Runtime.runIfWaitingForDebugger');
      this.pages.discard(page);
      opener.session.notify('A popup was closed, since this session has too many tabs.');
    }
    return true;
  }

  /** Whether a tab was opened for an address, and has shown no page yet. */
  isEmpty(owned: OwnedTab): boolean {
    return this.empty.has(owned);
  }

  /**
   * Reports the popup at once by the address asked for, and puts that right when it has loaded. One that `hasRun`
   * without waiting for us may have loaded already.
   */
  announce(opener: OwnedTab, popup: OwnedTab, url: string, hasRun = false): void {
    const { session, tab } = popup;
    const event: Event = { type: 'tab_opened', tab: { id: tab.id, url: url || 'about:blank', title: '' } };
    session.report(event);
    if (url !== 'about:blank') this.empty.add(popup);
    const loaded = new Promise<void>((resolve) => {
      if (!this.isEmpty(popup)) resolve();
      else if (hasRun) {
        void progressOf(popup).then((state) => {
          if (state) this.empty.delete(popup);
          if (state && state !== 'loading') resolve();
        });
      }
      tab.cdp.on('Page.frameNavigated', ({ frame }) => {
        if (frame.url !== 'about:blank') this.empty.delete(popup);
      });
      tab.cdp.on('Page.domContentEventFired', () => this.isEmpty(popup) || resolve());
      tab.cdp.on('Page.javascriptDialogOpening', () => resolve());
      tab.cdp.onClose(() => {
        // It was opened for a download, and never showed a page.
        if (this.isEmpty(popup) && session.events.withdraw(event)) session.events.withdrawClosing(tab.id);
        resolve();
      });
    });
    const described = Operation.run({ timeoutMs: LOAD_LIMIT_MS }, async (op) => {
      await op.race(loaded);
      // The browser learns a title a moment after the page has it.
      const asked = tab.dialog
        ? undefined
        : await op.attempt(TITLE_LIMIT_MS, (soon) =>
            tab.cdp.send(soon, 'Runtime.evaluate', { expression: 'document.title' }),
          );
      const { targetInfo } = await this.pages.root.send(op, 'Target.getTargetInfo', { targetId: tab.targetId });
      const known = tabInfoOf(tab.id, targetInfo);
      event.tab =
        typeof asked?.result.value === 'string' ? { ...known, title: asked.result.value.slice(0, 500) } : known;
    });
    opener.tab.holdSettling(described.catch(() => {}));
  }

  private expect(wish: Omit<Expected, 'arrived'>): void {
    if (this.expected.size >= MAX_EXPECTED) return;
    const arrival = new Promise<void>((resolve) => {
      const arrived = (): void => {
        this.expected.delete(expected);
        clearTimeout(timer);
        resolve();
      };
      const expected = { ...wish, arrived };
      const timer = setTimeout(arrived, ARRIVAL_LIMIT_MS);
      this.expected.add(expected);
    });
    wish.opener.tab.holdSettling(arrival);
  }
}

/** The `readyState` of the tab's page, if it has one and tells. */
async function progressOf({ tab }: OwnedTab): Promise<unknown> {
  const expression = "location.href !== 'about:blank' && document.readyState";
  const asked = Operation.run({ timeoutMs: LOAD_LIMIT_MS }, (op) =>
    tab.cdp.send(op, 'Runtime.evaluate', { expression }),
  );
  return (await asked.catch(() => undefined))?.result.value;
}

function sizeIn(features: string[]): Placement['size'] {
  const [width, height] = ['width', 'height'].map((side) =>
    Number(features.find((feature) => feature.startsWith(`${side}=`))?.slice(side.length + 1)),
  );
  if (!width && !height) return undefined;
  const bounded = (length: number) => Math.min(4000, Math.max(100, length));
  return { width: bounded(width || VIEWPORT.width), height: bounded(height || VIEWPORT.height) };
}
