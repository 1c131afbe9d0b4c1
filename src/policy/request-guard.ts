import path from 'node:path';
import type { Protocol } from 'devtools-protocol';
import type { CdpConnection } from '../drivers/chromium/cdp/connection.ts';
import type { CdpSession } from '../drivers/chromium/cdp/session.ts';
import type { TabRequests } from '../drivers/chromium/cdp/tab-requests.ts';
import type { Log } from '../platform/log.ts';
import { Operation } from '../protocol/operation.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { Policy } from './policy.ts';
import type { Rules } from './rules.ts';
import { SocketFilter, socketRulesOf } from './socket-filter.ts';

const CHANGE_LIMIT_MS = 20_000;
/** A page that takes longer is hung, and makes the change when it wakes. */
const REWIRE_LIMIT_MS = 2000;
const REQUESTERS = ['page', 'iframe', 'worker', 'shared_worker', 'service_worker'];

export interface BlockedRequest {
  frameId: string;
  /** Whether it was to load a tab's own document. */
  isNavigation: boolean;
  cause: string;
}

/** How far the guard may reach into a browser. */
export interface Reach {
  cdp: CdpConnection;
  /** In somebody else's browser, the policy holds for sessions' tabs and no others. */
  tabsOnly: TabRequests | undefined;
  takesExtensions: boolean;
}

interface Witness {
  log: Log;
  isTab(frameId: string): boolean;
  blocked(request: BlockedRequest): void;
}

/**
 * Holds a whole browser to the policy's origins. It listens on the browser's own session, which sees the requests of
 * every frame, popup and worker from their first, and it pauses nothing where no rule could apply.
 */
export class RequestGuard {
  private readonly cdp: CdpConnection;
  private readonly sockets: SocketFilter;
  private followed: { rules: Rules | undefined; ports: string } | undefined;
  private changing: Promise<void> = Promise.resolve();
  private isPausing = false;
  private socketRules: string | undefined;

  constructor(
    private readonly policy: Policy,
    private readonly reach: Reach,
    private readonly witness: Witness,
  ) {
    const { cdp, tabsOnly } = reach;
    this.cdp = cdp;
    this.sockets = new SocketFilter(cdp.browser, path.join(policy.paths.folder, 'socket-filter'));
    cdp.browser.on('Fetch.requestPaused', (event) => this.judge(cdp.browser, event));
    if (tabsOnly) tabsOnly.onRequest = (line, event) => this.judge(line, event);
  }

  /** Settles once the browser pauses what the policy now asks for. */
  follow(): Promise<void> {
    const { readableRules: rules, endpointPort, dashboardPort } = this.policy;
    const ports = `${endpointPort} ${dashboardPort}`;
    const { followed } = this;
    if (followed && followed.rules === rules && followed.ports === ports) return this.changing;
    this.followed = { rules, ports };
    const change = () =>
      Operation.run({ timeoutMs: CHANGE_LIMIT_MS }, async (op) => {
        await this.pause(op, patternsFor(rules, endpointPort), dashboardPort);
        await this.filterSockets(op, socketRulesOf(rules));
      });
    this.changing = this.changing.then(change, change).catch((error) => {
      this.followed = undefined;
      throw error;
    });
    return this.changing;
  }

  private async pause(op: Operation, forPages: string[], dashboardPort: number | undefined): Promise<void> {
    // Only navigations are kept from the dashboard, and those need no rewiring, which would disturb pages that load.
    const patterns = dashboardPort === undefined ? forPages : [...forPages, `*:${dashboardPort}/*`];
    if (this.reach.tabsOnly) return this.reach.tabsOnly.pause(patterns);
    const root = this.cdp.browser;
    if (patterns.length === 0) root.post('Fetch.disable');
    else {
      await root.send(op, 'Fetch.enable', { patterns: patterns.map((urlPattern) => ({ urlPattern })) });
      if (!this.isPausing && forPages.length > 0) await this.rewire(op);
    }
    this.isPausing = forPages.length > 0;
  }

  private async filterSockets(op: Operation, list: string): Promise<void> {
    if (list === this.socketRules || !this.reach.takesExtensions) return;
    if (!(await this.sockets.load(op, list)))
      this.witness.log('WebSockets are not filtered: the browser took no extension');
    this.socketRules = list;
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

  private judge(
    cdp: CdpSession,
    { requestId, request, frameId, resourceType }: Protocol.Fetch.RequestPausedEvent,
  ): void {
    // The dashboard lets no page frame it or call it, so it is enough to keep agents' tabs from going there.
    const isPersons = this.policy.isDashboard(request.url) && !this.witness.isTab(frameId);
    const cause = isPersons ? undefined : this.objectionTo(request.url);
    if (cause === undefined) {
      cdp.post('Fetch.continueRequest', { requestId });
      return;
    }
    const isNavigation = resourceType === 'Document' && this.witness.isTab(frameId);
    this.witness.blocked({ frameId, isNavigation, cause });
    // An aborted navigation leaves the tab on its page, where any other error would replace that.
    cdp.post('Fetch.failRequest', { requestId, errorReason: isNavigation ? 'Aborted' : 'BlockedByClient' });
  }

  private objectionTo(url: string): string | undefined {
    try {
      return this.policy.objectionTo(url);
    } catch (error) {
      return Refusal.from(error).message.replace(/\.$/, '');
    }
  }
}

/** A pause costs a round trip that carries the request's body, so a block list pauses only likely matches. */
function patternsFor(rules: Rules | undefined, endpointPort: number | undefined): string[] {
  if (!rules || rules.needsListing || rules.blocked.some(({ host }) => host === undefined)) return ['*'];
  const ours = endpointPort === undefined ? [] : [`*:${endpointPort}/*`];
  return rules.blocked.length === 0 ? ours : [...ours, ...rules.blocked.map(({ host }) => `*${host}*`), '*[::ffff:*'];
}
