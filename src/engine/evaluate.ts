// The agent's own JavaScript, in the page's main world.
import type { Protocol } from 'devtools-protocol';
import { CdpError, type CdpSession } from '../drivers/chromium/cdp/session.ts';
import { Operation } from '../protocol/operation.ts';
import { Refusal } from '../protocol/refusal.ts';
import { plain, shortened } from '../view/line.ts';
import type { Located } from './locate.ts';
import type { Tab } from './tab.ts';
import { DocumentGone } from './world.ts';

type Evaluation = Pick<Protocol.Runtime.EvaluateResponse, 'result' | 'exceptionDetails'>;

const LONGEST_RESULT = 10_000_000;
const objectGroup = 'tabyard-eval';

/** It is text, since it runs in the page. Nodes, maps and cycles would otherwise come back empty or fail. */
const TO_JSON = `function (longest) {
  const above = [];
  const json = JSON.stringify(this, function (key, value) {
    if (typeof value === 'bigint' || (typeof value === 'number' && !isFinite(value))) return String(value);
    if (typeof value !== 'object' || value === null) return value;
    while (above.length > 0 && above[above.length - 1][1] !== this) above.pop();
    if (above.some(([given]) => given === value)) return '[circular]';
    if (value === globalThis) return '[window]';
    if (value instanceof Element) return value.outerHTML.length > 300 ? value.outerHTML.slice(0, 299) + '…' : value.outerHTML;
    if (value instanceof Node) return value.nodeValue ?? value.nodeName;
    if (value instanceof Error || value instanceof RegExp) return String(value);
    const isList = !Array.isArray(value) && Symbol.iterator in value;
    const plain = value instanceof Map ? Object.fromEntries(value) : isList ? [...value] : value;
    above.push([value, plain]);
    return plain;
  });
  return json?.length > longest ? json.length : json;
}`;

/** Runs an expression, statements or a function. A function is given the element, if there is one. */
export async function evaluate(op: Operation, tab: Tab, code: string, element?: Located): Promise<{ value: unknown }> {
  const cdp = element?.world.cdp ?? tab.cdp;
  const backendNodeId = await element?.world.backendNodeOf(op, element.handle);
  const run = async (inner: Operation) => {
    const { result } = thrownIfFailed(
      await (backendNodeId ? onElement(inner, cdp, code, backendNodeId) : inPage(inner, cdp, code)),
    );
    return { value: await plainValueOf(inner, cdp, result) };
  };
  op.waitingFor('the script to finish');
  try {
    const answer = await tab.state.unless(op, () => tab.state.isHeld, run);
    if (!answer) throw tab.state.obstruction();
    return answer;
  } catch (error) {
    if (error instanceof CdpError)
      throw /navigated|context/i.test(error.reason)
        ? new DocumentGone()
        : new Refusal('script_error', `${error.reason}.`);
    if (error instanceof Refusal && (error.code === 'timeout' || error.code === 'cancelled')) await stopScript(cdp);
    throw error;
  } finally {
    cdp.post('Runtime.releaseObjectGroup', { objectGroup });
  }
}

async function inPage(op: Operation, cdp: CdpSession, code: string): Promise<Evaluation> {
  const settings = { objectGroup, userGesture: true, awaitPromise: true };
  const isExpression = /^\s*(async\s+)?function\b.*\}\s*$|^\s*\{\s*(["'\w$]+\s*[:,]|\.\.\.).*\}\s*$/s.test(code);
  // As in the console, `await` works at the top, and `const` may be declared again.
  const evaluated = (expression: string) =>
    cdp.send(op, 'Runtime.evaluate', { expression, replMode: true, ...settings });
  let evaluation = await evaluated(isExpression ? `(${code}\n)` : code);
  const syntaxError = (): string =>
    evaluation.exceptionDetails?.exception?.description?.match(/^SyntaxError.*$/)?.[0] ?? '';
  if (isExpression && syntaxError()) evaluation = await evaluated(code);
  if (syntaxError().includes('Illegal return')) evaluation = await evaluated(`async () => {${code}\n}`);
  const { type, subtype, objectId } = evaluation.result;
  if (evaluation.exceptionDetails || (type !== 'function' && subtype !== 'promise')) return evaluation;
  const functionDeclaration = `function () { return this${type === 'function' ? '()' : ''} }`;
  return cdp.send(op, 'Runtime.callFunctionOn', { functionDeclaration, objectId, ...settings });
}

async function onElement(op: Operation, cdp: CdpSession, code: string, backendNodeId: number): Promise<Evaluation> {
  const { objectId } = (await cdp.send(op, 'DOM.resolveNode', { backendNodeId, objectGroup })).object;
  const functionDeclaration = `async function (element) {
    const result = (${code.replace(/;\s*$/, '')}\n);
    return typeof result === 'function' ? result(element) : result;
  }`;
  const call = { functionDeclaration, objectId, arguments: [{ objectId }], objectGroup };
  return cdp.send(op, 'Runtime.callFunctionOn', { ...call, userGesture: true, awaitPromise: true });
}

function thrownIfFailed(evaluation: Evaluation): Evaluation {
  const { exceptionDetails } = evaluation;
  if (!exceptionDetails) return evaluation;
  const { exception, text } = exceptionDetails;
  const message = String(exception?.description ?? exception?.value ?? text).replace(/\n\s+at .*/s, '');
  throw new Refusal('script_error', plain(shortened(message, 500)));
}

async function plainValueOf(op: Operation, cdp: CdpSession, remote: Protocol.Runtime.RemoteObject): Promise<unknown> {
  const { objectId, value, unserializableValue, description, type } = remote;
  if (typeof value === 'string' && value.length > LONGEST_RESULT) throw tooLarge(value.length);
  if (type !== 'object' || !objectId) return value !== undefined ? value : (unserializableValue ?? description);
  const call = (functionDeclaration: string) =>
    cdp.send(op, 'Runtime.callFunctionOn', {
      functionDeclaration,
      objectId,
      arguments: [{ value: LONGEST_RESULT }],
      returnByValue: true,
    });
  const { result } = await call(TO_JSON);
  if (typeof result.value === 'number') throw tooLarge(result.value);
  try {
    return JSON.parse(result.value);
  } catch {
    // The page has replaced a built-in.
    return thrownIfFailed(await call('function () { return this }')).result.value;
  }
}

function tooLarge(length: number): Refusal {
  return new Refusal(
    'too_large',
    `The result has ${length} characters, and may have ${LONGEST_RESULT}.`,
    'return less',
  );
}

/** A script that has run out of time must not keep the page. One that only awaits something holds no thread. */
async function stopScript(cdp: CdpSession): Promise<void> {
  const ping = (op: Operation) => cdp.send(op, 'Runtime.evaluate', { expression: '0' });
  await Operation.run({ timeoutMs: 300 }, ping).catch(() => cdp.post('Runtime.terminateExecution'));
}
