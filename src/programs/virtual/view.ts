import type { Page } from '../../driver/page.ts';
import type { CdpSession } from '../../drivers/chromium/cdp/session.ts';
import { devtoolsOf } from '../../drivers/chromium/devtools.ts';
import { Operation } from '../../protocol/operation.ts';
import type { PageWatcher } from '../../sessions/pages.ts';
import type { OwnedTab, Session } from '../../sessions/session.ts';

const ATTACH_LIMIT_MS = 10_000;
/** How long a new page stays paused for Playwright, whose runner may be busy. */
const HOLD_LIMIT_MS = 2000;

interface Shown {
  attached: Promise<string | undefined>;
  /** Playwright has set the page up. */
  prepared(): void;
  isPrepared: boolean;
}

/** Keeps Playwright attached to exactly the session's tabs, as they come and go. */
export class TabView implements PageWatcher {
  /** The targets that a page opened while Playwright was watching. */
  readonly popups = new Set<string>();
  private readonly shown = new Map<string, Shown>();
  private open = false;

  constructor(
    private readonly root: CdpSession,
    private readonly session: Session,
  ) {}

  /** Stands in for the browser's own auto-attach, which would touch everybody's tabs. */
  async begin(): Promise<void> {
    this.open = true;
    await Promise.all([...this.session.tabs.values()].map(({ tab }) => this.show(tab.page).attached));
  }

  /** Shows a page that is about to be given to the session at the program's own wish. */
  async showOwn(page: Page, give: () => OwnedTab): Promise<OwnedTab> {
    const { attached } = this.show(page);
    const owned = give();
    this.popups.delete(page.id);
    await attached;
    return owned;
  }

  /** Routes and init scripts must be in place before a popup's first request. */
  prepare(page: Page, session: Session): void {
    if (this.open && session === this.session) this.show(page);
  }

  owned({ session, tab, claimed }: OwnedTab): void {
    if (this.open && session === this.session && !claimed) this.popups.add(tab.page.id);
  }

  released({ tab }: OwnedTab): void {
    this.shown.delete(tab.page.id);
  }

  prepared(targetId: string): void {
    const shown = this.shown.get(targetId);
    if (!shown) return;
    shown.isPrepared = true;
    shown.prepared();
  }

  /** Whether it is a popup that still waits for Playwright. */
  isHeld(targetId: string): boolean {
    return this.popups.has(targetId) && this.shown.get(targetId)?.isPrepared === false;
  }

  private show(page: Page): Shown {
    const { cdp } = devtoolsOf(page);
    const targetId = page.id;
    const known = this.shown.get(targetId);
    if (known) return known;
    let prepared = (): void => {};
    cdp.holdStart(
      new Promise<void>((resolve) => {
        prepared = resolve;
        setTimeout(resolve, HOLD_LIMIT_MS).unref();
        this.root.onClose(resolve);
      }),
    );
    const attached = Operation.run({ timeoutMs: ATTACH_LIMIT_MS }, (op) =>
      this.root.send(op, 'Target.attachToTarget', { targetId, flatten: true }),
    ).then(
      ({ sessionId }) => sessionId,
      () => void prepared(),
    );
    const shown = { attached, prepared, isPrepared: false };
    this.shown.set(targetId, shown);
    cdp.onClose(() => {
      this.popups.delete(targetId);
      if (this.shown.get(targetId) === shown) this.shown.delete(targetId);
    });
    return shown;
  }
}
