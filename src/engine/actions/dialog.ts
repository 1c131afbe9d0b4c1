import { Refusal } from '../../protocol/refusal.ts';
import { type Action, browserStalled } from '../action.ts';
import { ANSWER_LIMIT_MS } from '../state.ts';

export async function answerDialog(action: Action, accept: boolean, text?: string): Promise<void> {
  const { op, tab } = action;
  const { dialog } = tab;
  if (!dialog) throw new Refusal('not_found', 'No dialog is open.', 'snapshot');
  const did = action.step(accept ? 'dialog accept' : 'dialog dismiss', undefined, { text });
  action.sent = true;
  const answer = { accept, promptText: text ?? tab.state.promptDefault };
  const limitMs = Math.min(ANSWER_LIMIT_MS, op.remainingMs / 2);
  if (!(await op.attempt(limitMs, (inner) => tab.cdp.send(inner, 'Page.handleJavaScriptDialog', answer))))
    throw browserStalled();
  await tab.state.until(op, () => tab.dialog !== dialog || tab.cdp.closed);
  // The navigation that it held back starts a moment after it has closed.
  if (accept && dialog.kind === 'beforeunload')
    await tab.state.within(op, 1000, () => tab.state.pending ?? !tab.lastSnapshot.isCurrent);
  did(`${accept ? 'accepted' : 'dismissed'} the ${dialog.kind} dialog`);
}
