import { Operation } from '../protocol/operation.ts';
import { isControl, nodesWhere } from '../protocol/page-tree.ts';
import { controlsOnly, onlyLines, without } from '../view/passes/filters.ts';
import { renderRevealed } from '../view/render/changes.ts';
import { WHOLE_PAGE } from './look.ts';
import { readPage } from './reading.ts';
import type { Tab } from './tab.ts';

const MOST_LABELS = 400;

/** Runs `work` while each control has its ref drawn on it. The legend lists those controls. */
export async function withLabels<T>(
  op: Operation,
  tab: Tab,
  everywhere: boolean,
  budget: number,
  work: () => Promise<T>,
) {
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
    const title = all.length > MOST_LABELS ? `labelled, the first ${MOST_LABELS} of ${all.length}:` : 'labelled:';
    return { result, legend: renderRevealed(listed, budget - 60, tab.refs.of, title).text };
  } finally {
    // The call's own time may be up, and the labels must still go.
    await Operation.run({ timeoutMs: 2000 }, (own) => world.call(own, 'showLabels', [])).catch(() => {});
  }
}
