import type { CdpSession } from '../../drivers/chromium/cdp/session.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { type StandIn, withStandIns } from '../../sessions/stand-in.ts';
import type { Surroundings } from './common.ts';

export interface ScratchPage {
  cdp: CdpSession;
  /** Puts an empty document of an origin into it. The site's server hears nothing. */
  become: StandIn;
  evaluate(expression: string): Promise<unknown>;
}

/** Lends `work` a blank page with the call's cookies, for what none of the session's pages should see. */
export async function withScratchPage(
  { op, runtime }: Surroundings,
  work: (page: ScratchPage) => Promise<void>,
): Promise<void> {
  const { session } = runtime;
  const tabs = await runtime.tabs();
  const jar = session.tabs.has(session.currentTab ?? '') ? await tabs.jarOf(op, await runtime.owned()) : undefined;
  const page = await tabs.blankPage(op, session, jar);
  const { cdp } = page;
  async function evaluate(expression: string): Promise<unknown> {
    const { result, exceptionDetails } = await cdp.send(op, 'Runtime.evaluate', { expression, returnByValue: true });
    if (exceptionDetails)
      throw new Refusal('unsupported', `${exceptionDetails.exception?.description?.split('\n')[0]}`);
    return result.value;
  }
  op.waitingFor('a scratch page');
  try {
    cdp.post('Emulation.setFocusEmulationEnabled', { enabled: true });
    await withStandIns(op, page, (become) => work({ cdp, become, evaluate }));
  } finally {
    tabs.pages.discard(page);
  }
}
