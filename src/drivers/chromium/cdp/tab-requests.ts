import type { Protocol } from 'devtools-protocol';
import { TargetClosed } from '../../../driver/errors.ts';
import { Operation } from '../../../protocol/operation.ts';
import type { CdpConnection } from './connection.ts';
import type { CdpSession } from './session.ts';

const OPEN_LIMIT_MS = 10_000;
const RESPONSES: Protocol.Fetch.RequestPattern = { resourceType: 'Document', requestStage: 'Response' };

/** It must continue, fail or fulfil the request, on `cdp`. `targetId` is the tab's. */
type Judge = (cdp: CdpSession, paused: Protocol.Fetch.RequestPausedEvent, targetId: string) => void;

const proceed: Judge = (cdp, { requestId }) => cdp.post('Fetch.continueRequest', { requestId });

/**
 * Pauses the requests of chosen tabs, and of no other. A DevTools session has one list of patterns, and commands use
 * that of the tab's own, so each tab and each of its frames gets a second session for this.
 */
export class TabRequests {
  /** Hears the requests that match the patterns, before they are sent. */
  onRequest = proceed;
  /** Hears each document's response, before its body. */
  onResponse = proceed;
  private readonly lines = new Set<CdpSession>();
  private patterns: Protocol.Fetch.RequestPattern[] = [RESPONSES];
  private aside: Promise<CdpSession> | undefined;

  constructor(private readonly cdp: CdpConnection) {}

  /** Lasts as long as `own`, the tab's own session. It waits for the browser, and never for the page. */
  watch(own: CdpSession, targetId: string): Promise<void> {
    return Operation.run({ timeoutMs: OPEN_LIMIT_MS }, async (op) => {
      const aside = await this.asideRoot(op);
      const line = this.sessionOf(await aside.send(op, 'Target.attachToTarget', { targetId, flatten: true }));
      const leave = (): void => aside.post('Target.detachFromTarget', { sessionId: line.id });
      if (own.closed) return leave();
      own.onClose(leave);
      this.follow(line, targetId);
    });
  }

  pause(urlPatterns: string[]): void {
    this.patterns = [...urlPatterns.map((urlPattern) => ({ urlPattern })), RESPONSES];
    for (const line of this.lines) line.post('Fetch.enable', { patterns: this.patterns });
  }

  private follow(line: CdpSession, targetId: string): void {
    this.lines.add(line);
    line.onClose(() => this.lines.delete(line));
    line.on('Fetch.requestPaused', (paused) => {
      const isAnswered = paused.responseStatusCode !== undefined || paused.responseErrorReason !== undefined;
      (isAnswered ? this.onResponse : this.onRequest)(line, paused, targetId);
    });
    line.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const child = this.cdp.session(sessionId);
      if (child && targetInfo.type === 'iframe') this.follow(child, targetId);
      else child?.start();
    });
    line.post('Fetch.enable', { patterns: this.patterns });
    line.post('Target.setAutoAttach', { autoAttach: true, flatten: true, waitForDebuggerOnStart: true });
    // A tab is its owner's to start.
    if (line.parent && this.lines.has(line.parent)) line.start();
  }

  /** Whoever follows the browser's pages hears nothing of what is attached under this one. */
  private asideRoot(op: Operation): Promise<CdpSession> {
    this.aside ??= this.cdp.browser.send(op, 'Target.attachToBrowserTarget').then(
      (attached) => this.sessionOf(attached),
      (error) => {
        this.aside = undefined;
        throw error;
      },
    );
    return this.aside;
  }

  private sessionOf({ sessionId }: { sessionId: string }): CdpSession {
    const session = this.cdp.session(sessionId);
    if (!session) throw new TargetClosed('The target closed while it was being attached.');
    return session;
  }
}
