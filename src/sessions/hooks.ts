import { z } from 'zod';
import type { CdpSession } from '../drivers/chromium/cdp/session.ts';
import {
  HOOK_BINDING,
  HOOK_RELEASE_EVENT,
  HOOK_REPLY_EVENT,
  type HookReply,
  type Intent,
  PERMISSION_NAMES,
} from '../protocol/hooks.ts';
import { Operation } from '../protocol/operation.ts';
import { hookScript } from './hook-script.ts';
import type { Page, Pages, PageWatcher } from './pages.ts';
import type { OwnedTab } from './session.ts';

const ANSWER_LIMIT_MS = 2000;
const MAX_QUESTION_LENGTH = 100_000;

/** A page may have got at the binding, so nothing about a question is taken on trust. */
const questionSchema = z.object({
  id: z.number(),
  intent: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('permission'), names: z.array(z.enum(PERMISSION_NAMES)).min(1).max(2) }),
    z.object({ kind: z.literal(['passkey', 'print']) }),
    z.object({ kind: z.literal('link'), url: z.url({ protocol: /^https?$/ }), referrerPolicy: z.string().max(100) }),
  ]),
});

/** The document that a question came from. */
export interface Asker {
  owned: OwnedTab;
  cdp: CdpSession;
  contextId: number;
}

/** True if the daemon sees to it in the browser's place. */
export type TakeOver = (op: Operation, asker: Asker, intent: Intent) => Promise<boolean>;

/** Puts the hooks into every frame of a session's pages, and answers their questions. */
export class Hooks implements PageWatcher {
  constructor(
    private readonly pages: Pages,
    private readonly takeOver: TakeOver,
  ) {}

  prepare({ cdp, targetId }: Page): void {
    this.install(cdp, targetId);
  }

  released({ tab }: OwnedTab): void {
    tab.cdp.post('Runtime.evaluate', { expression: `dispatchEvent(new Event('${HOOK_RELEASE_EVENT}'))`, silent: true });
  }

  private install(cdp: CdpSession, targetId: string): void {
    cdp.on('Runtime.bindingCalled', ({ name, payload, executionContextId: contextId }) => {
      const owned = this.pages.ownerOf(targetId);
      if (name === HOOK_BINDING && owned && payload.length <= MAX_QUESTION_LENGTH) {
        this.answer({ owned, cdp, contextId }, payload).catch(() => {});
      }
    });
    // This listener is older than the engine's, and so has its say before a frame of another process runs.
    cdp.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const frame = cdp.connection.session(sessionId);
      if (frame && targetInfo.type === 'iframe') this.install(frame, targetId);
    });
    cdp.post('Page.enable');
    cdp.post('Runtime.enable');
    cdp.post('Runtime.addBinding', { name: HOOK_BINDING });
    const source = hookScript(this.pages.takesLinks);
    cdp.post('Page.addScriptToEvaluateOnNewDocument', { source, runImmediately: true });
  }

  /** A question that gets no reply is left to the browser after a while. */
  private async answer(asker: Asker, payload: string): Promise<void> {
    const { id, intent } = questionSchema.parse(JSON.parse(payload));
    const decided = Operation.run({ timeoutMs: ANSWER_LIMIT_MS }, (op) => this.takeOver(op, asker, intent));
    asker.owned.tab.holdSettling(decided.catch(() => {}));
    const detail: HookReply = { id, taken: await decided };
    const expression = `dispatchEvent(new CustomEvent('${HOOK_REPLY_EVENT}', ${JSON.stringify({ detail })}))`;
    asker.cdp.post('Runtime.evaluate', { expression, contextId: asker.contextId, silent: true });
  }
}
