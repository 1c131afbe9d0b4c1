import type { Protocol } from 'devtools-protocol';
import { CdpClosed, CdpError, type CdpSession } from '../drivers/chromium/cdp/session.ts';
import { VIEWPORT } from '../drivers/chromium/launch/flags.ts';
import { type Browser, isGuest } from '../drivers/chromium/links/link.ts';
import { Tab } from '../engine/tab.ts';
import { Operation } from '../protocol/operation.ts';
import type { TabInfo } from '../protocol/receipt.ts';
import { Refusal } from '../protocol/refusal.ts';
import { isLabelPage } from './label-page.ts';
import type { OwnedTab, Session } from './session.ts';

const MAX_TABS_PER_SESSION = 100;
const CREATE_LIMIT_MS = 30_000;
const CLOSE_WAIT_MS = 3000;

type TargetInfo = Protocol.Target.TargetInfo;

/** A page that we are attached to. */
export interface Page {
  cdp: CdpSession;
  targetId: string;
}

export interface Placement {
  id?: string;
  claimed?: boolean;
  /** The size of the content, where it is not the usual one. */
  size?: { width: number; height: number };
}

/** A concern that has a part in each session's page. */
export interface PageWatcher {
  /** Called before the page runs its first script, where we opened it. */
  prepare?(page: Page, session: Session): void;
  owned?(owned: OwnedTab): void;
  released?(owned: OwnedTab): void;
  /** A download has begun, in a tab of `session` or of nobody. */
  downloading?(event: Protocol.Browser.DownloadWillBeginEvent, session: Session | undefined): void;
  /** A download has ended. `file` is where it was saved, if it was. */
  downloaded?(guid: string, file: string | undefined): void;
  /** True while it needs the session's links to open their tabs as the browser does, with an opener. */
  needsOpeners?(session: Session): boolean;
  renamed?(session: Session): void;
  /** A page has appeared that we did not open. True if the watcher has given it to a session. */
  adopt?(page: Page, info: TargetInfo): boolean;
}

/** The pages of one running browser, and who owns each. */
export class Pages {
  readonly watchers: PageWatcher[] = [];
  private readonly owners = new Map<string, OwnedTab>();
  /** Attached, and perhaps the answer to a call of ours that has not come back yet. */
  private readonly arrivals = new Map<string, Page>();
  /** Those that we have asked for, from then until we let go of them. */
  private readonly reserved = new Set<string>();
  private readonly closing = new Set<string>();
  private readonly awaited = new Set<Promise<unknown>>();

  constructor(readonly browser: Browser) {}

  get root(): CdpSession {
    return this.browser.cdp.browser;
  }

  get isGuest(): boolean {
    return isGuest(this.browser);
  }

  /** Whether we open links' tabs ourselves: the browser would raise its window, or not hold the page for a guest. */
  get takesLinks(): boolean {
    return !this.browser.headless || this.isGuest;
  }

  /** New pages wait for us, so that a popup's first dialog or request is not missed. */
  async follow(op: Operation): Promise<void> {
    this.root.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const cdp = this.browser.cdp.session(sessionId);
      if (cdp && targetInfo.type === 'page') this.arrive({ cdp, targetId: targetInfo.targetId }, targetInfo);
    });
    if (this.isGuest) return this.followOpeners(op);
    const pages = { autoAttach: true, flatten: true, filter: [{ type: 'page' }] };
    await this.root.send(op, 'Target.setAutoAttach', { ...pages, waitForDebuggerOnStart: true });
  }

  get owned(): OwnedTab[] {
    return [...this.owners.values()];
  }

  ownerOf(targetId: string | undefined): OwnedTab | undefined {
    return targetId === undefined ? undefined : this.owners.get(targetId);
  }

  ownerOfFrame(frameId: string): OwnedTab | undefined {
    return this.owners.get(frameId) ?? this.owned.find(({ tab }) => tab.hasFrame(frameId));
  }

  /** Whether a page is neither owned nor on its way to an owner. */
  isFree(targetId: string): boolean {
    return !this.owners.has(targetId) && !this.arrivals.has(targetId) && !this.reserved.has(targetId);
  }

  hasRoom(session: Session): boolean {
    return session.tabs.size < MAX_TABS_PER_SESSION;
  }

  assertRoom(session: Session): void {
    if (this.hasRoom(session)) return;
    throw new Refusal('too_large', `A session may have ${MAX_TABS_PER_SESSION} tabs.`, 'tab close');
  }

  /** The page whose target `make` creates. It belongs to nobody yet: the caller must `give` or `discard` it. */
  async receive(op: Operation, make: (op: Operation) => Promise<string>): Promise<Page> {
    // Under a deadline of its own: once asked for, the page comes whether or not the caller still waits.
    const created = this.expect(
      Operation.run({ timeoutMs: CREATE_LIMIT_MS }, async (own) => {
        const targetId = await make(own);
        if (this.isGuest) await this.browser.cdp.attach(own, targetId);
        return targetId;
      }),
    );
    op.waitingFor('a new tab');
    try {
      return await op.race(created);
    } catch (error) {
      created.then((page) => this.discard(page)).catch(() => {});
      throw error;
    }
  }

  async attach(op: Operation, targetId: string): Promise<Page> {
    this.reserved.add(targetId);
    try {
      return await this.expect(this.browser.cdp.attach(op, targetId).then(() => targetId));
    } catch (error) {
      this.reserved.delete(targetId);
      throw error;
    }
  }

  /** Makes a page one of the session's tabs. */
  give(page: Page, session: Session, { id = session.nextTabId(), claimed = false, size }: Placement = {}): OwnedTab {
    const { cdp, targetId } = page;
    if (cdp.closed) throw new CdpClosed('The tab closed as it was opening.');
    if (!claimed) this.size(cdp, size);
    for (const watcher of this.watchers) watcher.prepare?.(page, session);
    const owned: OwnedTab = { session, tab: Tab.over(cdp, id, targetId, session), claimed, lastUsed: Date.now() };
    this.owners.set(targetId, owned);
    session.tabs.set(id, owned);
    cdp.onClose(() => {
      this.owners.delete(targetId);
      if (this.takeFromSession(owned)) session.report({ type: 'tab_closed', tab: owned.tab.info });
    });
    for (const watcher of this.watchers) watcher.owned?.(owned);
    session.save();
    return owned;
  }

  renamed(session: Session): void {
    for (const watcher of this.watchers) watcher.renamed?.(session);
  }

  discard({ targetId }: Page): void {
    this.root.post('Target.closeTarget', { targetId });
  }

  /** Asks the page nothing, so a hung one closes too. */
  async close(op: Operation, owned: OwnedTab): Promise<void> {
    this.takeFromSession(owned);
    if (this.isGuest && (await this.isLast(op, owned.tab))) {
      // A browser or an app would quit with it.
      if (!owned.claimed) owned.tab.cdp.post('Page.navigate', { url: 'about:blank' });
      return this.release(op, owned);
    }
    this.discard(owned.tab);
    await untilDetached(op, owned.tab.cdp);
  }

  /** Leaves the tab open and owned by nobody. Detaching undoes all that we set on it. */
  async release(op: Operation, owned: OwnedTab): Promise<void> {
    this.takeFromSession(owned);
    for (const watcher of this.watchers) watcher.released?.(owned);
    this.letGo(owned.tab);
    await untilDetached(op, owned.tab.cdp);
  }

  letGo({ cdp }: Page): void {
    cdp.post('Runtime.runIfWaitingForDebugger');
    this.root.post('Target.detachFromTarget', { sessionId: cdp.id });
  }

  /** What the browser knows of its pages, without waking any. */
  async list(op: Operation, { withLabels = false } = {}): Promise<TargetInfo[]> {
    const { targetInfos } = await this.root.send(op, 'Target.getTargets', { filter: [{ type: 'page' }] });
    return withLabels ? targetInfos : targetInfos.filter((info) => !isLabelPage(info));
  }

  /** The pages of one throw-away cookie jar, or else those that have the profile's own cookies. */
  async listIn(op: Operation, contextId?: string, options?: { withLabels: boolean }): Promise<TargetInfo[]> {
    const [infos, jars] = await Promise.all([this.list(op, options), this.jarIds(op)]);
    return infos.filter(({ browserContextId: id = '' }) => (contextId ? id === contextId : !jars.includes(id)));
  }

  /** An app that embeds a browser may know of no cookie jars. */
  async jarIds(op: Operation): Promise<string[]> {
    try {
      return (await this.root.send(op, 'Target.getBrowserContexts')).browserContextIds;
    } catch (error) {
      if (error instanceof CdpError) return [];
      throw error;
    }
  }

  /** Offers a page that we did not open to the watchers, and leaves it alone if none takes it. */
  offer(page: Page, info: TargetInfo): void {
    if (page.cdp.closed) return;
    if (this.browser.requests) page.cdp.holdStart(this.watchRequests(page));
    if (this.owners.has(page.targetId) || !this.watchers.some((watcher) => watcher.adopt?.(page, info)))
      this.letGo(page);
  }

  /** Auto-attach would touch every tab, and wake those that sleep. The price is that a popup does not wait for us. */
  private async followOpeners(op: Operation): Promise<void> {
    this.root.on('Target.targetCreated', ({ targetInfo: { targetId, openerId } }) => {
      if (this.ownerOf(openerId)) this.root.post('Target.attachToTarget', { targetId, flatten: true });
    });
    this.root.on('Target.targetDestroyed', ({ targetId }) => this.closing.delete(targetId));
    await this.root.send(op, 'Target.setDiscoverTargets', { discover: true, filter: [{ type: 'page' }] });
  }

  private async isLast(op: Operation, { targetId }: Page): Promise<boolean> {
    const others = (await this.list(op)).filter((info) => info.targetId !== targetId);
    if (others.every((info) => this.closing.has(info.targetId))) return true;
    this.closing.add(targetId);
    return false;
  }

  /** A page whose requests cannot be watched would escape the policy, and is let go. */
  private async watchRequests({ cdp, targetId }: Page): Promise<void> {
    await this.browser.requests?.watch(cdp, targetId).catch(() => this.letGo({ cdp, targetId }));
  }

  private arrive(page: Page, info: TargetInfo): void {
    const mayBeOurs = this.awaited.size > 0 && !this.owners.has(page.targetId);
    if (!mayBeOurs || (this.ownerOf(info.openerId) && !this.reserved.has(page.targetId))) {
      this.offer(page, info);
      return;
    }
    this.arrivals.set(page.targetId, page);
    void Promise.allSettled(this.awaited).then(() => this.arrivals.delete(page.targetId) && this.offer(page, info));
  }

  /** The browser announces a page before it answers the call that made it. */
  private expect(targetId: Promise<string>): Promise<Page> {
    const page = targetId.then(async (id) => {
      const arrived = this.arrivals.get(id);
      this.arrivals.delete(id);
      if (!arrived) throw new CdpClosed('The tab closed as it was opening.');
      this.reserved.add(id);
      arrived.cdp.onClose(() => this.reserved.delete(id));
      await this.watchRequests(arrived);
      return arrived;
    });
    this.awaited.add(page);
    return page.finally(() => this.awaited.delete(page));
  }

  private size(cdp: CdpSession, size: Placement['size']): void {
    const { headless } = this.browser;
    // A real popup window has been made to the size that its opener named.
    if (size && !headless) return;
    cdp.post('Emulation.setDeviceMetricsOverride', {
      ...(size ?? VIEWPORT),
      deviceScaleFactor: headless ? 1 : 0,
      mobile: false,
    });
  }

  private takeFromSession(owned: OwnedTab): boolean {
    const { session, tab } = owned;
    if (session.tabs.get(tab.id) !== owned) return false;
    session.tabs.delete(tab.id);
    session.save();
    return true;
  }
}

/** The browser's word on a page. It gives an untitled page its address as a title. */
export function tabInfoOf(id: string, { url: whole, title }: TargetInfo): TabInfo {
  // An address can hold an HTTP login.
  const url = whole.replace(/^(https?:\/\/)[^/]*@/, '$1');
  const bare = (address: string) => address.replace(/^\w+:\/\/([^/]*@)?|\/$/g, '');
  const isAddress = bare(url) === bare(title);
  return { id, url: url || 'about:blank', title: isAddress ? '' : title };
}

async function untilDetached(op: Operation, cdp: CdpSession): Promise<void> {
  if (!cdp.closed)
    await op.attempt(CLOSE_WAIT_MS, (wait) => wait.race(new Promise<void>((resolve) => cdp.onClose(resolve))));
}
