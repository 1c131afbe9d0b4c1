import type { Page, PageInfo } from '../driver/page.ts';
import { VIEWPORT } from '../driver/screen.ts';
import { inBackground, type Operation } from '../protocol/operation.ts';
import type { Event, TabInfo } from '../protocol/receipt.ts';
import { type Pages, type PageWatcher, type Placement, tabInfoOf } from './pages.ts';
import type { OwnedTab } from './session.ts';

/** How soon a page follows its opener's word that it is coming, if it comes at all. */
const ARRIVAL_LIMIT_MS = 1500;
const LOAD_LIMIT_MS = 10_000;
const TITLE_LIMIT_MS = 300;
const HOLD_BACK_LIMIT_MS = 5000;
const MAX_EXPECTED = 50;

/** A page that an opener has asked for. */
interface Expected {
  opener: OwnedTab;
  url: string;
  size?: Placement['size'];
  /** Whether the page will name no opener. */
  anonymous: boolean;
  arrived(): void;
}

/** Gives each popup to its opener's session, and tells of it in the receipt of the action that opened it. */
export class Popups implements PageWatcher {
  private readonly expected = new Set<Expected>();

  constructor(private readonly pages: Pages) {}

  owned(opener: OwnedTab): void {
    opener.tab.page.on('windowOpening', ({ url, features, anonymous }) =>
      this.expect({ opener, url, size: sizeIn(features), anonymous }),
    );
  }

  adopt(page: Page, { openerId, url }: PageInfo): boolean {
    const named = this.pages.ownerOf(openerId);
    const expected = [...this.expected].find(({ opener, anonymous, url: wanted }) =>
      openerId ? opener === named : anonymous && (!url || url === wanted),
    );
    expected?.arrived();
    const opener = named ?? expected?.opener;
    if (!opener || opener.session.ended) return false;
    if (this.pages.hasRoom(opener.session)) {
      const size = expected?.size;
      const popup = this.pages.give(page, opener.session, { size, opener: size ? opener.tab.id : forPerson(opener) });
      this.announce(opener, popup, expected?.url ?? url, this.pages.isGuest);
      const { windows } = this.pages.browser;
      const { busy } = opener.session.queue;
      const holdBack = async (op: Operation) => windows?.holdBack(op, page, opener.tab.page, busy);
      opener.tab.holdSettling(inBackground(HOLD_BACK_LIMIT_MS, holdBack));
    } else {
      page.close();
      opener.session.notify('A popup was closed, since this session has too many tabs.');
    }
    return true;
  }

  /**
   * Reports the popup at once by the address asked for, and puts that right when it has loaded. One that `hasRun`
   * without waiting for us may have loaded already.
   */
  announce(opener: OwnedTab, popup: OwnedTab, url: string, hasRun = false): void {
    const { session, tab } = popup;
    const event: Event = { type: 'tab_opened', tab: { id: tab.id, url: url || 'about:blank', title: '' } };
    session.report(event);
    popup.isEmpty = url !== 'about:blank';
    tab.page.on('navigated', (navigation) => {
      popup.isEmpty &&= navigation.url === 'about:blank';
    });
    // A browser does the same with a tab that was opened for nothing but a download.
    tab.page.on('download', () => popup.isEmpty && tab.page.close());
    tab.page.on('close', () => {
      if (popup.isEmpty && session.events.withdraw(event)) session.events.withdrawClosing(tab.id);
    });
    const described = inBackground(LOAD_LIMIT_MS, async (op) => {
      await op.race(loadOf(popup, hasRun));
      event.tab = await infoOf(op, popup);
    });
    opener.tab.holdSettling(described);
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

/** The opener's id, if a person is at work there, and so in whatever it opens. */
export function forPerson(opener: OwnedTab): string | undefined {
  return opener.awaitsPerson?.() ? opener.tab.id : undefined;
}

/** Resolves when a popup has loaded, or will not for now. */
function loadOf(popup: OwnedTab, hasRun: boolean): Promise<void> {
  const { page } = popup.tab;
  return new Promise((resolve) => {
    if (!popup.isEmpty) return resolve();
    page.on('parsed', () => popup.isEmpty || resolve());
    page.on('dialog', () => resolve());
    page.on('close', resolve);
    if (!hasRun) return;
    void inBackground(LOAD_LIMIT_MS, async (op) => {
      const readyState = await page.evaluate(op, "location.href !== 'about:blank' && document.readyState");
      if (readyState) popup.isEmpty = false;
      if (readyState && readyState !== 'loading') resolve();
    });
  });
}

async function infoOf(op: Operation, { tab }: OwnedTab): Promise<TabInfo> {
  // The browser learns a title a moment after the page has it.
  const ask = (soon: Operation) => tab.page.evaluate(soon, 'document.title');
  const title = tab.dialog ? undefined : await op.attempt(TITLE_LIMIT_MS, ask).catch(() => op.throwIfStopped());
  const known = tabInfoOf(tab.id, await tab.page.info(op));
  return typeof title === 'string' ? { ...known, title: title.slice(0, 500) } : known;
}

function sizeIn(features: string[]): Placement['size'] {
  const [width, height] = ['width', 'height'].map((side) =>
    Number(features.find((feature) => feature.startsWith(`${side}=`))?.slice(side.length + 1)),
  );
  if (!width && !height) return undefined;
  const bounded = (length: number) => Math.min(4000, Math.max(100, length));
  return { width: bounded(width || VIEWPORT.width), height: bounded(height || VIEWPORT.height) };
}
