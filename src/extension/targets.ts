// Listing targets is the only use of the `debugger` permission: nothing else ties a tab to its DevTools id.

export async function tabOf(targetId: string): Promise<(chrome.tabs.Tab & { id: number }) | undefined> {
  const id = (await chrome.debugger.getTargets()).find((target) => target.id === targetId)?.tabId;
  const tab = id === undefined ? undefined : await chrome.tabs.get(id).catch(() => undefined);
  return tab && id !== undefined ? { ...tab, id } : undefined;
}

export async function targetIdOf(tabId: number | undefined): Promise<string | undefined> {
  return (await chrome.debugger.getTargets()).find((target) => target.type === 'page' && target.tabId === tabId)?.id;
}
