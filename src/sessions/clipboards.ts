import source from 'tabyard:page-clipboard';
import { z } from 'zod';
import type { CdpSession } from '../drivers/chromium/cdp/session.ts';
import {
  CLIPBOARD_BINDING,
  CLIPBOARD_WORLD,
  type ClipboardAnswer,
  type ClipboardContent,
  isPicture,
  MAX_CLIPBOARD_LENGTH,
} from '../protocol/clipboard.ts';
import { HOOK_RELEASE_EVENT } from '../protocol/hooks.ts';
import { Operation } from '../protocol/operation.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { Page, Pages, PageWatcher } from './pages.ts';
import type { OwnedTab, Session } from './session.ts';

/** How long a frame may take to answer. One that is slower still gets the calls and the key in their order. */
const FRAME_LIMIT_MS = 2000;

const messageSchema = z.object({
  id: z.number().optional(),
  origin: z.string(),
  content: z.record(z.string(), z.string()).optional(),
  mayRead: z.boolean().optional(),
});

/** A frame's clipboard world. */
interface Frame {
  cdp: CdpSession;
  contextId: number;
}

/** Where a text that a session has copied on `origin` may be pasted. Undefined if it holds no secret. */
export type PasteRule = (session: Session, text: string, origin: string) => string[] | undefined;

/** Has each session's keys and pages use `Session.clipboard` in place of the system's. */
export class Clipboards implements PageWatcher {
  /** By their tab's target. */
  private readonly frames = new Map<string, Set<Frame>>();

  /** `isPersons` tells whether a person is at work in a tab, whose page then gets the system's clipboard. */
  constructor(
    private readonly pages: Pages,
    private readonly pasteRule: PasteRule,
    private readonly isPersons: (op: Operation, owned: OwnedTab) => Promise<boolean>,
  ) {}

  prepare({ cdp, targetId }: Page): void {
    const frames = new Set<Frame>();
    this.frames.set(targetId, frames);
    cdp.onClose(() => this.frames.get(targetId) === frames && this.frames.delete(targetId));
    this.install(cdp, targetId, frames);
  }

  owned(owned: OwnedTab): void {
    owned.tab.keyboard.withClipboard = (op, send) => this.serveKey(op, owned, send);
  }

  released({ tab }: OwnedTab): void {
    const expression = `dispatchEvent(new Event('${HOOK_RELEASE_EVENT}'))`;
    for (const { cdp, contextId } of this.frames.get(tab.targetId) ?? [])
      cdp.post('Runtime.evaluate', { expression, contextId, silent: true });
  }

  /** Has the tab's frames use the session's clipboard for the key that `send` presses. */
  private async serveKey(op: Operation, owned: OwnedTab, send: () => Promise<void>): Promise<void> {
    const entry = owned.session.clipboard;
    let withheld: unknown[];
    try {
      await this.callFrames(owned, `beginKey(${JSON.stringify(entry)})`);
      op.throwIfStopped();
      await send();
    } finally {
      // A frame tells what was copied before it answers this.
      withheld = await this.callFrames(owned, 'endKey()');
    }
    if (!withheld.includes(true)) return;
    const message = `The clipboard holds a secret, which is for ${entry.origins?.join(' and ')}. Nothing was pasted.`;
    throw new Refusal('denied', message);
  }

  private callFrames({ tab }: OwnedTab, call: string): Promise<unknown[]> {
    const ask = ({ cdp, contextId }: Frame) =>
      Operation.run({ timeoutMs: FRAME_LIMIT_MS }, (op) =>
        cdp.send(op, 'Runtime.evaluate', { expression: `self.clipboard.${call}`, contextId, silent: true }),
      ).then(
        ({ result }) => result.value,
        () => undefined,
      );
    return Promise.all([...(this.frames.get(tab.targetId) ?? [])].map(ask));
  }

  private install(cdp: CdpSession, targetId: string, frames: Set<Frame>): void {
    const forget = (contextId?: number): void => {
      for (const frame of frames)
        if (frame.cdp === cdp && frame.contextId === (contextId ?? frame.contextId)) frames.delete(frame);
    };
    cdp.on('Runtime.executionContextCreated', ({ context: { name, id } }) => {
      forget(id);
      if (name === CLIPBOARD_WORLD) frames.add({ cdp, contextId: id });
    });
    cdp.on('Runtime.executionContextDestroyed', ({ executionContextId }) => forget(executionContextId));
    cdp.on('Runtime.executionContextsCleared', () => forget());
    cdp.onClose(() => forget());
    cdp.on('Runtime.bindingCalled', ({ name, payload, executionContextId: contextId }) => {
      const owned = this.pages.ownerOf(targetId);
      if (name === CLIPBOARD_BINDING && owned) this.hear(owned, { cdp, contextId }, payload).catch(() => {});
    });
    cdp.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const frame = cdp.connection.session(sessionId);
      if (frame && targetInfo.type === 'iframe') this.install(frame, targetId, frames);
    });
    cdp.post('Runtime.addBinding', { name: CLIPBOARD_BINDING, executionContextName: CLIPBOARD_WORLD });
    cdp.post('Page.addScriptToEvaluateOnNewDocument', {
      source: `((unattended) => {${source}})(${!this.pages.takesLinks})`,
      worldName: CLIPBOARD_WORLD,
      runImmediately: true,
    });
  }

  private async hear(owned: OwnedTab, { cdp, contextId }: Frame, payload: string): Promise<void> {
    const { session, tab } = owned;
    if (payload.length > MAX_CLIPBOARD_LENGTH) {
      session.clipboard = { content: {} };
      return session.notify('What was copied is too large, so the clipboard is empty.');
    }
    const { id, origin, content, mayRead } = messageSchema.parse(JSON.parse(payload));
    // During a call the answer is made at once, so that the call's next step finds the copy.
    const isPersons =
      id !== undefined &&
      !session.queue.busy &&
      (await Operation.run({ timeoutMs: FRAME_LIMIT_MS }, (op) => this.isPersons(op, owned)));
    let answer: ClipboardAnswer = 'denied';
    if (isPersons) answer = 'native';
    else if (content) {
      session.clipboard = { content, origins: this.pasteRule(session, textOf(content), origin) };
      answer = { content: {} };
      if (id !== undefined) tab.report({ type: 'notice', text: 'The page has copied something: clipboard read' });
    } else if (mayRead && session.clipboard.origins?.includes(origin) !== false) {
      answer = { content: session.clipboard.content };
    }
    const expression = `self.clipboard.answer(${id}, ${JSON.stringify(answer)})`;
    if (id !== undefined) cdp.post('Runtime.evaluate', { expression, contextId, silent: true });
  }
}

/** The plain text comes first, and by itself where there is nothing else. */
function textOf({ 'text/plain': plain, ...others }: ClipboardContent): string {
  const texts = Object.entries(others).flatMap(([type, data]) => (isPicture(type) ? [] : data));
  return [plain ?? [], texts].flat().join('\n');
}
