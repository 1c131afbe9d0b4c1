// Running JavaScript in a page, and the handles to its values.
import type { Protocol } from 'devtools-protocol';
import type { Handle, Realm } from '../../../driver/document.ts';
import { DocumentLost, ScriptError, TargetClosed } from '../../../driver/errors.ts';
import type { Operation } from '../../../protocol/operation.ts';
import { CdpError, type CdpSession } from '../cdp/session.ts';

type RemoteObject = Protocol.Runtime.RemoteObject;
type Evaluation = Pick<Protocol.Runtime.EvaluateResponse, 'result' | 'exceptionDetails'>;

/** The browser has no code for a lost context, and its event may come after the answer. */
const LOST_CONTEXT = /context|navigated or closed|belong to the document|find object/i;

let lastGroup = 0;

/** Awaits a call about a document, and tells the loss of that document from other failures. */
export async function inDocument<T>(cdp: CdpSession, call: Promise<T>): Promise<T> {
  try {
    return await call;
  } catch (error) {
    const isFrameGone = error instanceof TargetClosed && !pageSessionOf(cdp).closed;
    throw isFrameGone || (error instanceof CdpError && LOST_CONTEXT.test(error.reason)) ? new DocumentLost() : error;
  }
}

/** The result of a script, or what it threw. */
export async function resultOf(cdp: CdpSession, evaluation: Promise<Evaluation>): Promise<RemoteObject> {
  const { result, exceptionDetails } = await inDocument(cdp, evaluation);
  if (!exceptionDetails) return result;
  const { exception, text } = exceptionDetails;
  throw new ScriptError(String(exception?.description ?? exception?.value ?? text));
}

/** One execution context. Without an id, it is the page's own world in whichever document the session has. */
export class ChromiumRealm implements Realm {
  constructor(
    readonly cdp: CdpSession,
    readonly contextId?: number,
  ) {}

  async evaluate(op: Operation, expression: string): Promise<unknown> {
    const request = { expression, contextId: this.contextId, returnByValue: true, awaitPromise: true, silent: true };
    return (await resultOf(this.cdp, this.cdp.send(op, 'Runtime.evaluate', request))).value;
  }
}

/** Makes handles that are released when an operation ends. */
export class HandleScope {
  private readonly objectGroup = `tabyard-handles-${++lastGroup}`;

  constructor(
    op: Operation,
    private readonly cdp: CdpSession,
  ) {
    op.onStop(() => cdp.post('Runtime.releaseObjectGroup', { objectGroup: this.objectGroup }));
  }

  /** As in the console, `await` works at the top, and `const` may be declared again. */
  async evaluate(op: Operation, expression: string): Promise<Handle> {
    const evaluation = this.cdp.send(op, 'Runtime.evaluate', { expression, replMode: true, ...this.settings });
    return this.handleOf(await resultOf(this.cdp, evaluation));
  }

  async element(op: Operation, backendNodeId: number): Promise<Handle> {
    const resolved = this.cdp.send(op, 'DOM.resolveNode', { backendNodeId, objectGroup: this.objectGroup });
    return this.handleOf((await inDocument(this.cdp, resolved)).object);
  }

  private get settings() {
    return { objectGroup: this.objectGroup, userGesture: true, awaitPromise: true };
  }

  private handleOf(remote: RemoteObject): Handle {
    const { cdp } = this;
    const { objectId, value, unserializableValue, description } = remote;
    const run = (op: Operation, call: Protocol.Runtime.CallFunctionOnRequest) =>
      resultOf(cdp, cdp.send(op, 'Runtime.callFunctionOn', { objectId, ...call }));
    return {
      kind: kindOf(remote),
      value: value !== undefined ? value : (unserializableValue ?? description),
      call: async (op, functionDeclaration, ...args) =>
        this.handleOf(await run(op, { functionDeclaration, arguments: byValue(args), ...this.settings })),
      copy: async (op) =>
        (await run(op, { functionDeclaration: 'function () { return this }', returnByValue: true })).value,
    };
  }
}

export function byValue(values: unknown[]): Protocol.Runtime.CallArgument[] {
  return values.map((value) => ({ value }));
}

function kindOf({ type, subtype, objectId }: RemoteObject): Handle['kind'] {
  if (type === 'function') return 'function';
  if (type !== 'object' || !objectId) return 'primitive';
  return subtype === 'promise' ? 'promise' : 'object';
}

/** The session of the page that a frame's session is under. */
function pageSessionOf(cdp: CdpSession): CdpSession {
  return cdp.parent?.parent ? pageSessionOf(cdp.parent) : cdp;
}
