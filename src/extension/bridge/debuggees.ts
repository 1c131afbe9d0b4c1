// The tabs that the extension is attached to, and those that the person has taken back.
import type { BridgeTab, Debuggee, FromExtension } from '../../protocol/bridge.ts';
import { tabOf, targetIdOf } from '../targets.ts';

const PROTOCOL_VERSION = '1.3';

export class Debuggees {
  /** The tabs' own ids, by target. */
  private readonly attached = new Map<string, number>();
  // A worker that has been restarted may have left tabs attached.
  private last: Promise<unknown> = this.detachAll();

  /** `onCancel` hears of the Cancel button in the browser's own bar about debugging. */
  constructor(send: (message: FromExtension) => void, onCancel: () => void) {
    chrome.debugger.onEvent.addListener(({ targetId = '', sessionId }, method, params) =>
      send({ type: 'event', from: { targetId, sessionId }, method, params }),
    );
    chrome.debugger.onDetach.addListener(({ targetId = '' }, reason) => {
      this.attached.delete(targetId);
      if (reason === 'canceled_by_user') onCancel();
      else send({ type: 'detached', targetId });
    });
    chrome.webNavigation.onCreatedNavigationTarget.addListener(async ({ sourceTabId, tabId }) => {
      const [openerId] = [...this.attached].find(([, id]) => id === sourceTabId) ?? [];
      const targetId = openerId && (await targetIdOf(tabId));
      if (openerId && targetId) send({ type: 'opened', targetId, openerId });
    });
  }

  async list(): Promise<BridgeTab[]> {
    const [targets, withheld] = await Promise.all([chrome.debugger.getTargets(), chrome.storage.session.get()]);
    const tabs = targets.filter(({ id, type, tabId }) => type === 'page' && tabId !== undefined && !withheld[id]);
    return tabs.map(({ id, url, title }) => ({ targetId: id, url, title }));
  }

  attach(targetId: string): Promise<void> {
    return this.inTurn(async () => {
      if ((await chrome.storage.session.get(targetId))[targetId]) throw new Error('The person has taken this tab back');
      const tab = await tabOf(targetId);
      if (!tab) throw new Error('There is no such tab');
      await chrome.debugger.attach({ targetId }, PROTOCOL_VERSION);
      this.attached.set(targetId, tab.id);
    });
  }

  detach(targetId: string): Promise<void> {
    return this.inTurn(() => this.letGo(targetId));
  }

  releaseAll(): Promise<void> {
    return this.inTurn(() => this.detachAll());
  }

  /** A withheld tab is neither listed nor attached to, until the browser closes or the person hands it over. */
  withhold(targetId: string, isWithheld: boolean): Promise<void> {
    return isWithheld ? chrome.storage.session.set({ [targetId]: true }) : chrome.storage.session.remove(targetId);
  }

  async close(targetId: string): Promise<void> {
    const tabId = this.attached.get(targetId);
    if (tabId === undefined) throw new Error('That tab is not an agent’s');
    // Unlike removing the tab, this gives the page no chance to ask whether to leave.
    await chrome.debugger
      .sendCommand({ targetId }, 'Target.closeTarget', { targetId })
      .catch(() => chrome.tabs.remove(tabId));
  }

  async command(to: Debuggee, method: string, params?: object): Promise<unknown> {
    try {
      return await chrome.debugger.sendCommand(to, method, params as Record<string, unknown>);
    } catch (error) {
      // Where the tab has closed, this lets the news of that go first.
      await chrome.runtime.getPlatformInfo();
      throw error;
    }
  }

  private async detachAll(): Promise<void> {
    const targets = await chrome.debugger.getTargets();
    await Promise.all(targets.filter(({ attached }) => attached).map(({ id }) => this.letGo(id)));
  }

  /** It fails for a tab that has closed, or that somebody else is attached to. */
  private async letGo(targetId: string): Promise<void> {
    this.attached.delete(targetId);
    await chrome.debugger.detach({ targetId }).catch(() => {});
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.last.then(work);
    this.last = done.catch(() => {});
    return done;
  }
}
