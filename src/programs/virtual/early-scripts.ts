import type { Answer, CdpSession } from '../../drivers/chromium/cdp/session.ts';

const ADD = 'Page.addScriptToEvaluateOnNewDocument';
const REMOVE = 'Page.removeScriptToEvaluateOnNewDocument';

/**
 * A popup without an opener has no process until its page arrives, and the browser then hands over each DevTools
 * session's waiting calls in turn. The tab's own session comes first and lets the page run, so the init scripts for a
 * page that is still held go through that one.
 */
export class EarlyScripts {
  /** By the identifiers that Playwright was given, since the browser's are unique only within a session. */
  private readonly added = new Map<string, { cdp: CdpSession; identifier: string }>();
  private closed = false;

  /** True if it has taken the call. `cdp` is the tab's own session. */
  take(cdp: CdpSession, isHeld: boolean, method: string, params: object, answer: (given?: Answer) => void): boolean {
    if (method === REMOVE && this.remove(String(Reflect.get(params, 'identifier')))) {
      answer({ result: {} });
      return true;
    }
    if (method !== ADD || !isHeld || 'worldName' in params) return false;
    cdp.connection.relay(cdp, method, params, (given) => {
      const { identifier } = (given?.result ?? {}) as { identifier?: string };
      if (identifier === undefined) return answer(given);
      const name = `${cdp.id} ${identifier}`;
      this.added.set(name, { cdp, identifier });
      cdp.onClose(() => this.added.delete(name));
      if (this.closed) this.remove(name);
      answer({ result: { identifier: name } });
    });
    return true;
  }

  /** They would outlast the runner. */
  close(): void {
    this.closed = true;
    for (const name of this.added.keys()) this.remove(name);
  }

  private remove(name: string): boolean {
    const script = this.added.get(name);
    script?.cdp.post(REMOVE, { identifier: script.identifier });
    return this.added.delete(name);
  }
}
