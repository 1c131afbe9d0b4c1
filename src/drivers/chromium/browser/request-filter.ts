import type { Protocol } from 'devtools-protocol';
import type { RequestFilter } from '../../../driver/browser.ts';
import type { Operation } from '../../../protocol/operation.ts';
import type { CdpConnection } from '../cdp/connection.ts';
import type { CdpSession } from '../cdp/session.ts';
import type { TabRequests } from '../cdp/tab-requests.ts';
import { SocketFilter } from './socket-filter.ts';

/** A page that takes longer is hung, and makes the change when it wakes. */
const REWIRE_LIMIT_MS = 2000;
const REQUESTERS = ['page', 'iframe', 'worker', 'shared_worker', 'service_worker'];

/** Pauses requests on the browser's own session, which sees those of every frame, popup and worker from their first. */
export class ChromiumRequestFilter implements RequestFilter {
  judge: RequestFilter['judge'] = () => 'allow';
  readonly filterSockets: RequestFilter['filterSockets'];
  private isPausing = false;

  /** With `tabsOnly`, it pauses the requests of driven tabs alone. With an `extensionFolder`, it can filter sockets. */
  constructor(
    private readonly cdp: CdpConnection,
    private readonly tabsOnly: TabRequests | undefined,
    extensionFolder: string | undefined,
  ) {
    const sockets = extensionFolder === undefined ? undefined : new SocketFilter(cdp.browser, extensionFolder);
    this.filterSockets = sockets && ((op, rules) => sockets.load(op, rules));
    cdp.browser.on('Fetch.requestPaused', (event) => this.answer(cdp.browser, event));
    if (tabsOnly) tabsOnly.onRequest = (session, event) => this.answer(session, event);
  }

  async pause(op: Operation, { requests, navigations }: { requests: string[]; navigations: string[] }): Promise<void> {
    const patterns = [...requests, ...navigations];
    if (this.tabsOnly) return this.tabsOnly.pause(patterns);
    const root = this.cdp.browser;
    if (patterns.length === 0) root.post('Fetch.disable');
    else {
      await root.send(op, 'Fetch.enable', { patterns: patterns.map((urlPattern) => ({ urlPattern })) });
      // Navigations need no rewiring, which would disturb pages that load.
      if (!this.isPausing && requests.length > 0) await this.rewire(op);
    }
    this.isPausing = requests.length > 0;
  }

  private answer(
    cdp: CdpSession,
    { requestId, request, frameId, resourceType }: Protocol.Fetch.RequestPausedEvent,
  ): void {
    const verdict = this.judge({ url: request.url, frameId, isDocument: resourceType === 'Document' });
    if (verdict === 'allow') cdp.post('Fetch.continueRequest', { requestId });
    else cdp.post('Fetch.failRequest', { requestId, errorReason: verdict === 'abort' ? 'Aborted' : 'BlockedByClient' });
  }

  /**
   * Documents that are already open talk to the network directly. Only a Fetch.enable of their own makes the browser
   * wire them up anew, and then through the browser-wide interception too.
   */
  private async rewire(op: Operation): Promise<void> {
    const root = this.cdp.browser;
    const { targetInfos } = await root.send(op, 'Target.getTargets', { filter: REQUESTERS.map((type) => ({ type })) });
    if (targetInfos.length === 0) return;
    // On a session of its own, so that whoever follows the browser's pages sees none of these attachments.
    const { sessionId } = await root.send(op, 'Target.attachToBrowserTarget');
    const aside = this.cdp.session(sessionId) as CdpSession;
    const touch = async (soon: Operation, targetId: string): Promise<void> => {
      const attached = await aside.send(soon, 'Target.attachToTarget', { targetId, flatten: true });
      await this.cdp.session(attached.sessionId)?.send(soon, 'Fetch.enable', { patterns: [{ urlPattern: 'none:' }] });
    };
    try {
      await op.attempt(REWIRE_LIMIT_MS, (soon) =>
        Promise.allSettled(targetInfos.map(({ targetId }) => touch(soon, targetId))),
      );
    } finally {
      root.post('Target.detachFromTarget', { sessionId });
    }
  }
}
