import type { Protocol } from 'devtools-protocol';
import type { HistoryEntry, Interception, Stubs } from '../../../driver/capabilities.ts';
import { BrowserError } from '../../../driver/errors.ts';
import type { Operation } from '../../../protocol/operation.ts';
import type { CdpSession } from '../cdp/session.ts';
import type { FrameSessions } from './sessions.ts';

type Router = Parameters<Interception['route']>[0];

const STUB = {
  responseCode: 200,
  responseHeaders: listed({ 'content-type': 'text/html', 'cache-control': 'no-store' }),
  // Without an icon of its own, the browser would ask the site for one.
  body: btoa('<link rel="icon" href="data:,">'),
};

/** Answers a page's requests in its server's place. */
export class ChromiumInterception implements Interception {
  private router: Router;
  /** Set while a form must not be posted. */
  private guard: { hasStopped: boolean } | undefined;

  constructor(private readonly sessions: FrameSessions) {
    sessions.onEach((cdp) => {
      cdp.on('Fetch.requestPaused', (event) => this.answer(cdp, event));
      if (this.router) cdp.post('Fetch.enable', {});
    });
  }

  route(router: Router): Promise<void> {
    this.router = router;
    return this.sessions.everywhere((op, cdp) =>
      router ? cdp.send(op, 'Fetch.enable', {}) : cdp.send(op, 'Fetch.disable'),
    );
  }

  async withoutPosting(op: Operation, work: () => Promise<unknown>): Promise<boolean> {
    const cdp = this.sessions.main;
    const guard = { hasStopped: false };
    const { entries, currentIndex } = await cdp.send(op, 'Page.getNavigationHistory');
    // What a service worker answers is not paused, so it is passed by where the page came from a form.
    const bypass = entries[currentIndex]?.transitionType === 'form_submit';
    this.guard = guard;
    try {
      if (bypass) cdp.post('Network.setBypassServiceWorker', { bypass });
      // The browser pauses navigations by itself, so a hung page is not waited for.
      if (!this.router) cdp.post('Fetch.enable', { patterns: [{ resourceType: 'Document' }] });
      await cdp.send(op, 'Target.getTargetInfo', {});
      await work();
      return guard.hasStopped;
    } finally {
      this.guard = undefined;
      if (bypass) cdp.post('Network.setBypassServiceWorker', { bypass: false });
      if (!this.router) cdp.post('Fetch.disable');
    }
  }

  async withStubs(op: Operation, work: (stubs: Stubs) => Promise<void>): Promise<void> {
    const cdp = this.sessions.main;
    const stopAnswering = cdp.on('Fetch.requestPaused', ({ requestId }) =>
      cdp.post('Fetch.fulfillRequest', { requestId, ...STUB }),
    );
    await Promise.all([
      cdp.send(op, 'Network.enable', {}),
      cdp.send(op, 'Network.setBypassServiceWorker', { bypass: true }),
      cdp.send(op, 'Fetch.enable', {}),
      cdp.send(op, 'Runtime.runIfWaitingForDebugger'),
    ]);
    let isFirst = true;
    const visit = async (url: string): Promise<void> => {
      await cdp.send(op, 'Page.navigate', { url });
      // The answer can come a moment before the new document has taken over. A script waits for that.
      await cdp.send(op, 'Runtime.evaluate', { expression: '0' });
      // The blank page that every tab begins with is no part of the history that is being made.
      if (isFirst) await cdp.send(op, 'Page.resetNavigationHistory');
      isFirst = false;
    };
    // A page that has crashed answers no call.
    const crashed = new Promise<never>((_, reject) =>
      cdp.on('Inspector.targetCrashed', () => reject(new BrowserError('The page’s process has crashed'))),
    );
    await Promise.race([work({ visit, traverse: (entry) => traverse(op, cdp, entry) }), crashed]);
    await Promise.all([
      cdp.send(op, 'Fetch.disable'),
      cdp.send(op, 'Network.setBypassServiceWorker', { bypass: false }),
      cdp.send(op, 'Network.disable'),
    ]);
    stopAnswering();
  }

  private answer(
    cdp: CdpSession,
    { requestId, request, frameId, resourceType }: Protocol.Fetch.RequestPausedEvent,
  ): void {
    const { guard } = this;
    if (guard && request.method === 'POST' && resourceType === 'Document' && frameId === this.sessions.mainFrameId) {
      guard.hasStopped = true;
      cdp.post('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
      return;
    }
    const answer = this.router?.(request) ?? (guard && { action: 'continue' });
    if (answer?.action === 'abort') cdp.post('Fetch.failRequest', { requestId, errorReason: 'Failed' });
    else if (answer?.action === 'continue')
      cdp.post('Fetch.continueRequest', { requestId, headers: answer.headers && listed(answer.headers) });
    else if (answer) {
      cdp.post('Fetch.fulfillRequest', {
        requestId,
        responseCode: answer.status,
        responseHeaders: listed(answer.headers),
        body: Buffer.from(answer.body).toString('base64'),
      });
    }
  }
}

async function traverse(op: Operation, cdp: CdpSession, { id: entryId }: HistoryEntry): Promise<void> {
  const arrived = new Promise((resolve) => {
    cdp.on('Page.frameNavigated', resolve);
    cdp.on('Page.navigatedWithinDocument', resolve);
  });
  await cdp.send(op, 'Page.enable', {});
  await cdp.send(op, 'Page.navigateToHistoryEntry', { entryId });
  await op.race(arrived);
  await cdp.send(op, 'Page.disable');
}

function listed(headers: Record<string, string>): Protocol.Fetch.HeaderEntry[] {
  return Object.entries(headers).map(([name, value]) => ({ name, value: String(value) }));
}
