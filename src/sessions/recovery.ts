import { CdpError } from '../drivers/chromium/cdp/session.ts';
import type { HeldPage } from '../drivers/chromium/links/link.ts';
import type { Operation } from '../protocol/operation.ts';
import type { Page, Pages } from './pages.ts';
import type { TabRecord } from './record.ts';
import type { Session } from './session.ts';

const TABS_LOST = 'Some tabs closed while the daemon was away from the browser.';

/** Gives sessions back their tabs where no keeper has held them, by attaching to each again. */
export async function reattachTabs(op: Operation, pages: Pages, sessions: Session[]): Promise<void> {
  const jars = sessions.some(({ contexts }) => contexts.size > 0) ? await pages.jarIds(op) : [];
  for (const session of sessions) {
    for (const [name, id] of session.contexts) if (!jars.includes(id)) session.contexts.delete(name);
    const lost: TabRecord[] = [];
    for (const record of [...session.remembered]) {
      const page = await pages.attach(op, record.targetId).catch((error) => {
        if (!(error instanceof CdpError)) throw error;
      });
      session.remembered = session.remembered.filter((other) => other !== record);
      if (page) pages.give(page, session, { id: record.id, claimed: record.claimed });
      else lost.push(record);
    }
    if (lost.length) session.reportLoss(TABS_LOST, lost);
  }
}

/** Gives sessions back the tabs that a keeper has held since the previous daemon. It asks nothing of any page. */
export function recoverTabs(pages: Pages, kept: HeldPage[], sessions: Session[]): void {
  const held = new Map(kept.map((page) => [page.attached.targetInfo.targetId, page]));
  for (const session of sessions) {
    const lost = session.remembered.filter(({ targetId }) => !held.has(targetId));
    if (lost.length) session.reportLoss(TABS_LOST, lost);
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
