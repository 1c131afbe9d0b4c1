// Which changes are worth a line in a receipt.
import { hasState, type PageNode } from '../../protocol/page-tree.ts';
import type { State } from '../../protocol/roles.ts';
import { sameAgeAside, sameMeaning } from '../../text/meaning.ts';
import type { Change } from './diff.ts';

/** States that come and go with every click and every modal dialog. */
const INCIDENTAL: State[] = ['focused', 'inert'];

/** A line's states without the incidental ones. */
export const lastingStates = ({ states = [] }: PageNode): State[] =>
  states.filter((state) => !INCIDENTAL.includes(state));

function differsOnlyIncidentally(before: PageNode, node: PageNode): boolean {
  const sameRef = before.key !== node.key || before.handle === node.handle;
  const sameWords = before.role === node.role && before.name === node.name && before.value === node.value;
  return sameRef && sameWords && lastingStates(before).join() === lastingStates(node).join();
}

/** Whether a change is more than a move of the focus, or a modal dialog's making a line inert. */
export function isSignificant(change: Change): boolean {
  return change.kind !== 'changed' || !differsOnlyIncidentally(change.before, change.node);
}

/** Whether a change is only the tick of a clock or of an age. */
export function isTick(change: Change): boolean {
  if (change.kind !== 'changed' || change.node.handle !== undefined) return false;
  const [before = '', now = ''] = [change.before.value, change.node.value];
  return (/\d:\d\d|\d{13}/.test(now) ? sameMeaning : sameAgeAside)(before, now);
}

/** The changes that are worth telling. `unprompted`: no action came between the two looks. */
export function newsAmong(changes: Change[], unprompted: boolean): Change[] {
  const isClock = (change: Change): boolean =>
    isTick(change) && (unprompted || (change.kind === 'changed' && change.node.ticking === true));
  return changes.filter((change) => isSignificant(change) && !isClock(change));
}

/** The element that has gained the focus, unless its line has changed in other ways too. */
export function focusGainedIn(changes: Change[]): PageNode | undefined {
  const gained = changes.find(
    (change) =>
      change.kind === 'changed' &&
      change.node.role !== 'iframe' &&
      hasState(change.node, 'focused') &&
      !hasState(change.before, 'focused'),
  );
  return gained?.kind === 'changed' && !isSignificant(gained) ? gained.node : undefined;
}
