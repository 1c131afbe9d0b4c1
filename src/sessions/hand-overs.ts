import { inBackground, type Operation } from '../protocol/operation.ts';
import type { Pages } from './pages.ts';
import type { OwnedTab, Session } from './session.ts';

const LIMIT_MS = 10_000;

/** Does what the person chooses in the extension's popup. A tab can close meanwhile, which is no fault. */
export function followHandOvers(
  pages: Pages,
  sessions: () => Session[],
  lend: (op: Operation, session: Session, pageId: string) => Promise<OwnedTab>,
): void {
  const { browser } = pages;
  browser.on('handedOver', (pageId, name) =>
    inBackground(LIMIT_MS, async (op) => {
      const session = sessions().find((live) => live.name === name);
      if (!session) return;
      const { tab } = await lend(op, session, pageId);
      session.notify(`The person has handed you a tab: tab select ${tab.id}`);
    }),
  );
  browser.on('takenBack', (pageId) =>
    inBackground(LIMIT_MS, async (op) => {
      const owned = pages.ownerOf(pageId);
      if (!owned) return;
      owned.session.notify(`The person has taken back tab ${owned.tab.id}.`);
      await pages.release(op, owned);
    }),
  );
}
