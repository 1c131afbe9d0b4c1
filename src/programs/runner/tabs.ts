import type { BrowserContext, ElementHandle, Frame, Locator, Page } from 'playwright-core';
import type { ApiCall } from './api.ts';
import type { Daemon } from './daemon.ts';

export interface Identity {
  tab: string;
  popup: boolean;
}

/** Ties Playwright's pages to the session's tabs. */
export class Tabs {
  private readonly identities = new WeakMap<Page, Promise<Identity>>();
  private readonly byTarget = new Map<string, Page>();
  private readonly arrivals = new Set<() => void>();
  /** The page of each keyboard, mouse and touchscreen. */
  private readonly devices = new WeakMap<object, Page>();
  private readonly overdue = new Set<string>();

  constructor(private readonly daemon: Daemon) {}

  add(page: Page, context: BrowserContext): Promise<Identity> {
    for (const device of [page.keyboard, page.mouse, page.touchscreen]) this.devices.set(device, page);
    const identity = this.identify(page, context);
    this.identities.set(page, identity);
    return identity;
  }

  async idOf(page: Page): Promise<string> {
    return (await (this.identities.get(page) as Promise<Identity>)).tab;
  }

  /** A page that is hung never finishes attaching, so this gives up after `patienceMs`. */
  pageOf(targetId: string, patienceMs: number): Promise<Page | undefined> {
    return new Promise((resolve) => {
      const finish = (): void => {
        clearTimeout(timer);
        this.arrivals.delete(check);
        resolve(this.byTarget.get(targetId));
      };
      const check = (): void => void (this.byTarget.has(targetId) && finish());
      const timer = setTimeout(finish, patienceMs);
      this.arrivals.add(check);
      check();
    });
  }

  /** Waits for a tab only once, so that a hung one does not delay every program. */
  async expect(targetId: string, patienceMs: number): Promise<void> {
    if (!this.overdue.has(targetId) && !(await this.pageOf(targetId, patienceMs))) this.overdue.add(targetId);
  }

  /** The page that a call is about, where that can be told at once. */
  pageBehind({ kind, self }: ApiCall): Page | undefined {
    if (kind === 'page') return self as Page;
    if (['frame', 'locator', 'fileChooser', 'dialog', 'download'].includes(kind)) {
      return (self as Frame | Locator).page() ?? undefined;
    }
    return this.devices.get(self);
  }

  async findPageBehind(call: ApiCall): Promise<Page | undefined> {
    if (call.kind !== 'elementHandle') return this.pageBehind(call);
    return (await (call.self as ElementHandle).ownerFrame())?.page();
  }

  private async identify(page: Page, context: BrowserContext): Promise<Identity> {
    // It is never detached, since a session that leaves a page resets some of the page's emulation.
    const cdp = await context.newCDPSession(page);
    const { targetId } = (await cdp.send('Target.getTargetInfo')).targetInfo;
    this.byTarget.set(targetId, page);
    page.once('close', () => this.byTarget.get(targetId) === page && this.byTarget.delete(targetId));
    for (const check of this.arrivals) check();
    return this.daemon.ask('identify', targetId);
  }
}
