/// <reference types="chrome" />
// The companion extension. The daemon loads it into the browser that it has launched, and calls it over DevTools.
import { COMPANION_GLOBAL, type CompanionApi } from '../protocol/companion.ts';
import { answerLogins, useProxyLogin } from './logins.ts';
import { dress, muteUnseen, undress } from './looks.ts';
import { followSight, restoreSight, seenTabNow, stepAside } from './sight.ts';
import { tabOf, targetIdOf } from './targets.ts';

/** The sessions' tabs, each with whether it is in a window that a person could look at. */
const owned = new Map<string, boolean>();

const api: CompanionApi = {
  useProxyLogin,
  async own(targetId, look) {
    owned.set(targetId, Boolean(look));
    if (look) await dress(targetId, look);
  },
  async disown(targetId) {
    owned.delete(targetId);
    await undress(targetId);
  },
  async isSeen(targetId) {
    const tab = await tabOf(targetId);
    return tab && tab.id === (await seenTabNow());
  },
  async restoreSight(popupId, openerId) {
    const [popup, opener] = await Promise.all([tabOf(popupId), tabOf(openerId)]);
    return popup && restoreSight(popup.id, opener?.id);
  },
  async stepAside(targetId) {
    const tab = await tabOf(targetId);
    return tab && stepAside(tab);
  },
  async duplicate(targetId) {
    const tab = await tabOf(targetId);
    if (!tab) return undefined;
    const [active] = await chrome.tabs.query({ active: true, windowId: tab.windowId });
    const copy = await chrome.tabs.duplicate(tab.id);
    // The browser puts the copy in front.
    if (active?.id) await chrome.tabs.update(active.id, { active: true });
    return copy && targetIdOf(copy.id);
  },
};

answerLogins(owned);
void followSight(muteUnseen).then(() => Reflect.set(globalThis, COMPANION_GLOBAL, api));
