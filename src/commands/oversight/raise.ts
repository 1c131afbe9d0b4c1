import type { Operation } from '../../protocol/operation.ts';
import type { OwnedTab } from '../../sessions/session.ts';
import type { Tabs } from '../../sessions/tabs.ts';

/** Brings a tab's window to the front, with that tab active. False if the browser has no windows. */
export async function raise(op: Operation, { browser, pages }: Tabs, { tab }: OwnedTab): Promise<boolean> {
  if (browser.headless) return false;
  const { targetId } = tab;
  const { windowId, bounds } = await pages.root.send(op, 'Browser.getWindowForTarget', { targetId });
  if (bounds.windowState === 'minimized') {
    await pages.root.send(op, 'Browser.setWindowBounds', { windowId, bounds: { windowState: 'normal' } });
  }
  await pages.root.send(op, 'Target.activateTarget', { targetId });
  return true;
}
