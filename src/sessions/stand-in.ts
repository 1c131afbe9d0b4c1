import type { Operation } from '../protocol/operation.ts';
import type { Page } from './pages.ts';

const HEADERS = [
  { name: 'content-type', value: 'text/html' },
  { name: 'cache-control', value: 'no-store' },
];
/** Without an icon of its own, the browser would ask the site for one. */
const BODY = btoa('<link rel="icon" href="data:,">');

/** Takes the tab to an empty page at a web address. */
export type StandIn = (url: string) => Promise<void>;

/**
 * Lets `work` take a page that has no owner yet to any site without that site hearing of it. A stand-in has the
 * origin, the storage and the place in the history that the real page would have.
 */
export async function withStandIns(op: Operation, { cdp }: Page, work: (at: StandIn) => Promise<void>): Promise<void> {
  const stopAnswering = cdp.on('Fetch.requestPaused', ({ requestId }) =>
    cdp.post('Fetch.fulfillRequest', { requestId, responseCode: 200, responseHeaders: HEADERS, body: BODY }),
  );
  await Promise.all([
    cdp.send(op, 'Network.enable', {}),
    cdp.send(op, 'Network.setBypassServiceWorker', { bypass: true }),
    cdp.send(op, 'Fetch.enable', {}),
    cdp.send(op, 'Runtime.runIfWaitingForDebugger'),
  ]);
  let isFirst = true;
  await work(async (url) => {
    await cdp.send(op, 'Page.navigate', { url });
    // The answer can come a moment before the new document has taken over. A script waits for that.
    await cdp.send(op, 'Runtime.evaluate', { expression: '0' });
    // The blank page that every tab begins with is no part of the history that is being made.
    if (isFirst) await cdp.send(op, 'Page.resetNavigationHistory');
    isFirst = false;
  });
  await Promise.all([
    cdp.send(op, 'Fetch.disable'),
    cdp.send(op, 'Network.setBypassServiceWorker', { bypass: false }),
    cdp.send(op, 'Network.disable'),
  ]);
  stopAnswering();
}
