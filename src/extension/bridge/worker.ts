/// <reference types="chrome" />
// The extension for a person's own browser. It does what a daemon asks through the native host, unless the person
// says otherwise in its popup.
import type { BridgeAnswer, BridgeApi, ToExtension } from '../../protocol/bridge.ts';
import { dress, muteUnseen, undress } from '../looks.ts';
import { followSight, reselect, restoreSight, seenTabNow } from '../sight.ts';
import { tabOf, targetIdOf } from '../targets.ts';
import { Debuggees } from './debuggees.ts';
import { HostLine } from './host-line.ts';
import type { View, Wish } from './popup-messages.ts';

const WAKE_MINUTES = 0.5;

/** The names of the sessions that hold tabs, by target. */
const holders = new Map<string, string>();
const popups = new Set<chrome.runtime.Port>();
let sessions: string[] = [];

const line = new HostLine(serve, (former) => {
  if (former === 'driven' && line.standing !== 'driven') letGoOfAll();
  void show();
});
const debuggees = new Debuggees(
  (message) => line.send(message),
  () => line.turn(false),
);

const api: BridgeApi = {
  listTabs: () => debuggees.list(),
  closeTab: (targetId) => debuggees.close(targetId),
  attach: (targetId) => debuggees.attach(targetId),
  detach: (targetId) => debuggees.detach(targetId),
  command: (to, method, params) => debuggees.command(to, method, params),
  async openTab() {
    const url = 'about:blank';
    const hasWindow = (await chrome.windows.getAll({ windowTypes: ['normal'] })).length > 0;
    const tab = hasWindow
      ? await chrome.tabs.create({ url, active: false })
      : (await chrome.windows.create({ url, state: 'minimized' }))?.tabs?.[0];
    const targetId = await targetIdOf(tab?.id);
    if (!targetId) throw new Error('The tab closed as it was opening');
    return targetId;
  },
  async own(targetId, look) {
    if (!look) return;
    holders.set(targetId, look.group);
    await Promise.all([dress(targetId, look), show()]);
  },
  async disown(targetId) {
    holders.delete(targetId);
    await Promise.all([undress(targetId), show()]);
  },
  async isSeen(targetId) {
    const tab = await tabOf(targetId);
    return tab && tab.id === (await seenTabNow());
  },
  async restoreSight(popupId, openerId) {
    const [popup, opener] = await Promise.all([tabOf(popupId), tabOf(openerId)]);
    if (!popup) return undefined;
    return (await restoreSight(popup.id, opener?.id)) || reselect(popup.id);
  },
  async showSessions(names) {
    sessions = names;
    await show();
  },
};

async function serve({ id, method, args }: Extract<ToExtension, { type: 'call' }>): Promise<void> {
  try {
    line.send({ type: 'answer', id, result: (await Reflect.apply(api[method], api, args)) ?? undefined });
  } catch (error) {
    line.send({ type: 'answer', id, error: errorFrom(error as Error) });
  }
}

/** A DevTools error comes as its JSON. */
function errorFrom({ message }: Error): BridgeAnswer['error'] {
  try {
    return { message, ...JSON.parse(message) };
  } catch {
    return { message };
  }
}

/** Without a daemon, nobody would answer the tabs' paused requests and dialogs. */
function letGoOfAll(): void {
  sessions = [];
  void debuggees.releaseAll();
  for (const targetId of holders.keys()) void api.disown(targetId);
}

/** Taking back does not wait for the daemon's consent. */
async function grant(wish: Wish): Promise<void> {
  if (wish.type === 'handOver') {
    await debuggees.withhold(wish.targetId, false);
    line.send({ type: 'handedOver', targetId: wish.targetId, session: wish.session });
  } else if (wish.type === 'takeBack') {
    const { targetId } = wish;
    await debuggees.withhold(targetId, true);
    line.send({ type: 'takenBack', targetId });
    await Promise.all([debuggees.detach(targetId), api.disown(targetId)]);
    line.send({ type: 'detached', targetId });
  } else await line.turn(wish.type === 'connect');
}

async function show(): Promise<void> {
  void chrome.action.setBadgeText({ text: holders.size > 0 ? String(holders.size) : '' });
  if (popups.size === 0) return;
  const [targets, [front]] = await Promise.all([
    chrome.debugger.getTargets(),
    chrome.tabs.query({ active: true, lastFocusedWindow: true }),
  ]);
  const tabs = targets
    .filter(({ type }) => type === 'page')
    .map(({ id, title, url, tabId }) => ({ targetId: id, title: title || url, url, tabId, session: holders.get(id) }));
  const view: View = {
    standing: line.standing,
    held: tabs.filter(({ session }) => session !== undefined),
    current: tabs.find(({ tabId, url, session }) => tabId === front?.id && !session && /^https?:/.test(url)),
    sessions,
  };
  for (const popup of popups) popup.postMessage(view);
}

chrome.runtime.onConnect.addListener((popup) => {
  popups.add(popup);
  popup.onDisconnect.addListener(() => popups.delete(popup));
  popup.onMessage.addListener(grant);
  line.send({ type: 'wantsSessions' });
  void line.open().then(show);
});
// Each of these wakes a worker that has been stopped.
chrome.runtime.onStartup.addListener(() => line.open());
chrome.alarms.onAlarm.addListener(() => line.open());
void chrome.alarms.create('reconnect', { periodInMinutes: WAKE_MINUTES });
void followSight(muteUnseen);
void line.open();
