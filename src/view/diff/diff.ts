import type { PageNode } from '../../protocol/page-tree.ts';

/** One difference between two trees. `parent` is the earlier tree's line above it; `index` is a place in the later. */
export type Change = { parent: PageNode | undefined } & (
  | { kind: 'added'; node: PageNode; index: number }
  | { kind: 'removed'; before: PageNode }
  | { kind: 'changed'; before: PageNode; node: PageNode }
  | { kind: 'moved'; before: PageNode; node: PageNode; index: number }
);

/**
 * What turns one tree into the other. A line that was rendered anew and reads the same is no change:
 * its old ref finds the new element.
 */
export function diffTrees(before: PageNode[], after: PageNode[]): Change[] {
  const changes: Change[] = [];
  diffSiblings(before, after, undefined, changes);
  return changes;
}

/** The siblings with a box's children beside it, where its `scrollable` line has come or gone. They are unchanged. */
function unwrapped(nodes: PageNode[], others: PageNode[]): PageNode[] {
  if (!nodes.some(({ role }) => role === 'scrollable')) return nodes;
  const keys = new Set(others.map(({ key }) => key));
  const isAmongOthers = ({ key }: PageNode): boolean => keys.has(key);
  return nodes.flatMap((node) =>
    node.role === 'scrollable' && !isAmongOthers(node) && node.children?.some(isAmongOthers)
      ? [{ ...node, children: undefined }, ...node.children]
      : node,
  );
}

function diffSiblings(earlier: PageNode[], later: PageNode[], parent: PageNode | undefined, changes: Change[]): void {
  // Nearly every list is as it was, and needs no pairing.
  if (earlier.length === later.length && earlier.every(({ key }, index) => key === later[index]?.key)) {
    for (const [index, node] of later.entries()) diffPartners(earlier[index] as PageNode, node, parent, changes);
    return;
  }
  const [before, after] = [unwrapped(earlier, later), unwrapped(later, earlier)];
  const partners = pair(before, after);
  const kept = new Set(partners);
  const stayed = longestRise(partners);
  before.forEach((node, index) => {
    if (!kept.has(index)) changes.push({ kind: 'removed', before: node, parent });
  });
  for (const [index, node] of after.entries()) {
    const old = before[partners[index] ?? -1];
    if (!old) {
      changes.push({ kind: 'added', node, index, parent });
      continue;
    }
    if (!stayed.has(index)) changes.push({ kind: 'moved', before: old, node, index, parent });
    diffPartners(old, node, parent, changes);
  }
}

function diffPartners(before: PageNode, node: PageNode, parent: PageNode | undefined, changes: Change[]): void {
  const hasNewRef = before.key === node.key && before.handle !== node.handle;
  if (hasNewRef || readingOf(before) !== readingOf(node)) changes.push({ kind: 'changed', before, node, parent });
  if (before.children || node.children) diffSiblings(before.children ?? [], node.children ?? [], before, changes);
}

const readingOf = ({ role, name, value, states }: PageNode): string =>
  `${role}\0${name ?? ''}\0${value ?? ''}\0${states ?? ''}`;
const identityOf = ({ role, name, record }: PageNode): string => `${role}\0${name ?? ''}\0${record ?? ''}`;
const contentOf = (node: PageNode): string =>
  `${readingOf(node)}\0${node.record ?? ''}\x01${node.children?.map(contentOf).join('') ?? ''}\x02`;

/** The signs that two lines are one, from the surest to the weakest. */
const LIKENESSES: ((node: PageNode) => string | number | undefined)[] = [
  (node) => node.key,
  contentOf,
  (node) => (node.handle !== undefined ? identityOf(node) : undefined),
  (node) => (node.role === 'row' ? node.value?.split(' | ')[0] : node.role === 'listitem' ? node.value : undefined),
];

/** For each later sibling, the index of the earlier one that it continues. */
function pair(before: PageNode[], after: PageNode[]): (number | undefined)[] {
  const partners = new Array<number | undefined>(after.length).fill(undefined);
  const free = new Set(before.keys());
  for (const likenessOf of LIKENESSES) {
    if (free.size === 0) break;
    const waiting = new Map<string | number | undefined, number[]>();
    for (const index of free) {
      const likeness = likenessOf(before[index] as PageNode);
      if (likeness !== undefined) waiting.get(likeness)?.push(index) ?? waiting.set(likeness, [index]);
    }
    after.forEach((node, index) => {
      if (partners[index] !== undefined) return;
      partners[index] = waiting.get(likenessOf(node))?.shift();
      free.delete(partners[index] ?? -1);
    });
  }
  // Text that stands where other text stood has replaced it.
  after.forEach((node, index) => {
    const place = index === 0 ? 0 : (partners[index - 1] ?? Number.NaN) + 1;
    if (partners[index] !== undefined || node.role !== 'text' || before[place]?.role !== 'text') return;
    if (free.delete(place)) partners[index] = place;
  });
  return partners;
}

/** The indexes of a longest rising run among the defined values: the lines that need not count as moved. */
function longestRise(values: (number | undefined)[]): Set<number> {
  const tails: number[] = [];
  const previous = new Map<number, number | undefined>();
  values.forEach((value, index) => {
    if (value === undefined) return;
    let low = 0;
    for (let high = tails.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((values[tails[middle] as number] as number) < value) low = middle + 1;
      else high = middle;
    }
    previous.set(index, tails[low - 1]);
    tails[low] = index;
  });
  const run = new Set<number>();
  for (let index = tails.at(-1); index !== undefined; index = previous.get(index)) run.add(index);
  return run;
}
