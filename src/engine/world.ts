import inPageSource from 'tabyard:in-page';
import type { Protocol } from 'devtools-protocol';
import { CdpClosed, CdpError, type CdpSession } from '../drivers/chromium/cdp/session.ts';
import { Operation } from '../protocol/operation.ts';
import type { PageApi } from '../protocol/page-api.ts';
import { Refusal, type RefusalDetails } from '../protocol/refusal.ts';
import { ANSWER_LIMIT_MS, type TabState } from './state.ts';

type Method = keyof PageApi;
export type Answer<M extends Method> = Awaited<ReturnType<PageApi[M]>>;
type CallOptions = Omit<Protocol.Runtime.CallFunctionOnRequest, 'functionDeclaration'>;

/** The numbers that each document has for its keys and handles. */
export const NUMBERS_PER_WORLD = 1e9;
/** A frame in a process of its own can hang alone, and must then not hold up the rest of the page. */
const FRAME_LIMIT_MS = 3000;
/** Reading all of a huge page takes seconds. */
const READING_LIMIT_MS = 25_000;
const GONE_EVENT_MS = 500;
const CALL = `(...call) => Object.hasOwn(globalThis, 'tabyard') ? tabyard.call(...call) : ''`;

/** The document went away before it answered. */
export class DocumentGone extends Refusal {
  constructor() {
    super('ref_stale', 'The page has navigated.', 'snapshot');
  }
}

/** Our code in one document, where the page's scripts can neither see nor break it. */
export class World {
  gone = false;
  /** Its last call went unanswered, and nothing has been heard from it since. */
  stalled = false;
  /** The frame element that holds it, once a look has come across that. */
  owner: { world: World; key: number } | undefined;

  constructor(
    readonly cdp: CdpSession,
    readonly frameId: string,
    private readonly context: Protocol.Runtime.ExecutionContextDescription,
    private readonly base: number,
    private readonly state: TabState,
  ) {}

  /** From the outermost document down to this one. */
  get lineage(): World[] {
    return [...(this.owner?.world.lineage ?? []), this];
  }

  async call<M extends Method>(op: Operation, method: M, ...args: Parameters<PageApi[M]>): Promise<Answer<M>> {
    const options = { arguments: [this.base, method, args].map((value) => ({ value })), awaitPromise: true };
    const limitMs = this.limitFor(method, args[0]);
    let json = (await this.run(op, CALL, options, limitMs)).value as string;
    if (!json) {
      // A document that was there before us, or whose sandbox allows no scripts, has not been given the code.
      await this.run(op, `() => { ${inPageSource}\n}`, {});
      json = (await this.run(op, CALL, options, limitMs)).value as string;
    }
    const { result, refusal } = JSON.parse(json) as { result: Answer<M>; refusal?: RefusalDetails };
    if (refusal) throw new Refusal(refusal.code, refusal.message, refusal.next);
    return result;
  }

  /** Runs a function of the bridge that passes DOM nodes. */
  async run(op: Operation, source: string, options: CallOptions, limitMs?: number) {
    const call = { functionDeclaration: source, uniqueContextId: this.context.uniqueId, ...options };
    const { result, exceptionDetails } = await this.ask(
      op,
      (inner) => this.cdp.send(inner, 'Runtime.callFunctionOn', call),
      limitMs,
    );
    const fault = exceptionDetails?.exception;
    if (fault?.description?.startsWith('Refusal')) throw new Refusal('ref_stale', 'The element has left the page.');
    if (exceptionDetails) throw new Error(fault?.description ?? exceptionDetails.text);
    return result;
  }

  /** A DevTools call about this document. */
  async ask<T>(op: Operation, work: (op: Operation) => Promise<T>, limitMs = this.patienceMs): Promise<T> {
    try {
      const asked = (inner: Operation) => this.state.answer(inner, work, limitMs).then((answer): [T] => [answer]);
      const answer = await this.state.unless(op, () => this.gone, asked);
      if (!answer) throw this.state.cdp.closed ? this.state.obstruction() : new DocumentGone();
      this.stalled = false;
      return answer[0];
    } catch (error) {
      if (error instanceof Refusal && error.code === 'page_unresponsive') this.stall();
      // The browser has no code for it, and its event may come after this answer.
      const lostContext =
        error instanceof CdpError &&
        /context|navigated or closed|belong to the document|find object/i.test(error.reason);
      if (!lostContext && !(error instanceof CdpClosed && !this.state.cdp.closed)) throw error;
      await this.state.within(op, GONE_EVENT_MS, () => this.gone);
      throw new DocumentGone();
    }
  }

  /** The browser's id for the element behind a handle. */
  async backendNodeOf(op: Operation, handle: number): Promise<number> {
    const { objectId = '' } = await this.run(op, '(handle) => tabyard.elementOf(handle)', {
      arguments: [{ value: handle }],
    });
    const described = this.ask(op, (inner) => this.cdp.send(inner, 'DOM.describeNode', { objectId }));
    this.cdp.post('Runtime.releaseObject', { objectId });
    return (await described).node.backendNodeId;
  }

  /** Passes the browser's nodes to a function of the bridge. `before` gives its first arguments. */
  async handOver(op: Operation, name: string, ids: number[], before: (found: number[]) => unknown[]): Promise<void> {
    const objectGroup = `tabyard-${name}-${this.base}`;
    const resolve = (inner: Operation, backendNodeId: number) =>
      this.cdp.send(inner, 'DOM.resolveNode', { backendNodeId, executionContextId: this.context.id, objectGroup });
    const nodes = await this.ask(op, (inner) => Promise.allSettled(ids.map((id) => resolve(inner, id))));
    const objectIds = nodes.map((node) => (node.status === 'fulfilled' ? node.value.object.objectId : undefined));
    const values = before(ids.filter((_, index) => objectIds[index])).map((value) => ({ value }));
    const objects = objectIds.flatMap((objectId) => (objectId ? { objectId } : []));
    await this.run(op, `(...given) => tabyard.${name}(...given)`, { arguments: [...values, ...objects] });
    if (objects.length > 0) this.cdp.post('Runtime.releaseObjectGroup', { objectGroup });
  }

  private get patienceMs(): number {
    return this.cdp === this.state.cdp ? ANSWER_LIMIT_MS : FRAME_LIMIT_MS;
  }

  private limitFor(method: Method, options: unknown): number {
    if (method === 'quiet') return (options as Parameters<PageApi['quiet']>[0]).maxMs + 500;
    const allowance = method === 'walk' ? (options as Parameters<PageApi['walk']>[0]).allowance : 0;
    const readsAll = /^(markup|rows|pdf)$/.test(method) || (allowance ?? Number.POSITIVE_INFINITY) > 100_000;
    return readsAll && !this.stalled && this.cdp === this.state.cdp ? READING_LIMIT_MS : this.patienceMs;
  }

  /** Asks for a sign of life, which comes as soon as the document's thread is free. */
  private stall(): void {
    if (this.stalled) return;
    this.stalled = true;
    const revive = (): void => {
      this.stalled = false;
    };
    Operation.run({ timeoutMs: 600_000 }, (op) => this.cdp.send(op, 'Runtime.evaluate', { expression: '0' })).then(
      revive,
      revive,
    );
  }
}
