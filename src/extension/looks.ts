// How sessions' tabs appear in a window: each in its session's group, and silent unless it is looked at.
import type { TabLook } from '../protocol/companion.ts';
import { pollSight, seenTab } from './sight.ts';
import { tabOf } from './targets.ts';

interface Dressed extends TabLook {
  tabId: number;
  muted: boolean;
}

const dressed = new Map<string, Dressed>();
let last: Promise<void> = Promise.resolve();

/** One at a time, or two new tabs would each start a group. A tab can close at any step, which is no fault. */
function inTurn(work: () => Promise<unknown>): Promise<void> {
  last = last.then(work).then(
    () => {},
    () => {},
  );
  return last;
}

export function dress(targetId: string, look: TabLook): Promise<void> {
  return inTurn(async () => {
    const tab = await tabOf(targetId);
    if (!tab) return;
    const former = dressed.get(targetId);
    dressed.set(targetId, { ...look, tabId: tab.id, muted: tab.mutedInfo?.muted ?? false });
    pollSight(true);
    muteUnseen();
    const group = await titleOfGroup(tab);
    const placedByPerson = tab.pinned || (group !== undefined && group !== former?.group);
    if (!(look.claimed && placedByPerson)) await join(tab.id, tab.windowId, look);
  });
}

export function undress(targetId: string): Promise<void> {
  return inTurn(async () => {
    const look = dressed.get(targetId);
    if (!look) return;
    dressed.delete(targetId);
    pollSight(dressed.size > 0);
    const tab = await chrome.tabs.get(look.tabId);
    if (!look.claimed) await chrome.tabs.update(look.tabId, { muted: false });
    if ((await titleOfGroup(tab)) === look.group) await chrome.tabs.ungroup(look.tabId);
  });
}

export function muteUnseen(): void {
  for (const look of dressed.values()) {
    const muted = look.tabId !== seenTab();
    if (look.claimed || look.muted === muted) continue;
    look.muted = muted;
    chrome.tabs.update(look.tabId, { muted }).catch(() => {});
  }
}

async function join(tabId: number, windowId: number, { group: title, color }: TabLook): Promise<void> {
  // A query would read the title as a pattern.
  const known = (await chrome.tabGroups.query({ windowId })).find((group) => group.title === title);
  const place = known ? { groupId: known.id } : { createProperties: { windowId } };
  const groupId = await chrome.tabs.group({ tabIds: tabId, ...place });
  if (!known) await chrome.tabGroups.update(groupId, { title, color: color as chrome.tabGroups.Color });
}

async function titleOfGroup({ groupId }: chrome.tabs.Tab): Promise<string | undefined> {
  if (groupId === chrome.tabGroups.TAB_GROUP_ID_NONE) return undefined;
  return (await chrome.tabGroups.get(groupId)).title ?? '';
}
