import { isControl, type PageNode } from '../../protocol/page-tree.ts';
import { RECORD_ROLES } from '../../protocol/roles.ts';
import { estimateTokens } from '../../text/tokens.ts';
import { roomIn } from '../budget.ts';
import { anyRef, counted, mention, type RefOf } from '../line.ts';
import { ancestorsOf, dashAt, type Line, linesOf, Printer } from './layout.ts';

export interface FindOptions {
  /** For each text, where the match begins, or -1. */
  search(texts: string[]): Promise<number[]>;
  limit: number;
  budget: number;
  refOf: RefOf;
}

const MOST_GRIDS = 3;
const EXCERPT_LENGTH = 240;
const wordsOf = ({ name, value }: PageNode): string => (name && value ? `${name} ${value}` : (name ?? value ?? ''));
const isProse = (line: Line | undefined): line is Line => line?.node.role === 'text' || line?.node.role === 'link';

/** The lines that match, each with its row or list item, under the section that it is in. */
export async function renderHits(nodes: PageNode[], options: FindOptions): Promise<{ text: string; count: number }> {
  const lines = linesOf(nodes);
  const hits = await hitsIn(lines, options.search);
  const printer = new Printer(options.budget, options.refOf);
  const headings = lines.filter(({ node }) => node.role === 'heading');
  const printed = new Set<Line>();
  const output: string[] = [];
  const doubts = undrawnIn(lines, options.refOf);
  let room = roomIn(options.budget) - 30 - estimateTokens(doubts.join('\n'));
  let lastSection = '';
  let shown = 0;
  for (const hit of [...hits.keys()].slice(0, options.limit)) {
    const group = groupAround(hit, lines).filter((line) => !printed.has(line));
    const top = Math.min(...groupAround(hit, lines).map(({ depth }) => depth));
    const entries = group.map((line) => [excerpt(line.node, hits.get(line) ?? 0), dashAt(line.depth - top)] as const);
    const section = sectionOf(group[0] ?? hit, headings);
    const title = (refOf: RefOf): string =>
      `in ${section.map((node) => mention(node, refOf)).join(' > ') || 'the page'}:`;
    const sectionKey = section.map(({ key }) => key).join();
    const isNewSection = group.length > 0 && sectionKey !== lastSection;
    room -= entries.reduce(
      (sum, entry) => sum + printer.cost(...entry),
      isNewSection ? estimateTokens(title(anyRef)) : 0,
    );
    if (room < 0) break;
    if (isNewSection) output.push(title(options.refOf));
    if (isNewSection) lastSection = sectionKey;
    output.push(...entries.map((entry) => printer.text(...entry)));
    for (const line of group) printed.add(line);
    shown++;
  }
  const total = `${hits.size} ${hits.size === 1 ? 'match' : 'matches'}`;
  const bound = shown === options.limit ? '--limit' : 'the budget';
  const footer =
    shown < hits.size ? [`… ${counted(hits.size - shown, 'more hit')}: narrow the search, or raise ${bound}`] : [];
  return { text: [total, ...output, ...footer, ...doubts].join('\n'), count: hits.size };
}

/** A line for each grid of which only a part is in the page, and so was searched. */
function undrawnIn(lines: Line[], refOf: RefOf): string[] {
  const partsOf = ({ node }: Line): string[] => node.states?.filter((state) => state.startsWith('drawn ')) ?? [];
  return lines
    .filter((line) => partsOf(line).length > 0)
    .slice(0, MOST_GRIDS)
    .map(
      (line) =>
        `… only a part of ${mention(line.node, refOf)} was searched (${partsOf(line).join(', ')}): extract it with --scroll`,
    );
}

/** Each matching line with the place of its match. A sentence that a link cuts in pieces is also searched whole. */
async function hitsIn(lines: Line[], search: FindOptions['search']): Promise<Map<Line, number>> {
  const own = await search(lines.map(({ node }) => wordsOf(node)));
  const joined = await search(
    lines.map((line, index) => {
      const run = isProse(line) ? lines.slice(index, index + 3) : [];
      const end = run.findIndex((next, offset) => !isProse(next) || own[index + offset] !== -1);
      const pieces = end < 0 ? run : run.slice(0, end);
      return pieces.some(({ node }) => node.role === 'link') ? pieces.map(({ node }) => wordsOf(node)).join(' ') : '';
    }),
  );
  const hits = new Map<Line, number>();
  for (const line of lines) {
    const { length } = wordsOf(line.node);
    const at = [own[line.index] ?? -1, joined[line.index] ?? -1].find((place) => place >= 0 && place < length);
    if (at !== undefined) hits.set(line, at);
  }
  return hits;
}

/** The hit's record; or, outside one, the hit with the neighbours that make sense of it. */
function groupAround(hit: Line, lines: Line[]): Line[] {
  const record = [...ancestorsOf(hit), hit].findLast(({ node }) => RECORD_ROLES.has(node.role));
  if (record)
    return record.end - record.index <= 12 ? lines.slice(record.index, record.end) : [...new Set([record, hit])];
  if (hit.node.role === 'option' && hit.parent?.node.role === 'combobox') return [hit.parent, hit];
  const group = [hit];
  const before = lines[hit.index - 1];
  const leads = before?.node.role === 'text' && hit.node.record && before.node.value?.includes(hit.node.record);
  if (before && leads && before.parent === hit.parent) group.unshift(before);
  if (hit.node.role === 'link' || hit.node.role === 'button') return group;
  for (const next of lines.slice(hit.index + 1, hit.index + 4)) {
    if (next.depth < hit.depth || (next.depth === hit.depth && !isControl(next.node))) break;
    group.push(next);
  }
  return group;
}

/** The innermost container that can be scoped to, and the last heading in it before the line. */
function sectionOf(line: Line, headings: Line[]): PageNode[] {
  const container = ancestorsOf(line).findLast(
    ({ node }) => node.handle !== undefined && (node.name || node.role !== 'table'),
  );
  const heading = line.node.role === 'heading' ? undefined : headings.findLast(({ end }) => end <= line.index);
  const section = [container, heading && heading.index > (container?.index ?? -1) ? heading : undefined];
  return section.flatMap((entry) => entry?.node ?? []);
}

function excerpt(node: PageNode, at: number): PageNode {
  const { value } = node;
  if (!value || value.length <= EXCERPT_LENGTH || node.role === 'row') return node;
  const from = Math.max(0, Math.min(at - (node.name?.length ?? 0) - 80, value.length - EXCERPT_LENGTH));
  const to = from + EXCERPT_LENGTH;
  return { ...node, value: `${from > 0 ? '…' : ''}${value.slice(from, to)}${to < value.length ? '…' : ''}` };
}
