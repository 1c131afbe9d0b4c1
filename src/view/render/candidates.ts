import { nodesWhere, type PageNode } from '../../protocol/page-tree.ts';
import { mention, mentionInRecord, type RefOf } from '../line.ts';

/** Names each candidate. Those that would read alike are told apart by the line before them on the page. */
export function describeCandidates(candidates: PageNode[], page: PageNode[], refOf: RefOf): string[] {
  const wordings = candidates.map((node) => mentionInRecord(node));
  const lines = nodesWhere(page, () => true);
  return candidates.map((node, index) => {
    const readsAlike = wordings.some((wording, other) => other !== index && wording === wordings[index]);
    const previous = readsAlike ? lines[lines.findIndex(({ key }) => key === node.key) - 1] : undefined;
    return mentionInRecord(node, refOf) + (previous ? `, after ${mention(previous)}` : '');
  });
}
