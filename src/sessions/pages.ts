import type { Browser, Download } from '../driver/browser.ts';
import { TargetClosed } from '../driver/errors.ts';
import type { Page, PageInfo } from '../driver/page.ts';
import { type Size, VIEWPORT } from '../driver/screen.ts';
import { type PageRules, Tab } from '../engine/tab.ts';
import { webOriginOf } from '../parsers/origin-pattern.ts';
import { inBackground, type Operation } from '../protocol/operation.ts';
import type { TabInfo } from '../protocol/receipt.ts';
import { Refusal } from '../protocol/refusal.ts';
import { isLabelPage } from './label-page.ts';
import type { OwnedTab, Session } from './session.ts';

const MAX_TABS_PER_SESSION = 100;
const CLOSE_WAIT_MS = 3000;

/** What the policy has to say about sessions' pages. */
export interface SessionRules extends PageRules {
  masked(session: Session, text: string): string;
  /** Where a text that a session has copied on `origin` may be pasted. Undefined if it holds no secret. */
  pasteOrigins(session: Session, text: string, origin: string): string[] | undefined;
}

export interface Placement {
  id?: string;
  claimed?: boolean;
  /** The size of the content, where it is not the usual one. */
  size?: Size;
  opener?: string;
}

/** A concern that has a part in each session's page. */
export interface PageWatcher {
  /** Called before the page runs its first script, where we opened it. */
  prepare?(page: Page, session: Session): void;
  owned?(owned: OwnedTab): void;
  released?(owned: OwnedTab): void;
  /** A download has begun, in a tab of `session` or of nobody. */
  downloading?(download: Download, session: Session | undefined): void;
  /** A download has ended. `file` is where it was saved, if it was. */
  downloaded?(id: string, file: string | undefined): void;
  /** True while it needs the session's links to open their tabs as the browser does, with an opener. */
  needsOpeners?(session: Session): boolean;
  renamed?(session: Session): void;
  /** A page has appeared that we did not open. True if the watcher has given it to a session. */
  adopt?(page: Page, info: PageInfo): boolean;
}

/** The pages of one running browser, and who owns each. */
export class Pages {
  readonly watchers: PageWatcher[] = [];
  private readonly owners = new Map<string, OwnedTab>();
  private readonly closing = new Set<string>();

  constructor(
    readonly browser: Browser,
    readonly rules: SessionRules,
  ) {
    browser.on('page', (page, info) => this.watchers.some((watcher) => watcher.adopt?.(page, info)) || page.detach());
  }

  get isGuest(): boolean {
    return this.browser.traits.isGuest === true;
  }

  /** Whether we open links' tabs ourselves: the browser would raise its window, or not hold the page for a guest. */
  get takesLinks(): boolean {
    return !this.browser.facts.headless || this.isGuest;
  }

  get owned(): OwnedTab[] {
    return [...this.owners.values()];
  }

  ownerOf(pageId: string | undefined): OwnedTab | undefined {
    return pageId === undefined ? undefined : this.owners.get(pageId);
  }

  ownerOfFrame(frameId: string): OwnedTab | undefined {
    return this.owners.get(frameId) ?? this.owned.find(({ tab }) => tab.page.frames.has(frameId));
  }

  hasRoom(session: Session): boolean {
    return session.tabs.size < MAX_TABS_PER_SESSION;
  }

  assertRoom(session: Session): void {
    if (this.hasRoom(session)) return;
    throw new Refusal('too_large', `A session may have ${MAX_TABS_PER_SESSION} tabs.`, 'tab close');
  }

  /** Makes a page one of the session's tabs. */
  give(
    page: Page,
    session: Session,
    { id = session.nextTabId(), claimed = false, size, opener }: Placement = {},
  ): OwnedTab {
    if (page.closed) throw new TargetClosed('The tab closed as it was opening.');
    for (const watcher of this.watchers) watcher.prepare?.(page, session);
    // A real popup window has been made to the size that its opener named.
    const keepsSize = claimed || (size && !this.browser.facts.headless);
    const tab = new Tab(id, page, session, this.rules, {
      size: keepsSize ? undefined : (size ?? VIEWPORT),
      // Between an agent's calls, what happens in a borrowed tab is the person's doing.
      takesDownloads: () => !claimed || session.queue.busy,
    });
    const owned: OwnedTab = { session, tab, claimed, opener, lastUsed: Date.now() };
    this.owners.set(page.id, owned);
    session.tabs.set(id, owned);
    page.on('close', () => {
      this.owners.delete(page.id);
      if (this.takeFromSession(owned)) session.report({ type: 'tab_closed', tab: tab.info });
    });
    for (const watcher of this.watchers) watcher.owned?.(owned);
    session.save();
    return owned;
  }

  renamed(session: Session): void {
    for (const watcher of this.watchers) watcher.renamed?.(session);
  }

  async close(op: Operation, owned: OwnedTab): Promise<void> {
    const { page } = owned.tab;
    this.takeFromSession(owned);
    if (this.isGuest && (await this.isLast(op, page))) {
      // A browser or an app would quit with it.
      if (!owned.claimed) await inBackground(CLOSE_WAIT_MS, (soon) => page.navigate(soon, 'about:blank'));
      return this.release(op, owned);
    }
    page.close();
    await untilClosed(op, page);
  }

  /** Leaves the tab open and owned by nobody. */
  async release(op: Operation, owned: OwnedTab): Promise<void> {
    this.takeFromSession(owned);
    for (const watcher of this.watchers) watcher.released?.(owned);
    owned.session.parts.released(owned);
    owned.tab.page.detach();
    await untilClosed(op, owned.tab.page);
  }

  /** Closes a session's own tab, or gives back a borrowed one. */
  giveUp(op: Operation, owned: OwnedTab): Promise<void> {
    return owned.claimed ? this.release(op, owned) : this.close(op, owned);
  }

  /** What the browser knows of its pages, without waking any. */
  async list(op: Operation, { withLabels = false } = {}): Promise<PageInfo[]> {
    return (await this.browser.pages(op)).filter((info) => withLabels || !isLabelPage(info));
  }

  /** Those that have the profile's own cookies. */
  async listShared(op: Operation, options?: { withLabels: boolean }): Promise<PageInfo[]> {
    const [infos, jars] = await Promise.all([this.list(op, options), this.browser.jars?.list(op)]);
    return infos.filter(({ jarId = '' }) => !jars?.includes(jarId));
  }

  private async isLast(op: Operation, page: Page): Promise<boolean> {
    const others = (await this.list(op)).filter(({ id }) => id !== page.id);
    for (const id of this.closing)
      if (!this.owners.has(id) && !others.some((info) => info.id === id)) this.closing.delete(id);
    if (others.every(({ id }) => this.closing.has(id))) return true;
    this.closing.add(page.id);
    return false;
  }

  private takeFromSession(owned: OwnedTab): boolean {
    const { session, tab } = owned;
    if (session.tabs.get(tab.id) !== owned) return false;
    session.tabs.delete(tab.id);
    session.save();
    return true;
  }
}

/** A tab as an agent may know it. Of a closed page, that is its origin alone. */
export function disclosed(tab: TabInfo, { isOpen }: Pick<PageRules, 'isOpen'>): TabInfo {
  return isOpen(tab.url) ? tab : { ...tab, url: webOriginOf(tab.url) ?? '', title: '', status: undefined };
}

/** The browser's word on a page. It gives an untitled page its address as a title. */
export function tabInfoOf(id: string, { url: whole, title }: PageInfo): TabInfo {
  // An address can hold an HTTP login.
  const url = whole.replace(/^(https?:\/\/)[^/]*@/, '$1');
  const bare = (address: string) => address.replace(/^\w+:\/\/([^/]*@)?|\/$/g, '');
  const isAddress = bare(url) === bare(title);
  return { id, url: url || 'about:blank', title: isAddress ? '' : title };
}

async function untilClosed(op: Operation, page: Page): Promise<void> {
  const closed = new Promise<void>((resolve) => page.on('close', resolve));
  if (!page.closed) await op.attempt(CLOSE_WAIT_MS, (wait) => wait.race(closed));
}
