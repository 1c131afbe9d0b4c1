// Which tab a person is looking at: the active one of the focused window. It is followed by events, since by the time
// that a question about a popup is answered, the popup has changed it.

const activeTabs = new Map<number, number>();
/** For each tab, the one that was seen just before it opened. */
const seenBefore = new Map<number, number | undefined>();
let focusedWindow: number = chrome.windows.WINDOW_ID_NONE;

export function seenTab(): number | undefined {
  return activeTabs.get(focusedWindow);
}

export async function followSight(onChange: () => void): Promise<void> {
  chrome.tabs.onCreated.addListener(({ id }) => id !== undefined && seenBefore.set(id, seenTab()));
  chrome.tabs.onRemoved.addListener((id) => seenBefore.delete(id));
  chrome.windows.onRemoved.addListener((id) => activeTabs.delete(id));
  chrome.tabs.onActivated.addListener(({ windowId, tabId }) => {
    activeTabs.set(windowId, tabId);
    onChange();
  });
  chrome.windows.onFocusChanged.addListener((windowId) => {
    focusedWindow = windowId;
    onChange();
  });
  for (const { id, focused, tabs } of await chrome.windows.getAll({ populate: true })) {
    const active = tabs?.find((tab) => tab.active)?.id;
    if (id === undefined || active === undefined) continue;
    activeTabs.set(id, active);
    if (focused) focusedWindow = id;
  }
}

/** False if no tab was seen when `newcomer` opened. One who was watching its opener is left with the newcomer. */
export async function restoreSight(newcomer: number, opener?: number): Promise<boolean> {
  const before = seenBefore.get(newcomer);
  if (before === undefined) return false;
  if (before === opener) return true;
  const tab = await chrome.tabs.update(before, { active: true });
  if (tab) await chrome.windows.update(tab.windowId, { focused: true });
  return true;
}
