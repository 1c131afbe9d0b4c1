import { CdpError, type CdpSession } from '../drivers/chromium/cdp/session.ts';
import type { Operation } from '../protocol/operation.ts';
import type { OwnedTab } from '../sessions/session.ts';
import type { Tabs } from '../sessions/tabs.ts';

/** Brings a tab's window to the front, with that tab active. False if the browser has no window on this screen. */
export async function raise(op: Operation, { browser, pages }: Tabs, { tab }: OwnedTab): Promise<boolean> {
  if (browser.headless || browser.link === 'grid') return false;
  await restoreWindow(op, pages.root, tab.targetId).catch((error) => {
    // Neither an extension nor an app that embeds a browser offers its windows.
    if (!(error instanceof CdpError)) throw error;
  });
  await tab.cdp.send(op, 'Page.bringToFront');
  return true;
}

async function restoreWindow(op: Operation, root: CdpSession, targetId: string): Promise<void> {
  const { windowId, bounds } = await root.send(op, 'Browser.getWindowForTarget', { targetId });
  if (bounds.windowState !== 'minimized') return;
  await root.send(op, 'Browser.setWindowBounds', { windowId, bounds: { windowState: 'normal' } });
}
