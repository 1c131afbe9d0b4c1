import type { Request } from '../driver/network.ts';
import type { Event } from '../protocol/receipt.ts';
import { withoutCredentials } from '../text/credentials.ts';
import { shortened } from '../text/shorten.ts';
import type { TabState } from './state.ts';

/** Pictures, fonts, beacons and event streams change nothing that a receipt tells, or never end. */
const AWAITED_TYPES = /^(XHR|Fetch|Script|Stylesheet)$/;
/** A body that nobody reads never finishes loading. One that pauses this long is taken as done. */
const BODY_PAUSE_MS = 300;
/** How soon a navigation follows the page's wish for one, if it follows at all. */
const NAVIGATION_START_MS = 300;
const MOST_TRACKED = 500;
const POLLING = { outsideActions: 2, withinOne: 6 };

interface Tracked {
  method: string;
  url: string;
  /** The page's own call to its server, whose failure is worth telling. */
  isCall: boolean;
  isScript: boolean;
  pause?: NodeJS.Timeout;
}

/** The work outside the page's thread that the running action has started: requests, frames loading, downloads. */
export class Activity {
  /** Counts the running action’s pieces of work that have ended, after each of which the page may go on. */
  ended = 0;
  /** When the last of the running action's scripts arrived. An app that loads in parts draws after the last. */
  scriptArrivedAt = Number.NEGATIVE_INFINITY;
  /** Whether the running action has led to a new tab, a download or the like, which its session reports. */
  wasHeld = false;
  private readonly awaited = new Set<unknown>();
  private readonly requests = new Map<string, Tracked>();
  /** How often each endpoint was called while no action ran, and during the running one. */
  private readonly idleCalls = new Map<string, number>();
  private actionCalls: Map<string, number> | undefined;

  constructor(
    private readonly state: TabState,
    private readonly report: (event: Event) => void,
  ) {
    this.followRequests();
    this.followFrames();
  }

  get isIdle(): boolean {
    return this.awaited.size === 0;
  }

  /** The first request that is still awaited. */
  get outstanding(): Tracked | undefined {
    return [...this.requests].find(([id]) => this.awaited.has(id))?.[1];
  }

  /** Whether the action waits for a request that changes something on the server. */
  get isSubmitting(): boolean {
    return [...this.requests].some(([id, { method }]) => method !== 'GET' && this.awaited.has(id));
  }

  beginAction(): void {
    this.awaited.clear();
    this.actionCalls = new Map();
    this.ended = 0;
    this.wasHeld = false;
    this.scriptArrivedAt = Number.NEGATIVE_INFINITY;
  }

  endAction(): void {
    this.awaited.clear();
    this.actionCalls = undefined;
  }

  hold(work: Promise<unknown>): void {
    this.wasHeld = true;
    this.start(work);
    const end = (): void => this.end(work);
    work.then(end, end);
  }

  private followRequests(): void {
    const { network } = this.state.page;
    network?.on('request', (request) => this.noteRequest(request));
    network?.on('response', ({ id }, { status }) => {
      const request = this.requests.get(id);
      if (!request) return;
      if (status >= 400) this.reportFailure(request, { status });
      request.pause = setTimeout(() => this.endRequest(id), BODY_PAUSE_MS).unref();
    });
    network?.on('data', ({ id }) => this.requests.get(id)?.pause?.refresh());
    network?.on('ended', ({ id, error, isCancelled }) => {
      const request = this.requests.get(id);
      if (request && error !== undefined && !isCancelled) this.reportFailure(request, { error });
      this.endRequest(id);
    });
  }

  private followFrames(): void {
    const { page } = this.state;
    page.on('navigationRequested', () => {
      this.start(page.id);
      setTimeout(() => this.end(page.id), NAVIGATION_START_MS).unref();
    });
    page.on('frameLoading', (frameId) => this.start(frameId));
    page.on('frameLoaded', (frameId) => this.end(frameId));
    page.on('navigated', () => this.forgetDocument());
  }

  private noteRequest({ id: requestId, navigationId, type, method, url }: Request): void {
    if (!AWAITED_TYPES.test(type) || this.requests.has(requestId) || this.requests.size >= MOST_TRACKED) return;
    // The end of a worker's script is told to the worker alone.
    if (!navigationId) return;
    const endpoint = `${method} ${url.replace(/[?#].*/s, '').slice(0, 200)}`;
    const calls = this.actionCalls ?? this.idleCalls;
    if (calls.size < MOST_TRACKED) calls.set(endpoint, (calls.get(endpoint) ?? 0) + 1);
    const inAction = this.actionCalls?.get(endpoint) ?? 0;
    // An endpoint that is polled may serve the action too, as one for all of an app's queries does.
    const isPolled = (this.idleCalls.get(endpoint) ?? 0) >= POLLING.outsideActions;
    if (isPolled ? inAction !== 1 : inAction >= POLLING.withinOne) return;
    this.requests.set(requestId, {
      method,
      url: shortened(url, 500),
      isScript: type === 'Script',
      isCall: /^(XHR|Fetch)$/.test(type) && !/^(HEAD|OPTIONS)$/.test(method),
    });
    this.start(requestId);
  }

  private reportFailure(request: Tracked, cause: { status: number } | { error: string }): void {
    if (request.isCall)
      this.report({
        type: 'request_failed',
        method: request.method,
        url: withoutCredentials(request.url),
        ...cause,
      });
    request.isCall = false;
  }

  private endRequest(id: string): void {
    const request = this.requests.get(id);
    if (request?.isScript && this.awaited.has(id)) this.scriptArrivedAt = performance.now();
    clearTimeout(request?.pause);
    this.requests.delete(id);
    this.end(id);
  }

  private forgetDocument(): void {
    for (const id of this.requests.keys()) this.endRequest(id);
    for (const work of this.awaited) if (typeof work === 'string') this.end(work);
    this.idleCalls.clear();
    this.actionCalls?.clear();
  }

  private start(work: unknown): void {
    if (this.actionCalls) this.awaited.add(work);
  }

  private end(work: unknown): void {
    if (!this.awaited.delete(work)) return;
    this.ended++;
    this.state.recheck();
  }
}
