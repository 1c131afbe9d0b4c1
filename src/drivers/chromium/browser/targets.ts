import type { Protocol } from 'devtools-protocol';
import type { BrowserHost } from '../../../driver/browser.ts';
import { TargetClosed } from '../../../driver/errors.ts';
import type { PageInfo } from '../../../driver/page.ts';
import { Operation } from '../../../protocol/operation.ts';
import type { CdpConnection } from '../cdp/connection.ts';
import type { HeldPage } from '../cdp/held-pages.ts';
import { CdpError, type CdpSession } from '../cdp/session.ts';
import type { TabRequests } from '../cdp/tab-requests.ts';
import { ChromiumPage, infoOf, type PageHost } from '../page/page.ts';

const CREATE_LIMIT_MS = 30_000;
const PAGES = [{ type: 'page' }];

interface TargetsOptions extends PageHost {
  isGuest: boolean;
  requests: TabRequests | undefined;
  /** Hears of a page that nobody has asked for. */
  onPage(page: ChromiumPage, info: PageInfo): void;
}

/** Attaches to a browser's pages, and tells those that we asked for from those that came by themselves. */
export class Targets {
  private readonly root: CdpSession;
  private readonly driven = new Map<string, ChromiumPage>();
  /** Attached, and perhaps the answer to a call of ours that has not come back yet. */
  private readonly arrivals = new Map<string, ChromiumPage>();
  /** Those that we have asked for, from then until we let go of them. */
  private readonly reserved = new Set<string>();
  private readonly awaited = new Set<Promise<unknown>>();
  private autoAttaches = false;

  constructor(
    private readonly cdp: CdpConnection,
    private readonly options: TargetsOptions,
  ) {
    this.root = cdp.browser;
    this.root.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const session = cdp.session(sessionId);
      if (session && targetInfo.type === 'page') this.arrive(this.pageOver(session, targetInfo), infoOf(targetInfo));
    });
  }

  /** New pages wait for us, so that a popup's first dialog or request is not missed. */
  async follow(op: Operation): Promise<void> {
    if (this.options.isGuest) return this.followOpeners(op);
    this.autoAttaches = true;
    const pages = { autoAttach: true, flatten: true, filter: PAGES };
    await this.root.send(op, 'Target.setAutoAttach', { ...pages, waitForDebuggerOnStart: true });
  }

  async list(op: Operation): Promise<PageInfo[]> {
    return (await this.root.send(op, 'Target.getTargets', { filter: PAGES })).targetInfos.map(infoOf);
  }

  isInUse(id: string): boolean {
    return this.driven.has(id) || this.arrivals.has(id) || this.reserved.has(id);
  }

  /** The page whose target `make` creates. */
  async receive(op: Operation, make: (op: Operation) => Promise<string>): Promise<ChromiumPage> {
    // It has a deadline of its own: once asked for, the page comes whether or not the caller still waits.
    const created = this.expect(
      Operation.run({ timeoutMs: CREATE_LIMIT_MS }, async (own) => {
        const id = await make(own);
        if (!this.autoAttaches) await this.cdp.attach(own, id);
        return id;
      }),
    );
    op.waitingFor('a new tab');
    try {
      return await op.race(created);
    } catch (error) {
      created.then((page) => page.close()).catch(() => {});
      throw error;
    }
  }

  async attach(op: Operation, id: string): Promise<ChromiumPage> {
    this.reserved.add(id);
    try {
      return await this.expect(this.cdp.attach(op, id).then(() => id));
    } catch (error) {
      this.reserved.delete(id);
      throw error;
    }
  }

  /** Gives the host back the pages that a keeper has held since the previous daemon. It asks nothing of any page. */
  resume(held: HeldPage[], { earlierPages, regain }: BrowserHost): void {
    const others = new Map(held.map((page) => [page.attached.targetInfo.targetId, page]));
    for (const id of earlierPages) {
      const page = others.get(id);
      others.delete(id);
      if (page) regain(this.resumed(page));
    }
    // The rest are popups that opened while there was no daemon, the person's tabs, or no pages at all.
    for (const page of others.values()) {
      const { targetInfo } = page.attached;
      if (targetInfo.type === 'page') this.offer(this.resumed(page), infoOf(targetInfo));
      else this.resumed(page).detach();
    }
  }

  /** The same where no keeper has held them, by attaching to each again. */
  async reattach(op: Operation, { earlierPages, regain }: BrowserHost): Promise<void> {
    for (const id of earlierPages) {
      const page = await this.attach(op, id).catch((error) => {
        if (!(error instanceof CdpError)) throw error;
      });
      if (page) regain(page);
    }
  }

  private pageOver(cdp: CdpSession, info: Protocol.Target.TargetInfo): ChromiumPage {
    const { headless, onStart } = this.options;
    return new ChromiumPage(cdp, infoOf(info), {
      headless,
      onStart: (page, options) => {
        this.driven.set(page.id, page);
        page.on('close', () => this.driven.delete(page.id));
        onStart(page, options);
      },
    });
  }

  /** Switches off what the last daemon switched on, so that the page tells of its frames and worlds afresh. */
  private resumed({ attached, dialog }: HeldPage): ChromiumPage {
    const cdp = this.cdp.resume(attached.sessionId);
    cdp.post('Target.setAutoAttach', { autoAttach: false, waitForDebuggerOnStart: false });
    cdp.post('Runtime.disable');
    cdp.post('Fetch.disable');
    // That would also give up the only handle on the dialog.
    if (!dialog) cdp.post('Page.disable');
    return Object.assign(this.pageOver(cdp, attached.targetInfo), { heldDialog: dialog });
  }

  /** Auto-attach would touch every tab, and wake those that sleep. The price is that a popup does not wait for us. */
  private async followOpeners(op: Operation): Promise<void> {
    this.root.on('Target.targetCreated', ({ targetInfo: { targetId, openerId = '' } }) => {
      if (this.driven.has(openerId)) this.root.post('Target.attachToTarget', { targetId, flatten: true });
    });
    await this.root.send(op, 'Target.setDiscoverTargets', { discover: true, filter: PAGES });
  }

  private arrive(page: ChromiumPage, info: PageInfo): void {
    const mayBeOurs = this.awaited.size > 0 && !this.driven.has(page.id);
    const isPopup = this.driven.has(info.openerId ?? '') && !this.reserved.has(page.id);
    if (!mayBeOurs || isPopup) {
      this.offer(page, info);
      return;
    }
    this.arrivals.set(page.id, page);
    void Promise.allSettled(this.awaited).then(() => this.arrivals.delete(page.id) && this.offer(page, info));
  }

  private offer(page: ChromiumPage, info: PageInfo): void {
    if (page.closed) return;
    if (this.driven.has(page.id)) {
      page.detach();
      return;
    }
    if (this.options.requests) page.cdp.holdStart(this.watchRequests(page));
    this.options.onPage(page, info);
  }

  /** The browser announces a page before it answers the call that made it. */
  private expect(targetId: Promise<string>): Promise<ChromiumPage> {
    const page = targetId.then(async (id) => {
      const arrived = this.arrivals.get(id);
      this.arrivals.delete(id);
      if (!arrived) throw new TargetClosed('The tab closed as it was opening.');
      this.reserved.add(id);
      arrived.on('close', () => this.reserved.delete(id));
      await this.watchRequests(arrived);
      return arrived;
    });
    this.awaited.add(page);
    return page.finally(() => this.awaited.delete(page));
  }

  /** A page whose requests cannot be watched would escape the policy, and is let go. */
  private async watchRequests(page: ChromiumPage): Promise<void> {
    await this.options.requests?.watch(page.cdp, page.id).catch(() => page.detach());
  }
}
