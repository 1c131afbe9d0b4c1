import type { Protocol } from 'devtools-protocol';

/** A page that an earlier daemon was attached to. Its DevTools session lives on. */
export interface HeldPage {
  attached: Protocol.Target.AttachedToTargetEvent;
  dialog?: Protocol.Page.JavascriptDialogOpeningEvent;
}

/** Chrome writes an event's method first, so most traffic is passed on without being parsed. */
const WATCHED = /^\{"method":"(Target\.(attachedTo|detachedFrom)Target|Page\.javascriptDialog)/;
const PREFIX_BYTES = 48;

/**
 * Remembers what a browser says only once: which pages are attached, and which of them a dialog holds. A dialog can
 * be answered, and a hung script ended, only through a session that was attached before, so a new daemon needs both.
 */
export class HeldPages {
  private readonly bySession = new Map<string, HeldPage>();

  /** Returns the id of the session that the frame announces, if it announces one. */
  observe(frame: Buffer): string | undefined {
    if (!WATCHED.test(frame.toString('latin1', 0, PREFIX_BYTES))) return undefined;
    const { method, params, sessionId } = JSON.parse(frame.toString());
    const page = this.bySession.get(sessionId);
    if (method === 'Target.attachedToTarget' && !sessionId) this.bySession.set(params.sessionId, { attached: params });
    else if (method === 'Target.detachedFromTarget') this.bySession.delete(params.sessionId);
    else if (method === 'Page.javascriptDialogOpening' && page) page.dialog = params;
    else if (method === 'Page.javascriptDialogClosed' && page) page.dialog = undefined;
    return method === 'Target.attachedToTarget' ? params.sessionId : undefined;
  }

  list(): HeldPage[] {
    return [...this.bySession.values()];
  }
}
