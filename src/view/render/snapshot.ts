import type { PageNode } from '../../protocol/page-tree.ts';
import { DIALOG_ROLES } from '../../protocol/roles.ts';
import { estimateTokens } from '../../text/tokens.ts';
import { roomIn } from '../budget.ts';
import { counted, mention, type RefOf } from '../line.ts';
import { ancestorsOf, dashAt, type Line, linesOf, Printer } from './layout.ts';
import { chooseByRank, Selection } from './rank.ts';

export interface SnapshotOptions {
  header: string;
  budget: number;
  refOf: RefOf;
  /** The name under which the rest can be asked for. */
  cursor: string;
  /** Take lines from the top, not by their place on screen. */
  inOrder?: boolean;
  /** The keys of the lines that earlier pages of this snapshot showed. */
  alreadyShown?: ReadonlySet<number>;
}

export interface Snapshot {
  text: string;
  shown: PageNode[];
  complete: boolean;
}

const FOOTER_TOKENS = 40;

/** A tree as text within a budget, saying what it left out and how to get it. */
export function renderSnapshot(nodes: PageNode[], options: SnapshotOptions): Snapshot {
  const { header, budget, alreadyShown } = options;
  const printer = new Printer(budget, options.refOf);
  const lines = linesOf(dialogsFirst(nodes));
  const wanted = lines.filter(({ node }) => !alreadyShown?.has(node.key));
  const chosen = Number.isFinite(budget) ? choose(lines, wanted, printer, options) : wanted;
  const body = alreadyShown ? continuation(chosen, printer) : chosen.map((l) => printer.text(l.node, dashAt(l.depth)));
  const complete = chosen.length === wanted.length;
  const footer = complete ? [] : [footerFor(wanted, new Set(chosen), options.cursor)];
  if (wanted.length === 0) body.push('(nothing to show)');
  return { text: [header, ...body, ...footer].join('\n'), shown: chosen.map(({ node }) => node), complete };
}

function dialogsFirst(nodes: PageNode[]): PageNode[] {
  const dialogs: PageNode[] = [];
  const withoutDialogs = (siblings: PageNode[]): PageNode[] => {
    const before = dialogs.length;
    const kept: PageNode[] = [];
    for (const node of siblings) {
      // A dialog in a frame covers that frame alone, so it stays there.
      const children = node.children && node.role !== 'iframe' && !DIALOG_ROLES.has(node.role) ? node.children : [];
      const rest = children.length > 0 ? withoutDialogs(children) : children;
      if (DIALOG_ROLES.has(node.role)) dialogs.push(node);
      else kept.push(rest === children ? node : { ...node, children: rest });
    }
    return dialogs.length === before ? siblings : kept;
  };
  const rest = withoutDialogs(nodes);
  return [...dialogs, ...rest];
}

function choose(lines: Line[], wanted: Line[], printer: Printer, options: SnapshotOptions): Line[] {
  const costs = new Map<Line, number>();
  const costOf = (line: Line): number => {
    if (!costs.has(line)) costs.set(line, printer.cost(line.node, dashAt(line.depth)));
    return costs.get(line) ?? 0;
  };
  const headerTokens = estimateTokens(options.header);
  let total = headerTokens;
  const fits = (line: Line): boolean => {
    total += costOf(line);
    return line.node.role !== 'fold' && total <= roomIn(options.budget);
  };
  if (!options.alreadyShown && wanted.every(fits)) return wanted;

  const room = roomIn(options.budget) - headerTokens - FOOTER_TOKENS;
  const content = wanted.filter(({ node }) => node.role !== 'fold');
  const selection = new Selection(lines, costOf);
  if (!options.inOrder) chooseByRank(selection, lines, room);
  if (selection.chosen.size === 0) selection.take(content, room);
  const chosen = content.filter((line) => selection.chosen.has(line));
  // Even the smallest budget moves a cursor on.
  return chosen.length === 0 && options.alreadyShown ? content.slice(0, 1) : chosen;
}

/** A later page's lines. Those whose parents were on an earlier page stand under a note of where they belong. */
function continuation(chosen: Line[], printer: Printer): string[] {
  const printed = new Set(chosen);
  const output: string[] = [];
  let place = '';
  for (const line of chosen) {
    const above = ancestorsOf(line);
    if (!line.parent || !printed.has(line.parent)) {
      const here = above.map(({ node }) => mention(node)).join(' > ');
      if (here && here !== place) output.push(`… in ${here}:`);
      place = here;
    }
    output.push(printer.text(line.node, dashAt(line.depth)));
  }
  return output;
}

function footerFor(wanted: Line[], chosen: Set<Line>, cursor: string): string {
  const left = wanted.filter((line) => !chosen.has(line)).map(({ node }) => node);
  const sides = {
    above: left.filter(({ distance = 0 }) => distance < 0),
    'on screen': left.filter(({ distance }) => !distance),
    below: left.filter(({ distance = 0 }) => distance > 0),
  };
  const parts = Object.entries(sides).flatMap(([side, nodes]) => (nodes.length ? `${amountOf(nodes)} ${side}` : []));
  return `… ${parts.join(', ')}: snapshot --more ${cursor}, or find <text>`;
}

function amountOf(nodes: PageNode[]): string {
  const sum = (amount: (node: PageNode) => number): number => nodes.reduce((total, node) => total + amount(node), 0);
  const rows = sum(({ role, folded }) => folded?.rows ?? (role === 'row' ? 1 : 0));
  const screens = Math.round(sum(({ folded }) => folded?.pixels ?? 0) / 800);
  if (!nodes.some(({ folded }) => folded)) return counted(nodes.length, 'more line');
  if (rows > 5 && rows > screens * 5) return `about ${rows} more rows`;
  return screens > 1 ? `about ${screens} more screens` : 'more';
}
