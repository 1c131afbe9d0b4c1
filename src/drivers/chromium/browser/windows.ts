import type { Traits, Windows } from '../../../driver/browser.ts';
import type { Page } from '../../../driver/page.ts';
import type { TabLook } from '../../../protocol/companion.ts';
import { inBackground, Operation } from '../../../protocol/operation.ts';
import { CdpError, type CdpSession } from '../cdp/session.ts';
import type { ChromiumPage } from '../page/page.ts';
import type { Companion } from './companion.ts';

const CHANGE_LIMIT_MS = 5000;
/** A window manager takes a moment to raise a window, and loses a wish to minimise it that comes before that. */
const RAISE_WAIT_MS = 1000;
const STEP_ASIDE_LIMIT_MS = 2500;
const POLL_MS = 10;

/** Keeps sessions' tabs in their groups, and a headed browser out of the person's way. */
export class ChromiumWindows implements Windows {
  /** The tabs that were in front of their windows when the latest call began. */
  private selected: Promise<string[]> = Promise.resolve([]);
  private minimising: Promise<void> = Promise.resolve();
  private lastWindow: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly root: CdpSession,
    private readonly headless: boolean,
    private readonly traits: Traits,
    private readonly companion: Companion | undefined,
  ) {}

  /** Called as a page is started. */
  prepare(page: ChromiumPage): void {
    if (this.hasOwnWindows) page.beforePress = (op) => this.stayBehind(op, page);
    page.on('close', () => this.companion?.disown(page.id));
  }

  /** Each cookie jar needs a window of its own, and one that the browser made unasked would be in sight. */
  async ensureWindow(
    op: Operation,
    browserContextId: string | undefined,
    firstPage: () => string,
    isThere: () => Promise<boolean>,
  ): Promise<void> {
    if (this.headless || (this.traits.isGuest && !browserContextId)) return;
    // One at a time, or every first tab would make a window.
    const ready = this.lastWindow.then(async () => {
      if (await isThere()) return;
      const outOfSight = { newWindow: true, background: true, windowState: 'minimized' } as const;
      await this.root.send(op, 'Target.createTarget', { url: firstPage(), browserContextId, ...outOfSight });
    });
    this.lastWindow = ready.catch(() => {});
    await ready;
  }

  label(page: Page, look: TabLook): void {
    this.companion?.own(page.id, this.isUnseen ? undefined : look);
  }

  async unlabel(op: Operation, pages: Page[]): Promise<void> {
    if (!this.hasOwnWindows) return;
    await op.attempt(CHANGE_LIMIT_MS, (soon) =>
      Promise.allSettled(pages.map(({ id }) => this.companion?.call(soon, 'disown', id))),
    );
  }

  async isSeen(op: Operation, page: Page): Promise<boolean> {
    return !this.headless && (await this.companion?.call(op, 'isSeen', page.id)) === true;
  }

  noteSelection(): void {
    if (!this.isGuestWithoutExtension) return;
    this.selected = Operation.run({ timeoutMs: CHANGE_LIMIT_MS }, (op) => this.selection(op)).catch(() => []);
  }

  async holdBack(op: Operation, popup: Page, opener: Page, byAgent: boolean): Promise<void> {
    if (this.isUnseen) return;
    if (this.isGuestWithoutExtension) return byAgent ? this.reselect(op) : undefined;
    const restored = await this.companion?.call(op, 'restoreSight', popup.id, opener.id);
    // A guest's popup shares its window with the person's tabs.
    if (this.traits.isGuest) return;
    if (restored === false || (restored === undefined && byAgent)) await this.minimise(op, popup);
  }

  async raise(op: Operation, page: ChromiumPage): Promise<boolean> {
    if (this.headless || this.traits.isDisposable) return false;
    await this.restore(op, page).catch((error) => {
      // Neither an extension nor an app that embeds a browser offers its windows.
      if (!(error instanceof CdpError)) throw error;
    });
    await page.cdp.send(op, 'Page.bringToFront');
    return true;
  }

  private get hasOwnWindows(): boolean {
    return !this.headless && this.traits.holdsProfile === true;
  }

  /** A guest that says it is headless may still be watched by its owner. */
  private get isUnseen(): boolean {
    return this.headless && !this.traits.isGuest;
  }

  private get isGuestWithoutExtension(): boolean {
    return this.traits.isGuest === true && !this.companion;
  }

  /** A press in the tab that is in front of its window raises that window, even from minimised. */
  private async stayBehind(op: Operation, page: Page): Promise<void> {
    // The press matters more than the focus, so a companion that fails does not stop it.
    const hasTurned = await op.attempt(STEP_ASIDE_LIMIT_MS, async (soon) => {
      await soon.race(this.minimising);
      return this.companion?.call(soon, 'stepAside', page.id).catch(() => undefined);
    });
    if (hasTurned !== false || (await this.windowOf(op, page)).bounds.windowState !== 'minimized') return;
    // Settling is not held for it, since that would pass for the page's answer to the press.
    this.minimising = inBackground(CHANGE_LIMIT_MS, (own) => this.minimise(own, page));
  }

  /** Older browsers do not tell, and then it is empty. */
  private async selection(op: Operation): Promise<string[]> {
    const { targetInfos } = await this.root.send(op, 'Target.getTargets', { filter: [{ type: 'tab' }] });
    return targetInfos.filter(({ embedderData }) => embedderData?.tabActive).map(({ targetId }) => targetId);
  }

  /** The browser announces a popup a moment before it puts it in front. */
  private async reselect(op: Operation): Promise<void> {
    const before = await this.selected;
    if (before.length === 0) return;
    await op.attempt(RAISE_WAIT_MS, async (wait) => {
      let now = await this.selection(wait);
      for (; now.every((targetId) => before.includes(targetId)); now = await this.selection(wait))
        await wait.pause(POLL_MS);
      for (const targetId of before.filter((id) => !now.includes(id))) {
        await this.root.send(wait, 'Target.activateTarget', { targetId });
      }
    });
  }

  private windowOf(op: Operation, { id }: Page) {
    return this.root.send(op, 'Browser.getWindowForTarget', { targetId: id });
  }

  private async restore(op: Operation, page: Page): Promise<void> {
    const { windowId, bounds } = await this.windowOf(op, page);
    if (bounds.windowState !== 'minimized') return;
    await this.root.send(op, 'Browser.setWindowBounds', { windowId, bounds: { windowState: 'normal' } });
  }

  private async minimise(op: Operation, page: Page): Promise<void> {
    const { windowId } = await this.windowOf(op, page);
    const until = (seen: boolean) =>
      op.attempt(RAISE_WAIT_MS, async (wait) => {
        while ((await this.isSeen(wait, page)) !== seen) await wait.pause(POLL_MS);
      });
    await until(true);
    await this.root.send(op, 'Browser.setWindowBounds', { windowId, bounds: { windowState: 'minimized' } });
    // Otherwise the next popup would be taken for one that has pushed this one aside.
    await until(false);
  }
}
