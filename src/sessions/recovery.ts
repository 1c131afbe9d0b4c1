import type { HeldPage } from '../browser/link.ts';
import type { Page, Pages } from './pages.ts';
import type { Session } from './session.ts';

/** Gives sessions back the tabs that they had under the previous daemon. It asks nothing of any page. */
export function recoverTabs(pages: Pages, sessions: Session[]): void {
  const held = new Map(pages.browser.held.map((page) => [page.attached.targetInfo.targetId, page]));
  for (const session of sessions) {
    const lost = session.remembered.filter(({ targetId }) => !held.has(targetId));
    if (lost.length) session.reportLoss('Some tabs closed while the daemon was away from the browser.', lost);
    session.remembered = session.remembered.filter(({ targetId }) => held.has(targetId));
    for (let record = session.remembered.shift(); record; record = session.remembered.shift()) {
      const page = held.get(record.targetId) as HeldPage;
      held.delete(record.targetId);
      const { tab } = pages.give(resume(pages, page), session, { id: record.id, claimed: record.claimed });
      if (page.dialog) tab.cdp.emit('Page.javascriptDialogOpening', page.dialog);
    }
  }
  // The rest are popups that opened while there was no daemon, the person's tabs, or no pages at all.
  for (const page of held.values()) {
    const { targetInfo } = page.attached;
    if (targetInfo.type === 'page') pages.offer(resume(pages, page), targetInfo);
    else pages.letGo(resume(pages, page));
  }
}

/** Switches off what the last daemon switched on, so that the page tells a new tab of its frames and worlds afresh. */
function resume(pages: Pages, { attached, dialog }: HeldPage): Page {
  const cdp = pages.browser.cdp.resume(attached.sessionId);
  cdp.post('Target.setAutoAttach', { autoAttach: false, waitForDebuggerOnStart: false });
  cdp.post('Runtime.disable');
  cdp.post('Fetch.disable');
  // That would also give up the only handle on the dialog.
  if (!dialog) cdp.post('Page.disable');
  return { cdp, targetId: attached.targetInfo.targetId };
}
