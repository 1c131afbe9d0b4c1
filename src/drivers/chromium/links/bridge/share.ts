import { randomUUID } from 'node:crypto';
import type { Protocol } from 'devtools-protocol';
import type { Answer } from '../../cdp/session.ts';

export type Settle = (answer: Answer) => void;
export type Send = (method: string, params: object, settle?: Settle) => void;

/** What a share is of: the browser, a tab, a frame or a worker. */
export interface Shared {
  command(share: Share, method: string, params: Record<string, unknown>, answer: Settle): void;
  leave(share: Share): void;
}

/** What the daemon takes for a DevTools session. An extension has only one real one for each target. */
export class Share {
  readonly id: string | undefined;
  readonly children = new Set<Share>();

  /** `all` holds the connection's shares by id, and `output` takes its messages. */
  constructor(
    readonly of: Shared,
    private readonly all: Map<string | undefined, Share>,
    private readonly output: (message: object) => void,
    private readonly parent?: Share,
  ) {
    this.id = parent && randomUUID();
    all.set(this.id, this);
  }

  get isOpen(): boolean {
    return this.all.has(this.id);
  }

  emit(method: string, params: unknown): void {
    this.output({ sessionId: this.id, method, params });
  }

  /** Makes a share under this one, and announces it. */
  attach(to: Shared, targetInfo: Protocol.Target.TargetInfo, waitingForDebugger = false): Share {
    const child = new Share(to, this.all, this.output, this);
    this.children.add(child);
    this.emit('Target.attachedToTarget', { sessionId: child.id, targetInfo, waitingForDebugger });
    return child;
  }

  detach(targetId?: string): void {
    if (!this.all.delete(this.id)) return;
    for (const child of this.children) child.detach();
    this.parent?.children.delete(this);
    this.of.leave(this);
    if (this.parent?.isOpen) this.parent.emit('Target.detachedFromTarget', { sessionId: this.id, targetId });
  }
}
