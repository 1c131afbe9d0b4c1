import type { Operation } from '../protocol/operation.ts';
import type { OwnedTab } from '../sessions/session.ts';
import type { Tabs } from '../sessions/tabs.ts';

/** Brings a tab's window to the front, with that tab active. False if the browser has no window on this screen. */
export async function raise(op: Operation, { browser }: Tabs, { tab }: OwnedTab): Promise<boolean> {
  return (await browser.windows?.raise(op, tab.page)) ?? false;
}
