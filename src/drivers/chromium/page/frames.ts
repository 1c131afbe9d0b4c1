import { randomBytes } from 'node:crypto';
import type { Document, Frames } from '../../../driver/document.ts';
import type { Emitter } from '../../../driver/emitter.ts';
import { TargetClosed } from '../../../driver/errors.ts';
import type { PageEvents } from '../../../driver/page.ts';
import type { Operation } from '../../../protocol/operation.ts';
import { CdpError, type CdpSession } from '../cdp/session.ts';
import { followContexts } from './contexts.ts';
import { ChromiumDocument } from './document.ts';
import type { FrameSessions } from './sessions.ts';

/** A page can outlive a daemon, whose code and handles are then still in a world of the old name. */
export const WORLD_NAME = `tabyard-${randomBytes(4).toString('hex')}`;

/** A page's frames and their documents, in whichever processes they run. */
export class ChromiumFrames implements Frames {
  private readonly byFrame = new Map<string, ChromiumDocument>();

  constructor(
    private readonly sessions: FrameSessions,
    private readonly page: Emitter<PageEvents>,
  ) {
    sessions.onEach((cdp) => this.follow(cdp));
  }

  has(frameId: string): boolean {
    return frameId === this.sessions.mainFrameId || this.hasOwnProcess(frameId) || this.byFrame.has(frameId);
  }

  hasOwnProcess(frameId: string): boolean {
    return frameId !== this.sessions.mainFrameId && this.sessions.of(frameId) !== undefined;
  }

  /** A frame that has moved to another process still has its last document in the old one for a moment. */
  documentIn(frameId: string, parent?: Document): Document | undefined {
    const document = this.byFrame.get(frameId);
    return document?.cdp === this.sessionOf(frameId, parent) ? document : undefined;
  }

  async createWorld(op: Operation, frameId: string, parent?: Document): Promise<void> {
    const cdp = this.sessionOf(frameId, parent);
    await cdp.send(op, 'Page.createIsolatedWorld', { frameId, worldName: WORLD_NAME }).catch((error) => {
      const isFrameGone = error instanceof CdpError || (error instanceof TargetClosed && cdp !== this.sessions.main);
      if (!isFrameGone) throw error;
    });
  }

  private sessionOf(frameId: string, parent: Document | undefined): CdpSession {
    return this.sessions.of(frameId) ?? (parent instanceof ChromiumDocument ? parent.cdp : this.sessions.main);
  }

  private follow(cdp: CdpSession): void {
    const isOutOfProcess = cdp !== this.sessions.main;
    followContexts(
      cdp,
      (context) => {
        if (context.name !== WORLD_NAME) return undefined;
        const document = new ChromiumDocument(cdp, context, isOutOfProcess);
        this.byFrame.set(document.frameId, document);
        this.page.emit('document', document);
        return () => {
          if (this.byFrame.get(document.frameId) === document) this.byFrame.delete(document.frameId);
          this.page.emit('documentClosed', document);
        };
      },
      // A crash of the whole page is told as that, and not as a navigation.
      { endWithCrash: isOutOfProcess },
    );
  }
}
