import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from '../drivers/chromium/cdp/session.ts';
import { withoutLogin } from '../parsers/address.ts';
import type { Operation } from '../protocol/operation.ts';
import type { Event } from '../protocol/receipt.ts';
import { Refusal } from '../protocol/refusal.ts';
import { plain, quoted, shortened } from '../view/line.ts';
import { Conditions } from './conditions.ts';

export type OpenDialog = Extract<Event, { type: 'dialog' }>;

/** A healthy page answers within milliseconds. This leaves room for a long task on a busy machine. */
export const ANSWER_LIMIT_MS = 8000;
/** Kept back from a call's own deadline, so that it can still say what it found. */
export const REPLY_MARGIN_MS = 250;
const RECOVERY = 'open URL or reload, which recovers the tab';

/** What the browser's events tell of a tab: where it is, and what keeps its page from answering. */
export class TabState extends Conditions {
  url = 'about:blank';
  title = '';
  dialog: OpenDialog | undefined;
  /** All of an open prompt's own answer, which its event may shorten. */
  promptDefault: string | undefined;
  crashed = false;
  /** A navigation that has no answer yet. Until it has one, the browser holds back every call to the page. */
  pending: { id: string; url: string; method: string } | undefined;
  /** Counts the navigations that have ended, in whatever way. */
  navigations = 0;
  parsed = true;
  /** The document is the answer to a form, which the browser sends again on a reload. */
  wasPosted = false;
  /** What went wrong with the document: an HTTP status, or the browser's name for a network error. */
  failure: string | undefined;
  private pendingFailure: string | undefined;

  constructor(
    readonly cdp: CdpSession,
    private readonly frameId: string,
    private readonly report: (event: Event) => void,
  ) {
    super();
    this.followDialogs();
    this.followNavigation();
    cdp.on('Inspector.targetCrashed', () => this.set({ crashed: true, dialog: undefined, pending: undefined }));
    cdp.on('Inspector.targetReloadedAfterCrash', () => this.set({ crashed: false }));
    cdp.onClose(() => this.recheck());
  }

  /** Whether no call to the page would be answered now. */
  get isHeld(): boolean {
    return this.dialog !== undefined || this.crashed || this.cdp.closed;
  }

  /** Makes a call that only a running page answers, and refuses with the cause if this one does not. */
  async answer<T>(op: Operation, work: (op: Operation) => Promise<T>, limitMs = ANSWER_LIMIT_MS): Promise<T> {
    const boxed = async (inner: Operation): Promise<[T]> => [await work(inner)];
    const answer = await op.within({}, (inner) => Promise.race([boxed(inner), this.silence(inner, limitMs)]));
    if (answer) return answer[0];
    throw this.obstruction();
  }

  obstruction(): Refusal {
    if (this.cdp.closed) return new Refusal('tab_gone', 'The tab has closed.', 'tabs');
    if (this.dialog) {
      const cause = `The ${this.dialog.kind} dialog ${quoted(shortened(this.dialog.message, 200))} holds the page.`;
      return new Refusal('dialog_open', cause, 'dialog accept, or dialog dismiss');
    }
    if (this.crashed) return new Refusal('page_unresponsive', 'The page has crashed.', RECOVERY);
    if (!this.pending) return new Refusal('page_unresponsive', 'The page is busy, and does not answer.', RECOVERY);
    const cause = `The tab is still waiting for ${plain(shortened(this.pending.url, 200))}.`;
    return new Refusal('timeout', cause, 'snapshot, to wait on; or open URL');
  }

  /** Resolves when there is no more hope of an answer. */
  private async silence(op: Operation, limitMs: number): Promise<undefined> {
    const giveUpAt = performance.now() + op.remainingMs - Math.min(REPLY_MARGIN_MS, op.remainingMs / 4);
    const left = (): number => giveUpAt - performance.now();
    while (!this.isHeld && left() > 0) {
      if (!(await this.within(op, Math.min(limitMs, left()), () => this.isHeld || this.pending))) return;
      if (!(await this.within(op, left(), () => this.isHeld || !this.pending))) return;
    }
  }

  private followDialogs(): void {
    this.cdp.on('Page.javascriptDialogOpening', ({ type: kind, message, defaultPrompt }) => {
      const dialog: OpenDialog = { type: 'dialog', kind, message: shortened(message, 2000) };
      if (defaultPrompt) dialog.defaultText = shortened(defaultPrompt, 2000);
      this.report(dialog);
      this.set({ dialog, promptDefault: defaultPrompt || undefined });
    });
    this.cdp.on('Page.javascriptDialogClosed', () => this.set({ dialog: undefined }));
  }

  private followNavigation(): void {
    const { cdp } = this;
    cdp.on('Network.requestWillBeSent', ({ requestId, loaderId, frameId, request }) => {
      if (frameId !== this.frameId || requestId !== loaderId) return;
      this.pendingFailure = undefined;
      this.set({ pending: { id: requestId, url: withoutLogin(request.url), method: request.method } });
    });
    cdp.on('Network.responseReceived', ({ requestId, response: { status, statusText } }) => {
      if (requestId === this.pending?.id && status >= 400) this.pendingFailure = `HTTP ${status} ${statusText}`.trim();
    });
    cdp.on('Network.loadingFailed', ({ requestId, errorText, canceled }) => {
      if (requestId !== this.pending?.id) return;
      // A download or an empty answer leaves the page as it is. Any other failure commits an error page.
      if (canceled || errorText === 'net::ERR_ABORTED') this.endNavigation({});
      else this.pendingFailure ??= errorText;
    });
    cdp.on('Page.frameNavigated', ({ frame, type }) => frame.id === this.frameId && this.commit(frame, type));
    cdp.on('Page.navigatedWithinDocument', ({ frameId, url }) => {
      if (frameId === this.frameId) this.set({ url, navigations: this.navigations + 1 });
    });
    cdp.on('Page.domContentEventFired', () => this.set({ parsed: true }));
    cdp.on('Page.frameStoppedLoading', ({ frameId }) => frameId === this.frameId && this.set({ parsed: true }));
  }

  private commit(frame: Protocol.Page.Frame, type: Protocol.Page.NavigationType): void {
    const url = frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? '');
    const request = frame.loaderId === this.pending?.id ? this.pending : undefined;
    const failure = request && this.pendingFailure;
    const parsed = type === 'BackForwardCacheRestore';
    this.endNavigation({ url, title: '', failure, parsed, wasPosted: request?.method === 'POST', crashed: false });
  }

  private endNavigation(changes: Partial<TabState>): void {
    this.set({ ...changes, pending: undefined, navigations: this.navigations + 1 });
  }

  private set(changes: Partial<TabState>): void {
    Object.assign(this, changes);
    this.recheck();
  }
}
