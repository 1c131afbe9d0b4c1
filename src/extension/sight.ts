// Which tab a person is looking at: the active one of the focused window. It is followed by events, since by the time
// that a question about a popup is answered, the popup has changed it.

const NO_WINDOW: number = chrome.windows.WINDOW_ID_NONE;
const POLL_MS = 300;

const activeTabs = new Map<number, number>();
/** For each tab, the one that was seen just before it opened. */
const seenBefore = new Map<number, number | undefined>();
/** For each tab, the one that was in front of its window just before it opened. */
const selectedBefore = new Map<number, number | undefined>();
let focusedWindow = NO_WINDOW;
let poll: ReturnType<typeof setInterval> | undefined;
let onChange = (): void => {};

export function seenTab(): number | undefined {
  return activeTabs.get(focusedWindow);
}

/** The same, after asking the browser. */
export async function seenTabNow(): Promise<number | undefined> {
  const focused = (await chrome.windows.getAll()).find(({ focused, state }) => focused && state !== 'minimized');
  focus(focused?.id ?? NO_WINDOW);
  return seenTab();
}

export async function followSight(listener: () => void): Promise<void> {
  onChange = listener;
  chrome.tabs.onCreated.addListener(({ id, windowId }) => {
    if (id === undefined) return;
    seenBefore.set(id, seenTab());
    selectedBefore.set(id, activeTabs.get(windowId));
  });
  chrome.tabs.onRemoved.addListener((id) => {
    seenBefore.delete(id);
    selectedBefore.delete(id);
  });
  chrome.windows.onRemoved.addListener((id) => activeTabs.delete(id));
  chrome.tabs.onActivated.addListener(({ windowId, tabId }) => {
    activeTabs.set(windowId, tabId);
    onChange();
  });
  chrome.windows.onFocusChanged.addListener(focus);
  for (const { id, windowId } of await chrome.tabs.query({ active: true })) if (id) activeTabs.set(windowId, id);
  await seenTabNow();
}

/** On Linux, no event tells that the focus has gone to another program, nor that it has come back. */
export function pollSight(isNeeded: boolean): void {
  clearInterval(poll);
  if (isNeeded) poll = setInterval(seenTabNow, POLL_MS);
}

function focus(windowId: number): void {
  focusedWindow = windowId;
  onChange();
}

/** False if no tab was seen when `popup` opened. One who was watching its opener is left with the popup. */
export async function restoreSight(popup: number, opener: number | undefined): Promise<boolean> {
  const before = seenBefore.get(popup);
  if (before === undefined) return false;
  if (before === opener) return true;
  const tab = await chrome.tabs.update(before, { active: true });
  if (tab) await chrome.windows.update(tab.windowId, { focused: true });
  return true;
}

/** Puts the tab that a popup has pushed aside back in front of its window. False if there was none. */
export async function reselect(popup: number): Promise<boolean> {
  const before = selectedBefore.get(popup);
  return before !== undefined && (await chrome.tabs.update(before, { active: true })) !== undefined;
}

/** The first tab takes its place, which is the dashboard unless the person has closed that. */
export async function stepAside({ id, active, windowId }: chrome.tabs.Tab): Promise<boolean> {
  if (!active || id === (await seenTabNow())) return true;
  const [other] = await chrome.tabs.query({ windowId, active: false });
  return other?.id !== undefined && (await chrome.tabs.update(other.id, { active: true })) !== undefined;
}
