import type { Companion } from '../drivers/chromium/browser/companion.ts';
import type { ProfilePaths } from '../platform/paths.ts';
import { colorFor, readSettings } from '../platform/settings.ts';
import { Operation } from '../protocol/operation.ts';
import { labelPageUrl } from './label-page.ts';
import type { Pages, PageWatcher } from './pages.ts';
import type { OwnedTab, Session } from './session.ts';

const HOLD_BACK_LIMIT_MS = 5000;
/** A window manager takes a moment to raise a window, and loses a wish to minimise it that comes before that. */
const RAISE_WAIT_MS = 1000;
const STEP_ASIDE_LIMIT_MS = 2500;
const POLL_MS = 10;

/** Keeps sessions' tabs in their groups, and a headed browser out of the person's way. */
export class Windows implements PageWatcher {
  /** The tabs that were in front of their windows when the latest call began. */
  private selected: Promise<string[]> = Promise.resolve([]);
  private minimising: Promise<void> = Promise.resolve();
  private lastWindow: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly pages: Pages,
    private readonly companion: Companion,
    private readonly paths: ProfilePaths,
  ) {}

  owned(owned: OwnedTab): void {
    this.dress(owned);
    if (this.hasOwnWindows) owned.tab.mouse.beforePress = (op) => this.stayBehind(op, owned);
    owned.tab.cdp.onClose(() => this.companion.disown(owned.tab.targetId));
  }

  renamed(session: Session): void {
    for (const owned of session.tabs.values()) this.dress(owned);
  }

  /** Opens a blank page in the background, and returns its target's id. */
  async createTarget(op: Operation, session: Session, browserContextId: string | undefined): Promise<string> {
    if (!this.headless && (browserContextId || !this.pages.isGuest)) {
      // One at a time, or every first tab would make a window.
      const ready = this.lastWindow.then(() => this.ensureWindow(op, session, browserContextId));
      this.lastWindow = ready.catch(() => {});
      await ready;
    }
    const blank = { url: 'about:blank', background: true, browserContextId };
    return (await this.pages.root.send(op, 'Target.createTarget', blank)).targetId;
  }

  /** Whether a person is looking at the tab. */
  async isSeen(op: Operation, { tab }: OwnedTab): Promise<boolean> {
    return !this.headless && (await this.companion.call(op, 'isSeen', tab.targetId)) === true;
  }

  /** The browser has raised its window for a popup. This gives the focus back to whatever had it. */
  holdBack(opener: OwnedTab, popup: OwnedTab): void {
    if (this.headless && !this.pages.isGuest) return;
    const byAgent = opener.session.queue.busy;
    const done = Operation.run({ timeoutMs: HOLD_BACK_LIMIT_MS }, async (op) => {
      if (this.isGuestWithoutExtension) return byAgent ? this.reselect(op) : undefined;
      const restored = await this.companion.call(op, 'restoreSight', popup.tab.targetId, opener.tab.targetId);
      // A guest's popup shares its window with the person's tabs.
      if (this.pages.isGuest) return;
      if (restored === false || (restored === undefined && byAgent)) await this.minimise(op, popup);
    });
    opener.tab.holdSettling(done.catch(() => {}));
  }

  /** For before the browser closes: it would save the groups that are open, and offer them ever after. */
  async ungroup(op: Operation, sessions: Session[]): Promise<void> {
    if (!this.hasOwnWindows) return;
    const owned = sessions.flatMap(({ tabs }) => [...tabs.values()]);
    await op.attempt(HOLD_BACK_LIMIT_MS, (soon) =>
      Promise.allSettled(owned.map(({ tab }) => this.companion.call(soon, 'disown', tab.targetId))),
    );
  }

  noteSelection(): void {
    if (!this.isGuestWithoutExtension) return;
    this.selected = Operation.run({ timeoutMs: HOLD_BACK_LIMIT_MS }, (op) => this.selection(op)).catch(() => []);
  }

  /** A press in the tab that is in front of its window raises that window, even from minimised. */
  private async stayBehind(op: Operation, owned: OwnedTab): Promise<void> {
    const { targetId } = owned.tab;
    // The press matters more than the focus, so a companion that fails does not stop it.
    const hasTurned = await op.attempt(STEP_ASIDE_LIMIT_MS, async (soon) => {
      await soon.race(this.minimising);
      return this.companion.call(soon, 'stepAside', targetId).catch(() => undefined);
    });
    if (hasTurned !== false) return;
    const { bounds } = await this.pages.root.send(op, 'Browser.getWindowForTarget', { targetId });
    if (bounds.windowState !== 'minimized') return;
    // Settling is not held for it, since that would pass for the page's answer to the press.
    this.minimising = Operation.run({ timeoutMs: HOLD_BACK_LIMIT_MS }, (own) => this.minimise(own, owned)).catch(
      () => {},
    );
  }

  private get hasOwnWindows(): boolean {
    return !this.headless && this.pages.browser.link === 'launched';
  }

  private get isGuestWithoutExtension(): boolean {
    return this.pages.isGuest && this.pages.browser.link !== 'extension';
  }

  /** Older browsers do not tell, and then it is empty. */
  private async selection(op: Operation): Promise<string[]> {
    const { targetInfos } = await this.pages.root.send(op, 'Target.getTargets', { filter: [{ type: 'tab' }] });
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
        await this.pages.root.send(wait, 'Target.activateTarget', { targetId });
      }
    });
  }

  private get headless(): boolean {
    return this.pages.browser.headless;
  }

  private dress({ session: { name }, tab, claimed }: OwnedTab): void {
    this.companion.own(
      tab.targetId,
      this.headless && !this.pages.isGuest ? undefined : { group: name, color: colorFor(name), claimed },
    );
  }

  /** Each cookie jar needs a window of its own, and one that the browser made unasked would be in sight. */
  private async ensureWindow(op: Operation, session: Session, browserContextId: string | undefined): Promise<void> {
    if ((await this.pages.listIn(op, browserContextId, { withLabels: true })).length > 0) return;
    const { label = this.paths.name } = readSettings(this.paths);
    const url = labelPageUrl(browserContextId ? `${label}, isolated for ${session.name}` : label);
    const outOfSight = { newWindow: true, background: true, windowState: 'minimized' } as const;
    await this.pages.root.send(op, 'Target.createTarget', { url, browserContextId, ...outOfSight });
  }

  private async minimise(op: Operation, owned: OwnedTab): Promise<void> {
    const { root } = this.pages;
    const { windowId } = await root.send(op, 'Browser.getWindowForTarget', { targetId: owned.tab.targetId });
    const until = (seen: boolean) =>
      op.attempt(RAISE_WAIT_MS, async (wait) => {
        while ((await this.isSeen(wait, owned)) !== seen) await wait.pause(POLL_MS);
      });
    await until(true);
    await root.send(op, 'Browser.setWindowBounds', { windowId, bounds: { windowState: 'minimized' } });
    // Or the next popup would be taken for one that has pushed this one aside.
    await until(false);
  }
}
