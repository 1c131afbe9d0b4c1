import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from '../drivers/chromium/cdp/session.ts';
import { withoutLogin } from '../parsers/address.ts';
import { Operation } from '../protocol/operation.ts';
import type { Event, TabInfo } from '../protocol/receipt.ts';
import { Activity } from './activity.ts';
import { Cursors } from './cursors.ts';
import { Frames } from './frames.ts';
import { doubtListeners } from './hidden-parts.ts';
import { ConsoleLog } from './inspect/console.ts';
import { Emulation } from './inspect/emulation.ts';
import { Environment } from './inspect/environment.ts';
import { RequestLog } from './inspect/requests.ts';
import { Keyboard } from './keyboard.ts';
import { LastSnapshot } from './last-snapshot.ts';
import { locate } from './locate.ts';
import { Mouse } from './mouse.ts';
import { Refs } from './refs.ts';
import { type OpenDialog, TabState } from './state.ts';

/** What a tab needs from the session that owns it. */
export interface TabHost {
  /** The number for a new ref. The session never gives one twice, whatever restarts. */
  nextRef(): number;
  /** Whether the session has ever given this number, to tell a stale ref from an invented one. */
  gaveRef(number: number): boolean;
  /** Queues an event for the session's next receipt. */
  report(event: Event): void;
}

/** The browser's own terms for an element. */
export interface NodeAddress {
  cdp: CdpSession;
  backendNodeId: number;
  /** The frames on the way to it, from the main one to its own. */
  frameIds: string[];
}

export interface FileChooser {
  cdp: CdpSession;
  backendNodeId: number;
  multiple: boolean;
}

const MOST_ORIGINS = 50;
const RESPONSE_LIMIT_MS = 1000;
const BROWSER_LIMIT_MS = 3000;
const START_LIMIT_MS = 12_000;
/** The page's process keeps these, for whoever asks for a response's body. */
const NETWORK_BUFFERS = { maxTotalBufferSize: 20e6, maxResourceBufferSize: 5e6, maxPostDataSize: 64e3 };

/** One tab, as the engine drives it. */
export class Tab {
  readonly state: TabState;
  readonly activity: Activity;
  readonly frames: Frames;
  readonly refs: Refs;
  readonly lastSnapshot: LastSnapshot;
  readonly cursors = new Cursors();
  readonly keyboard: Keyboard;
  readonly mouse: Mouse;
  readonly emulation: Emulation;
  readonly console = new ConsoleLog((message) => this.report({ type: 'page_error', message }));
  readonly requests = new RequestLog();
  /** The web origins that it has shown, the latest last. */
  readonly origins = new Set<string>();
  /** The file chooser that the page has opened, and that nobody has answered. */
  chooser: FileChooser | undefined;
  /** While an upload waits for a chooser of its own, that is no news. */
  expectsChooser = false;
  eventCount = 0;
  /** The last of the page's own calls to a server that failed. */
  failedRequest: Event | undefined;

  private constructor(
    readonly id: string,
    readonly targetId: string,
    readonly cdp: CdpSession,
    readonly host: TabHost,
  ) {
    this.state = new TabState(cdp, targetId, (event) => this.report(event));
    this.activity = new Activity(this.state, targetId, (event) => this.reportFromPage(event));
    this.frames = new Frames(targetId, this.state, (session) => this.prepare(session));
    this.refs = new Refs(() => host.nextRef());
    this.lastSnapshot = new LastSnapshot(this.frames);
    const { pretence, screen } = this.environment;
    this.emulation = new Emulation(this.state, { ...pretence }, screen);
    this.keyboard = new Keyboard(this.state);
    this.mouse = new Mouse(this.state, this.keyboard, this.frames);
  }

  /** Takes over an attached page. It never waits for the page, which may be hung, paused or held by a dialog. */
  static over(cdp: CdpSession, id: string, targetId: string, host: TabHost): Tab {
    const tab = new Tab(id, targetId, cdp, host);
    cdp.on('Page.frameNavigated', ({ frame }) => frame.parentId || tab.turnPage(frame));
    // Without it, a tab in the background draws no frames, and a headed one drops clicks.
    cdp.post('Emulation.setFocusEmulationEnabled', { enabled: true });
    cdp.post('Performance.enable', {});
    tab.frames.follow(cdp, targetId);
    void tab.learnAddress();
    return tab;
  }

  /** The JavaScript dialog that holds the tab, if any. */
  get dialog(): OpenDialog | undefined {
    return this.state.dialog;
  }

  get environment(): Environment {
    return Environment.of(this.host);
  }

  get info(): TabInfo {
    return { id: this.id, url: withoutLogin(this.state.url), title: this.state.title };
  }

  report(event: Event): void {
    this.eventCount++;
    this.host.report(event);
  }

  /** Whether a frame, such as the one that started a download, belongs to this tab. */
  hasFrame(frameId: string): boolean {
    return this.frames.has(frameId);
  }

  /** Keeps the running action from settling until `work` is done, up to the cap on settling. */
  holdSettling(work: Promise<unknown>): void {
    this.activity.hold(work);
  }

  /** Whether the page answers a call soon. */
  async responds(op: Operation, limitMs = RESPONSE_LIMIT_MS): Promise<boolean> {
    if (this.state.isHeld) return false;
    const ping = (inner: Operation) => this.cdp.send(inner, 'Runtime.evaluate', { expression: '0' });
    return (await op.attempt(limitMs, ping)) !== undefined;
  }

  /** Whether the browser itself answers soon, whatever its page is doing. An error is an answer too. */
  async browserResponds(op: Operation): Promise<boolean> {
    const ping = (inner: Operation) =>
      this.cdp.send(inner, 'Target.getTargetInfo', {}).catch(() => inner.throwIfStopped());
    const limitMs = Math.min(BROWSER_LIMIT_MS, op.remainingMs * 0.7);
    return (await op.attempt(limitMs, (inner) => ping(inner).then(() => true))) ?? false;
  }

  /**
   * Waits for a new tab's process, which must have answered before it is navigated: a page that has not yet had our
   * first calls tells nothing of the navigation, which then seems to go on for ever.
   */
  starts(op: Operation): Promise<boolean> {
    return this.responds(op, START_LIMIT_MS);
  }

  /** The element that a target names, under the same checks as for an action. */
  async locate(op: Operation, target: string): Promise<NodeAddress> {
    const { world, handle } = await locate(op, this, target);
    const frameIds = world.lineage.map(({ frameId }) => frameId);
    return { cdp: world.cdp, backendNodeId: await world.backendNodeOf(op, handle), frameIds };
  }

  private prepare(cdp: CdpSession): void {
    cdp.on('Network.loadingFinished', () => this.frames.worlds.forEach(doubtListeners));
    cdp.on('Page.fileChooserOpened', (event) => this.noteChooser(cdp, event));
    cdp.post('Page.enable');
    cdp.post('Runtime.enable');
    cdp.post('Network.enable', NETWORK_BUFFERS);
    cdp.post('Page.setInterceptFileChooserDialog', { enabled: true });
    for (const part of [this.activity, this.console, this.requests, this.emulation, this.environment]) part.follow(cdp);
  }

  private turnPage({ loaderId, url }: Protocol.Page.Frame): void {
    this.refs.clear();
    this.chooser = undefined;
    this.console.turnPage();
    this.requests.turnPage(loaderId);
    this.noteOrigin(url);
  }

  private noteOrigin(url: string): void {
    if (/^https?:/.test(url)) this.origins.add(new URL(url).origin);
    if (this.origins.size > MOST_ORIGINS) this.origins.delete(this.origins.values().next().value as string);
  }

  private noteChooser(cdp: CdpSession, { backendNodeId, mode }: Protocol.Page.FileChooserOpenedEvent): void {
    if (backendNodeId === undefined) {
      this.report({ type: 'notice', text: 'The page asked for a system file picker, which no command can fill.' });
      return;
    }
    const multiple = mode === 'selectMultiple';
    this.chooser = { cdp, backendNodeId, multiple };
    if (!this.expectsChooser) this.report({ type: 'file_chooser', multiple });
    this.state.recheck();
  }

  /** A request to the page's own site is named by its path. */
  private reportFromPage(event: Event): void {
    const origin = URL.canParse(this.state.url) ? new URL(this.state.url).origin : '';
    const isOwn = event.type === 'request_failed' && event.url.startsWith(`${origin}/`);
    const told = isOwn ? { ...event, url: event.url.slice(origin.length) } : event;
    if (told.type === 'request_failed') this.failedRequest = told;
    this.report(told);
  }

  /** A page that was open before we came has told of no navigation. */
  private async learnAddress(): Promise<void> {
    const asked = Operation.run({ timeoutMs: 10_000 }, (op) => this.cdp.send(op, 'Target.getTargetInfo', {}));
    const url = (await asked.catch(() => undefined))?.targetInfo.url;
    if (!url || this.state.navigations > 0) return;
    this.state.url = url;
    this.noteOrigin(url);
  }
}
