import { inBackground, type Operation } from '../../../protocol/operation.ts';
import type { CdpSession } from '../cdp/session.ts';

const SETTING_LIMIT_MS = 60_000;

/** A page's DevTools sessions: its own, and one for each frame that runs in another process. */
export class FrameSessions {
  private readonly byFrame = new Map<string, CdpSession>();
  private readonly setups: ((cdp: CdpSession) => void)[] = [];

  constructor(
    readonly main: CdpSession,
    readonly mainFrameId: string,
  ) {}

  get isStarted(): boolean {
    return this.byFrame.has(this.mainFrameId);
  }

  /** The session whose topmost frame this is. */
  of(frameId: string): CdpSession | undefined {
    return this.byFrame.get(frameId);
  }

  /** Has `setup` called for each session that is followed, before its frames run. */
  onEach(setup: (cdp: CdpSession) => void): void {
    this.setups.push(setup);
  }

  /** The same, for the page's own session alone. */
  onMain(setup: (cdp: CdpSession) => void): void {
    this.onEach((cdp) => cdp === this.main && setup(cdp));
  }

  /** Makes a change in all that are followed now. It never rejects, since a frame may go meanwhile. */
  everywhere(change: (op: Operation, cdp: CdpSession) => Promise<unknown>): Promise<void> {
    const sessions = [...this.byFrame.values()];
    return inBackground(SETTING_LIMIT_MS, (op) => Promise.allSettled(sessions.map((cdp) => change(op, cdp))));
  }

  start(): void {
    this.follow(this.main, this.mainFrameId);
  }

  private follow(cdp: CdpSession, frameId: string): void {
    this.byFrame.set(frameId, cdp);
    cdp.onClose(() => this.byFrame.get(frameId) === cdp && this.byFrame.delete(frameId));
    cdp.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const child = cdp.connection.session(sessionId);
      if (child && targetInfo.type === 'iframe') this.follow(child, targetInfo.targetId);
      else if (child) void releaseWorker(cdp, child);
    });
    cdp.post('Page.enable');
    cdp.post('Runtime.enable');
    for (const setup of this.setups) setup(cdp);
    cdp.post('Target.setAutoAttach', { autoAttach: true, flatten: true, waitForDebuggerOnStart: true });
    cdp.start();
  }
}

/** Workers are paused for us too, whatever the filter. A service worker stays paused if it is let go before it answers. */
async function releaseWorker(parent: CdpSession, worker: CdpSession): Promise<void> {
  await inBackground(SETTING_LIMIT_MS, (op) => worker.send(op, 'Runtime.runIfWaitingForDebugger'));
  parent.post('Target.detachFromTarget', { sessionId: worker.id });
}
