// Giving sessions back their tabs after the connection to the browser was made anew.
import type { BrowserHost } from '../driver/browser.ts';
import type { Operation } from '../protocol/operation.ts';
import type { Pages } from './pages.ts';
import type { Session } from './session.ts';

const TABS_LOST = 'Some tabs closed while the daemon was away from the browser.';

/** Starts the browser, and tells each session of the tabs that it does not get back. */
export async function startWithEarlierTabs(
  op: Operation,
  pages: Pages,
  sessions: Session[],
  host: Omit<BrowserHost, 'earlierPages' | 'regain'>,
): Promise<void> {
  const { browser } = pages;
  const earlier = new Map(
    sessions.flatMap((session) => session.remembered.map((record) => [record.targetId, { session, record }] as const)),
  );
  await browser.start(op, {
    ...host,
    earlierPages: [...earlier.keys()],
    regain(page) {
      const { session, record } = earlier.get(page.id) ?? {};
      if (!session || !record) return page.detach();
      session.remembered = session.remembered.filter((other) => other !== record);
      pages.give(page, session, { id: record.id, claimed: record.claimed, opener: record.opener });
    },
  });
  const jars = sessions.some(({ contexts }) => contexts.size > 0) ? await browser.jars?.list(op) : undefined;
  for (const session of sessions) {
    for (const [name, id] of session.contexts) if (!jars?.includes(id)) session.contexts.delete(name);
    if (session.remembered.length > 0) session.reportLoss(TABS_LOST, session.remembered.splice(0));
  }
}
