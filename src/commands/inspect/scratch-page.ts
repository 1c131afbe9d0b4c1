import type { CdpSession } from '../../cdp/session.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Surroundings } from './common.ts';

/** A blank page with the call's cookies, for work that none of the session's pages should see. */
export class ScratchPage {
  private constructor(
    private readonly call: Surroundings,
    readonly cdp: CdpSession,
  ) {}

  static async with<T>(call: Surroundings, work: (page: ScratchPage) => Promise<T>): Promise<T> {
    const { op, runtime } = call;
    const { session } = runtime;
    const tabs = await runtime.tabs();
    const jar = session.tabs.has(session.currentTab ?? '') ? await tabs.jarOf(op, await runtime.owned()) : undefined;
    const page = await tabs.blankPage(op, session, jar);
    const { cdp } = page;
    try {
      cdp.on('Fetch.requestPaused', ({ requestId }) =>
        cdp.post('Fetch.fulfillRequest', {
          requestId,
          responseCode: 200,
          body: '',
          responseHeaders: [{ name: 'content-type', value: 'text/html' }],
        }),
      );
      cdp.post('Page.enable');
      cdp.post('Network.enable', {});
      cdp.post('Network.setBypassServiceWorker', { bypass: true });
      cdp.post('Emulation.setFocusEmulationEnabled', { enabled: true });
      cdp.post('Fetch.enable', {});
      cdp.post('Runtime.runIfWaitingForDebugger');
      return await work(new ScratchPage(call, cdp));
    } finally {
      tabs.pages.discard(page);
    }
  }

  /** Puts an empty document of this origin into it. The site's server hears nothing. */
  async become(origin: string): Promise<void> {
    const { errorText } = await this.cdp.send(this.call.op, 'Page.navigate', { url: `${origin}/` });
    if (errorText) throw new Refusal('navigation_failed', `The storage of ${origin} cannot be reached: ${errorText}.`);
  }

  async evaluate(expression: string): Promise<unknown> {
    const { result, exceptionDetails } = await this.cdp.send(this.call.op, 'Runtime.evaluate', {
      expression,
      returnByValue: true,
    });
    if (exceptionDetails)
      throw new Refusal('unsupported', `${exceptionDetails.exception?.description?.split('\n')[0]}`);
    return result.value;
  }
}
