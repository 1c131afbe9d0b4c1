import type { Protocol } from 'devtools-protocol';
import type { CdpConnection } from '../cdp/connection.ts';
import type { CdpSession } from '../cdp/session.ts';
import { Operation } from '../protocol/operation.ts';
import { parseOriginPattern } from '../protocol/origin-pattern.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { Policy } from './policy.ts';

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

interface Witness {
  isTab(frameId: string): boolean;
  blocked(request: BlockedRequest): void;
}

/**
 * Holds a whole browser to the policy's origins. It listens on the browser's own session, which sees the requests of
 * every frame, popup and worker from their first, and it pauses nothing where no rule could apply.
 */
export class RequestGuard {
  private paused: string | undefined;
  private changing: Promise<void> = Promise.resolve();

  constructor(
    private readonly policy: Policy,
    private readonly cdp: CdpConnection,
    private readonly witness: Witness,
  ) {
    cdp.browser.on('Fetch.requestPaused', (event) => this.judge(event));
  }

  /** Settles once the browser pauses what the policy now asks for. */
  follow(): Promise<void> {
    const patterns = this.patterns();
    const wanted = patterns.join(' ');
    if (wanted === this.paused) return this.changing;
    const wasIdle = !this.paused;
    this.paused = wanted;
    const change = () => Operation.run({ timeoutMs: CHANGE_LIMIT_MS }, (op) => this.pause(op, patterns, wasIdle));
    this.changing = this.changing.then(change, change).catch((error) => {
      this.paused = undefined;
      throw error;
    });
    return this.changing;
  }

  /** A pause costs a round trip that carries the request's body, so a block list pauses only likely matches. */
  private patterns(): string[] {
    const { endpointPort } = this.policy;
    const ours = endpointPort === undefined ? [] : [`*:${endpointPort}/*`];
    try {
      const { rules } = this.policy;
      if (rules.needsListing) return ['*'];
      const hosts = rules.settings['policy.blockedOrigins'].map((text) => parseOriginPattern(text)?.host);
      if (hosts.length === 0) return ours;
      return hosts.includes(undefined) ? ['*'] : [...ours, ...hosts.map((host) => `*${host}*`), '*[::ffff:*'];
    } catch {
      return ['*'];
    }
  }

  private async pause(op: Operation, patterns: string[], wasIdle: boolean): Promise<void> {
    const root = this.cdp.browser;
    if (patterns.length === 0) return root.post('Fetch.disable');
    await root.send(op, 'Fetch.enable', { patterns: patterns.map((urlPattern) => ({ urlPattern })) });
    if (wasIdle) await this.rewire(op);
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

  private judge({ requestId, request, frameId, resourceType }: Protocol.Fetch.RequestPausedEvent): void {
    const root = this.cdp.browser;
    const cause = this.objectionTo(request.url);
    if (cause === undefined) {
      root.post('Fetch.continueRequest', { requestId });
      return;
    }
    const isNavigation = resourceType === 'Document' && this.witness.isTab(frameId);
    this.witness.blocked({ frameId, isNavigation, cause });
    // An aborted navigation leaves the tab on its page, where any other error would replace that.
    root.post('Fetch.failRequest', { requestId, errorReason: isNavigation ? 'Aborted' : 'BlockedByClient' });
  }

  private objectionTo(url: string): string | undefined {
    try {
      return this.policy.objectionTo(url);
    } catch (error) {
      return Refusal.from(error).message.replace(/\.$/, '');
    }
  }
}
