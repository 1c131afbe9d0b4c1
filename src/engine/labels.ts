import { Operation } from '../protocol/operation.ts';
import { isControl, nodesWhere, type PageNode } from '../protocol/page-tree.ts';
import { controlsOnly, onlyLines, without } from '../view/passes/filters.ts';
import { readPage } from './reading.ts';
import { WHOLE_PAGE } from './snapshot.ts';
import type { Tab } from './tab.ts';

const MOST_LABELS = 400;

/** The controls that have a label, as a tree, and how many of all controls they are. */
export interface Legend {
  nodes: PageNode[];
  labelled: number;
  controls: number;
}

/** Runs `work` while each control has its ref drawn on it. The legend lists those controls. */
export async function withLabels<T>(op: Operation, tab: Tab, everywhere: boolean, work: () => Promise<T>) {
  const { nodes, world } = await readPage(op, tab.frames, { allowance: everywhere ? WHOLE_PAGE : 0, boxes: true });
  const usable = controlsOnly(without(nodes, 'hidden', 'inert'));
  const all = nodesWhere(usable, (node) => isControl(node) && node.box !== undefined && (everywhere || !node.distance));
  const controls = all.slice(0, MOST_LABELS);
  const labels = controls.flatMap(({ handle = 0, box }) => (box ? { text: tab.refs.of(handle), box } : []));
  await world.call(op, 'showLabels', labels);
  try {
    const result = await work();
    const listed = onlyLines(usable, (node) => controls.includes(node));
    for (const node of nodesWhere(listed, () => true)) node.box = undefined;
    return { result, legend: { nodes: listed, labelled: controls.length, controls: all.length } };
  } finally {
    // The call's own time may be up, and the labels must still go.
    await Operation.run({ timeoutMs: 2000 }, (own) => world.call(own, 'showLabels', [])).catch(() => {});
  }
}
