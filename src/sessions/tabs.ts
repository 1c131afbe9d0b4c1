import type { Companion } from '../drivers/chromium/browser/companion.ts';
import { CdpError } from '../drivers/chromium/cdp/session.ts';
import { type Browser, isPersonal } from '../drivers/chromium/links/link.ts';
import { Tab, type TabHost } from '../engine/tab.ts';
import { warnsOfUnsavedWork } from '../engine/unsaved-work.ts';
import type { ProfilePaths } from '../platform/paths.ts';
import type { Intent } from '../protocol/hooks.ts';
import type { Operation } from '../protocol/operation.ts';
import type { TabInfo } from '../protocol/receipt.ts';
import { Refusal } from '../protocol/refusal.ts';
import { Borrowed } from './borrowed.ts';
import { Captures } from './captures.ts';
import { Clipboards, type PasteRule } from './clipboards.ts';
import { Downloads } from './downloads.ts';
import { followHandOvers } from './hand-overs.ts';
import { type Asker, Hooks } from './hooks.ts';
import { type KeptTab, tabsToKeep, UNSAVED } from './kept-tabs.ts';
import { Links } from './links.ts';
import { CANCELLED_NOTICES, cancelledLoginNotice, NO_COMPANION_NOTICE, permissionNotice } from './notices.ts';
import { type Page, Pages, tabInfoOf } from './pages.ts';
import { Permissions } from './permissions.ts';
import { Popups } from './popups.ts';
import { reattachTabs, recoverTabs } from './recovery.ts';
import type { OwnedTab, Session } from './session.ts';
import { VisitedSites } from './visited-sites.ts';
import { Windows } from './windows.ts';

/** The name of the cookie jar that all tabs of an isolated session are in, unless they ask for another. */
const OWN_JAR = '';

/** The host of a tab that is only looked into. */
const NOBODY: TabHost = { nextRef: () => 0, gaveRef: () => false, report() {} };

export interface ListedTab extends TabInfo {
  /** Absent for a tab that nobody owns. */
  owner?: string;
}

interface TabsOptions {
  paths: ProfilePaths;
  pasteRule: PasteRule;
}

/** What sessions do with the tabs of one running browser. */
export class Tabs {
  readonly pages: Pages;
  readonly companion: Companion;
  readonly permissions: Permissions;
  private readonly downloads: Downloads;
  private readonly windows: Windows;
  private readonly links: Links;

  private constructor(
    readonly browser: Browser,
    { paths, pasteRule }: TabsOptions,
  ) {
    const pages = new Pages(browser);
    this.pages = pages;
    this.companion = browser.companion;
    this.companion.onCancelledLogin = (login) =>
      pages.ownerOf(login.targetId)?.session.notify(cancelledLoginNotice(login));
    this.permissions = new Permissions(pages, paths);
    this.downloads = new Downloads(pages, paths);
    this.windows = new Windows(pages, this.companion, paths);
    const popups = new Popups(pages, (opener, popup) => this.windows.holdBack(opener, popup));
    this.links = new Links(this, popups);
    pages.watchers.push(
      new Hooks(pages, (...question) => this.takeOver(...question)),
      new Clipboards(pages, pasteRule, (op, owned) => this.isPersons(op, owned)),
      this.windows,
      popups,
      this.links,
      new Borrowed(),
      new VisitedSites(this, paths),
    );
    if (browser.requests) pages.watchers.push(new Captures(pages, this.downloads, popups, browser.requests));
  }

  static async of(op: Operation, browser: Browser, options: TabsOptions, sessions: () => Session[]): Promise<Tabs> {
    const tabs = new Tabs(browser, options);
    followHandOvers(tabs, sessions);
    if (browser.held) recoverTabs(tabs.pages, browser.held, sessions());
    await Promise.all([
      tabs.pages.follow(op),
      tabs.downloads.route(op),
      tabs.permissions.restore(op),
      tabs.companion.ready(op),
    ]);
    if (!browser.held) await reattachTabs(op, tabs.pages, sessions());
    return tabs;
  }

  /** Opens a blank tab and makes it the current one. `jar` names throw-away cookies of the session's own. */
  async open(op: Operation, session: Session, jar?: string): Promise<OwnedTab> {
    const page = await this.blankPage(op, session, jar);
    session.currentTab = session.nextTabId();
    return this.pages.give(page, session, { id: session.currentTab });
  }

  async blankPage(op: Operation, session: Session, jar = session.isolated ? OWN_JAR : undefined): Promise<Page> {
    this.pages.assertRoom(session);
    const isMissing = this.browser.link === 'launched' && !(await this.companion.ready(op));
    if (isMissing && session.tabs.size === 0) session.notify(NO_COMPANION_NOTICE);
    const contextId = jar === undefined ? undefined : await this.contextFor(op, session, jar);
    try {
      return await this.pages.receive(op, (own) => this.windows.createTarget(own, session, contextId));
    } catch (error) {
      if (!this.pages.isGuest || !(error instanceof CdpError) || error.method !== 'Target.createTarget') throw error;
      const [free] = await this.listUnowned(op);
      const next = free ? `tab claim ${free.id}, to work in the page that it has` : 'tabs';
      throw new Refusal('unsupported', `This browser opens no new tabs (${error.reason}).`, next);
    }
  }

  /** The name of the throw-away cookie jar that a tab is in, if it is in one. */
  async jarOf(op: Operation, { session, tab }: OwnedTab): Promise<string | undefined> {
    if (session.contexts.size === 0) return undefined;
    const { targetInfo } = await this.pages.root.send(op, 'Target.getTargetInfo', { targetId: tab.targetId });
    return [...session.contexts].find(([, id]) => id === targetInfo.browserContextId)?.[0];
  }

  /** The browser's id of the throw-away jar that a tab is in, or that the session's next tab would be in. */
  async contextOf(op: Operation, session: Session, owned: OwnedTab | undefined): Promise<string | undefined> {
    const ownJar = session.isolated ? OWN_JAR : undefined;
    const jar = owned ? await this.jarOf(op, owned) : ownJar;
    return jar === undefined ? undefined : this.contextFor(op, session, jar);
  }

  /** Replaces a tab with a blank one under the same id. */
  async renew(op: Operation, owned: OwnedTab): Promise<OwnedTab> {
    const { session, tab } = owned;
    const page = await this.blankPage(op, session, await this.jarOf(op, owned));
    const renewed = this.pages.give(page, session, { id: tab.id });
    await this.pages.close(op, owned);
    return renewed;
  }

  async list(op: Operation, session: Session): Promise<ListedTab[]> {
    const known = new Map((await this.pages.list(op)).map((info) => [info.targetId, info]));
    return [...session.tabs.values()].map(({ tab }) => {
      const info = known.get(tab.targetId);
      return { ...(info ? tabInfoOf(tab.id, info) : tab.info), owner: session.name };
    });
  }

  /** The tabs that `asker` may claim. */
  async listUnowned(op: Operation, asker?: Session): Promise<ListedTab[]> {
    const shared = await this.pages.listIn(op);
    return (
      shared
        .filter(({ targetId }) => this.isClaimable(targetId, asker))
        .map((info) => tabInfoOf(unownedId(info.targetId), info))
        // A person has approved nothing yet, and a query can hold a token or a search.
        .map((tab) => (isPersonal(this.browser) ? { ...tab, url: tab.url.replace(/[?#].*/s, '') } : tab))
    );
  }

  /** The tabs of a launched browser that nobody owns, and that would lose unsaved work with it. */
  async unownedToKeep(op: Operation): Promise<KeptTab[]> {
    if (this.pages.isGuest) return [];
    const free = (await this.pages.listIn(op)).filter(({ targetId }) => this.pages.isFree(targetId));
    const kept = free.map(async ({ targetId, url }) => {
      const page = await this.pages.attach(op, targetId).catch(() => op.throwIfStopped());
      if (!page) return [];
      const tab = Tab.over(page.cdp, unownedId(targetId), targetId, NOBODY);
      tab.state.url = url;
      const warns = await warnsOfUnsavedWork(op, tab).finally(() => this.pages.letGo(page));
      return warns ? [{ id: tab.id, reason: UNSAVED }] : [];
    });
    return (await Promise.all(kept)).flat();
  }

  /** Borrows a tab that nobody owns, under the id by which it is listed, and makes it the current one. */
  async claim(op: Operation, session: Session, id: string): Promise<OwnedTab> {
    const own = session.tabs.get(id);
    const owned = own ?? (await this.borrow(op, session, id));
    session.select(id);
    return owned;
  }

  /** Lends a session the tab that a person has chosen for it. Its current tab stays, unless it has none. */
  async lend(op: Operation, session: Session, targetId: string): Promise<OwnedTab> {
    const owned = await this.borrow(op, session, unownedId(targetId));
    if (!session.tabs.has(session.currentTab ?? '')) session.select(owned.tab.id);
    return owned;
  }

  /** To be called before a session's call, which may open a popup over the person's tab. */
  noteSelection(): void {
    this.windows.noteSelection();
  }

  /** To be called before a launched browser is closed. */
  ungroup(op: Operation, sessions: Session[]): Promise<void> {
    return this.windows.ungroup(op, sessions);
  }

  /** Returns the id under which the tab is listed from now on. */
  async release(op: Operation, owned: OwnedTab): Promise<string> {
    if ((await this.jarOf(op, owned)) !== undefined) {
      throw new Refusal(
        'unsupported',
        `Tab ${owned.tab.id} has isolated cookies, which end with this session.`,
        'tab close',
      );
    }
    await this.pages.release(op, owned);
    return unownedId(owned.tab.targetId);
  }

  /** Closes a session's own tab, or gives back a borrowed one. */
  giveUp(op: Operation, owned: OwnedTab): Promise<void> {
    return owned.claimed ? this.pages.release(op, owned) : this.pages.close(op, owned);
  }

  /** Closes the session's own tabs, gives back those it borrowed, and throws away its isolated cookies. */
  async clear(op: Operation, session: Session): Promise<void> {
    // A page can open a popup while it is closing.
    while (session.tabs.size > 0) await Promise.all([...session.tabs.values()].map((owned) => this.giveUp(op, owned)));
    for (const browserContextId of session.contexts.values()) {
      this.pages.root.post('Target.disposeBrowserContext', { browserContextId });
    }
    session.contexts.clear();
    session.select(undefined);
  }

  /** The same, before the connection closes. With a `cause`, the session is told what it has lost. */
  async leave(op: Operation, session: Session, cause: string | undefined): Promise<void> {
    if (cause && session.tabs.size > 0) session.reportLoss(cause, session.tabRecords());
    // This browser stays open, so work that is not saved can stay in it.
    for (const { id } of await tabsToKeep(op, session, { withBorrowed: false })) {
      const owned = session.tabs.get(id);
      if (owned) await this.pages.release(op, owned);
    }
    await this.clear(op, session);
    // The browser answers in order, so it has then seen to the cookie jars.
    await this.pages.jarIds(op);
  }

  async contextFor(op: Operation, session: Session, jar: string): Promise<string> {
    const known = session.contexts.get(jar);
    if (known) return known;
    const { browserContextId } = await this.pages.root.send(op, 'Target.createBrowserContext', {}).catch((error) => {
      if (!(error instanceof CdpError)) throw error;
      throw new Refusal('unsupported', `This browser makes no throw-away cookies (${error.reason}).`);
    });
    session.contexts.set(jar, browserContextId);
    await this.downloads.route(op, browserContextId);
    return browserContextId;
  }

  private isClaimable(targetId: string, asker: Session | undefined): boolean {
    const owned = this.pages.ownerOf(targetId);
    return owned?.leftBehind ? owned.session !== asker : this.pages.isFree(targetId);
  }

  private async borrow(op: Operation, session: Session, id: string): Promise<OwnedTab> {
    const target = (await this.pages.listIn(op)).find(({ targetId }) => unownedId(targetId) === id);
    if (!target || !this.isClaimable(target.targetId, session)) {
      throw new Refusal('not_owner', `There is no unowned tab ${JSON.stringify(id)}.`, 'tabs --all');
    }
    const left = this.pages.ownerOf(target.targetId);
    if (left?.awaitsPerson?.())
      throw new Refusal('paused', `Tab ${id} waits for the person.`, 'claim it when they are done');
    if (left) {
      left.session.notify(`Another session has claimed tab ${left.tab.id} while this one was away.`);
      await this.pages.release(op, left);
    }
    const page = await this.pages.attach(op, target.targetId).catch((error) => {
      throw error instanceof CdpError
        ? new Refusal('unsupported', `Tab ${id} cannot be claimed: ${error.reason}.`)
        : error;
    });
    return this.pages.give(page, session, { id, claimed: true });
  }

  /** Whether a person is at work in a tab. */
  private async isPersons(op: Operation, owned: OwnedTab): Promise<boolean> {
    if (await this.windows.isSeen(op, owned)) return true;
    // A guest cannot always tell who is looking. Between an agent's calls, a borrowed tab is the person's.
    return this.pages.isGuest && owned.claimed && !owned.session.queue.busy;
  }

  /** What a page would put before a person is the agent's business, unless a person is looking. */
  private async takeOver(op: Operation, asker: Asker, intent: Intent): Promise<boolean> {
    if (await this.isPersons(op, asker.owned)) return false;
    if (intent.kind === 'permission' && this.pages.isGuest && (await this.jarOf(op, asker.owned)) === undefined) {
      asker.owned.session.notify(permissionNotice(intent.names));
      return false;
    }
    if (intent.kind === 'permission') return this.permissions.hold(asker.owned, intent.names);
    if (intent.kind === 'link') return this.links.open(op, asker, intent);
    asker.owned.session.notify(CANCELLED_NOTICES[intent.kind]);
    return true;
  }
}

/** Taken from the browser's id, so that it means the same tab to every session and every daemon. */
function unownedId(targetId: string): string {
  return `u${targetId.slice(0, 6).toLowerCase()}`;
}
