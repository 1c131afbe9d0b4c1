import { Operation } from '../protocol/operation.ts';
import type { Session } from './session.ts';
import type { Tabs } from './tabs.ts';

const LIMIT_MS = 10_000;

/** Does what the person chooses in the extension's popup. A tab can close meanwhile, which is no fault. */
export function followHandOvers(tabs: Tabs, sessions: () => Session[]): void {
  const { companion, pages } = tabs;
  const attempt = (work: (op: Operation) => Promise<void>) =>
    void Operation.run({ timeoutMs: LIMIT_MS }, work).catch(() => {});

  companion.sessionNames = () =>
    sessions()
      .toSorted((a, b) => b.lastUsed - a.lastUsed)
      .map(({ name }) => name);
  companion.onHandedOver = (targetId, name) =>
    attempt(async (op) => {
      const session = sessions().find((live) => live.name === name);
      if (!session) return;
      const { tab } = await tabs.lend(op, session, targetId);
      session.notify(`The person has handed you a tab: tab select ${tab.id}`);
    });
  companion.onTakenBack = (targetId) =>
    attempt(async (op) => {
      const owned = pages.ownerOf(targetId);
      if (!owned) return;
      owned.session.notify(`The person has taken back tab ${owned.tab.id}.`);
      await pages.release(op, owned);
    });
}
