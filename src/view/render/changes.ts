import { nodesWhere, type PageNode } from '../../protocol/page-tree.ts';
import { RECORD_ROLES, type State, URGENT_ROLES } from '../../protocol/roles.ts';
import { shortened } from '../../text/shorten.ts';
import { roomIn } from '../budget.ts';
import type { Change } from '../diff/diff.ts';
import { lastingStates } from '../diff/significance.ts';
import { anyRef, counted, mention, type RefOf } from '../line.ts';
import { dashAt, linesOf, Printer } from './layout.ts';

const MOST_REMOVALS = 7;
/** Where more lines than that are gone, a panel has closed, and its first lines say which. */
const REMOVALS_OF_MANY = 2;

/** One printed line. The lines of things that are gone carry no ref. */
interface Entry {
  prefix: string;
  node: PageNode;
  gone?: true;
}

export interface ChangeList {
  text: string;
  complete: boolean;
}

/** Changes as lines: `+` added, `~` changed, `-` removed, each under its record where it has one. */
export function renderChanges(changes: Change[], budget: number, refOf: RefOf): ChangeList {
  if (changes.length === 0 || !Number.isFinite(budget) || listed(changes, budget, anyRef).complete)
    return listed(changes, budget, refOf);
  // Where not all fits, what is new matters most, and what is gone least.
  const rank = ({ kind }: Change): number => ['added', 'changed', 'moved', 'removed'].indexOf(kind);
  return listed(
    changes.toSorted((a, b) => rank(a) - rank(b)),
    budget,
    refOf,
  );
}

function listed(changes: Change[], budget: number, refOf: RefOf): ChangeList {
  if (changes.length === 0) return { text: '', complete: true };
  const printer = new Printer(budget, refOf);
  const removals = changes.filter(({ kind }) => kind === 'removed');
  const skipped = new Set(removals.length > MOST_REMOVALS ? removals.slice(REMOVALS_OF_MANY) : []);
  const entries = entriesFor(urgentFirst(changes.filter((change) => !skipped.has(change))));
  let room = roomIn(budget) - 30;
  const cut = entries.findIndex(({ node, prefix }) => {
    room -= Number.isFinite(room) ? printer.cost(node, prefix) : 0;
    return room < 0;
  });
  const lines = entries
    .slice(0, cut < 0 ? undefined : cut)
    .map(({ node, prefix, gone }) => printer.text(gone ? { ...node, handle: undefined } : node, prefix));
  if (skipped.size > 0) lines.push(`… and ${skipped.size} more lines gone`);
  if (cut >= 0) lines.push(`… ${counted(entries.length - cut, 'more changed line')}: snapshot`);
  return { text: lines.join('\n'), complete: cut < 0 };
}

/** Lines that have come into view, as a snapshot would show them. */
export function renderRevealed(
  nodes: PageNode[],
  budget: number,
  refOf: RefOf,
  title = 'now in view:',
): { text: string; shown: PageNode[] } {
  const printer = new Printer(budget, refOf);
  const lines = linesOf(nodes);
  let room = roomIn(budget) - 20;
  const shown = lines.filter(({ node, depth }) => {
    room -= printer.cost(node, dashAt(depth));
    return room >= 0;
  });
  const body = shown.map(({ node, depth }) => printer.text(node, dashAt(depth)));
  if (shown.length < lines.length) body.push(`… ${counted(lines.length - shown.length, 'more line')}: snapshot`);
  return { text: lines.length > 0 ? [title, ...body].join('\n') : '', shown: shown.map(({ node }) => node) };
}

function urgentFirst(changes: Change[]): Change[] {
  const isUrgent = ({ role }: PageNode): boolean => URGENT_ROLES.has(role);
  const urgency = (change: Change): number =>
    change.kind === 'added' && nodesWhere([change.node], isUrgent).length > 0 ? 0 : 1;
  return changes.toSorted((a, b) => urgency(a) - urgency(b));
}

function entriesFor(changes: Change[]): Entry[] {
  const entries: Entry[] = [];
  const introduced = new Set<PageNode>();
  for (const change of changes) {
    const { parent } = change;
    const inRecord = parent !== undefined && RECORD_ROLES.has(parent.role) && parent.value !== undefined;
    if (inRecord && !introduced.has(parent)) {
      entries.push({ prefix: '  ', node: { key: 0, role: parent.role, value: shortened(parent.value ?? '', 60) } });
      introduced.add(parent);
    }
    if (change.kind === 'changed') introduced.add(change.before);
    entries.push(...entriesOf(change, inRecord ? '  ' : ''));
  }
  return entries;
}

function entriesOf(change: Change, indent: string): Entry[] {
  switch (change.kind) {
    case 'added':
      return linesOf([change.node]).map(({ node, depth }) => ({ prefix: `+ ${indent}${'  '.repeat(depth)}`, node }));
    case 'removed': {
      const { before } = change;
      const label = before.name || before.value ? undefined : firstWordsIn(before);
      const value = before.value ? shortened(before.value, 80) : label;
      return [{ prefix: `- ${indent}`, node: { ...before, states: ['gone'], value }, gone: true }];
    }
    case 'moved': {
      const states: State[] = [`moved to place ${change.index + 1}`];
      return [{ prefix: `~ ${indent}`, node: { ...change.node, states } }];
    }
    case 'changed':
      return [{ prefix: `~ ${indent}`, node: withLossesNamed(change.before, change.node) }];
  }
}

function firstWordsIn(node: PageNode): string | undefined {
  const [first] = nodesWhere(node.children ?? [], ({ name, value }) => Boolean(name ?? value));
  return first && (first.role === 'text' ? shortened(first.value ?? '', 60) : mention(first));
}

/** The line with its lost states and value named, without which it would not show what changed. */
function withLossesNamed(before: PageNode, node: PageNode): PageNode {
  if (before.handle !== node.handle && before.key === node.key) return node;
  const kinds = new Set(node.states?.map((state) => state.split('=')[0]));
  const lost = lastingStates(before).filter((state) => state !== 'guessed' && !kinds.has(state.split('=')[0]));
  const emptied: State[] = before.value && !node.value ? ['empty'] : [];
  return { ...node, states: [...(node.states ?? []), ...lost.map((state): State => `not ${state}`), ...emptied] };
}
