// The labels of each document or shadow root, by the id that they are for.

interface LabelIndex {
  byId: Map<string, HTMLLabelElement[]>;
  /** Hears of the first change that may have made the index wrong. */
  observer: MutationObserver;
}

const indexes = new WeakMap<Node, LabelIndex>();

export function labelsFor(root: Node, id: string): HTMLLabelElement[] {
  if (indexes.get(root)?.observer.takeRecords().length) forget(root);
  return (indexes.get(root) ?? indexed(root)).byId.get(id) ?? [];
}

function forget(root: Node): void {
  indexes.get(root)?.observer.disconnect();
  indexes.delete(root);
}

function indexed(root: Node): LabelIndex {
  const index: LabelIndex = { byId: new Map(), observer: new MutationObserver(() => forget(root)) };
  for (const label of (root as ParentNode).querySelectorAll<HTMLLabelElement>('label[for]'))
    index.byId.get(label.htmlFor)?.push(label) ?? index.byId.set(label.htmlFor, [label]);
  index.observer.observe(root, { subtree: true, childList: true, attributeFilter: ['for'] });
  indexes.set(root, index);
  return index;
}
