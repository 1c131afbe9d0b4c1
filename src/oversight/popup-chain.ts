// A tab and the popups that go with it, which a person takes over and hands back together.
import type { OwnedTab } from '../sessions/session.ts';
import type { WatchedTab } from './decisions.ts';

export function watched({ tab }: OwnedTab): WatchedTab {
  return { key: tab.page.id, id: tab.id };
}

/** The tab, its opener, and so on. An opener is always the older tab, so there is no cycle. */
export function chainOf(owned: OwnedTab): OwnedTab[] {
  const opener = owned.opener === undefined ? undefined : owned.session.tabs.get(owned.opener);
  return opener ? [owned, ...chainOf(opener)] : [owned];
}

export function popupsOf(root: OwnedTab): OwnedTab[] {
  return [...root.session.tabs.values()].filter((other) => other !== root && chainOf(other).includes(root));
}
