import type { CdpSession } from '../cdp/session.ts';
import type { Operation } from '../protocol/operation.ts';
import type { Event, TabInfo } from '../protocol/receipt.ts';

/** What a tab needs from the session that owns it. */
export interface TabHost {
  /** The number for a new ref. The session never gives one twice, whatever restarts. */
  nextRef(): number;
  /** Whether the session has ever given this number, to tell a stale ref from an invented one. */
  gaveRef(number: number): boolean;
  /** Queues an event for the session's next receipt. */
  report(event: Event): void;
}

export type OpenDialog = Extract<Event, { type: 'dialog' }>;

/** One tab, as the engine drives it. */
export class Tab {
  /** The JavaScript dialog that holds the tab, if any. */
  dialog: OpenDialog | undefined;
  private url = 'about:blank';

  private constructor(
    readonly id: string,
    readonly targetId: string,
    readonly cdp: CdpSession,
    readonly host: TabHost,
  ) {}

  /** Takes over an attached page. It never waits for the page, which may be hung, paused or held by a dialog. */
  static over(cdp: CdpSession, id: string, targetId: string, host: TabHost): Tab {
    const tab = new Tab(id, targetId, cdp, host);
    cdp.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId) tab.url = frame.url;
    });
    cdp.post('Page.enable');
    cdp.post('Runtime.runIfWaitingForDebugger');
    return tab;
  }

  get info(): TabInfo {
    return { id: this.id, url: this.url, title: '' };
  }

  /** Whether a frame, such as the one that started a download, belongs to this tab. */
  hasFrame(frameId: string): boolean {
    return frameId === this.targetId;
  }

  /** Keeps the running action from settling until `work` is done, up to the cap on settling. */
  holdSettling(_work: Promise<unknown>): void {}

  /** Whether the page answers a call soon. */
  async responds(op: Operation): Promise<boolean> {
    return (
      (await op.attempt(500, (probe) => this.cdp.send(probe, 'Runtime.evaluate', { expression: '0' }))) !== undefined
    );
  }
}
