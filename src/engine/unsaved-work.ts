import type { Operation } from '../protocol/operation.ts';
import { askAll } from './reading.ts';
import type { Tab } from './tab.ts';

const ANSWER_LIMIT_MS = 3000;

/**
 * Whether any of a tab's documents would have the browser ask before it is closed. A page that a dialog holds cannot
 * say, and is given the benefit of the doubt. One that hangs or has crashed has lost its work already.
 */
export async function warnsOfUnsavedWork(op: Operation, { dialog, state, frames }: Tab): Promise<boolean> {
  if (dialog) return true;
  if (state.isHeld || state.url === 'about:blank') return false;
  const ask = (soon: Operation) => askAll(soon, frames, (world) => world.call(soon, 'warnsOnLeaving'));
  const answers = await op.attempt(ANSWER_LIMIT_MS, ask).catch(() => op.throwIfStopped());
  return answers?.some(({ answer }) => answer.warns) ?? false;
}
