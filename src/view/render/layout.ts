import type { PageNode } from '../../protocol/page-tree.ts';
import { estimateTokens } from '../../text/tokens.ts';
import { anyRef, fitted, lineOf, type RefOf } from '../line.ts';

/** A node in its place in the printed tree. */
export interface Line {
  node: PageNode;
  parent: Line | undefined;
  depth: number;
  /** The index of the first line that is not under this one. */
  end: number;
  index: number;
}

/** The tree in printing order. */
export function linesOf(nodes: PageNode[]): Line[] {
  const lines: Line[] = [];
  const add = (siblings: PageNode[], parent: Line | undefined): void => {
    for (const node of siblings) {
      const line = { node, parent, depth: parent ? parent.depth + 1 : 0, end: 0, index: lines.length };
      lines.push(line);
      if (node.children) add(node.children, line);
      line.end = lines.length;
    }
  };
  add(nodes, undefined);
  return lines;
}

export function ancestorsOf(line: Line): Line[] {
  return line.parent ? [...ancestorsOf(line.parent), line.parent] : [];
}

/** Prints and weighs lines for one budget, in which no single line may take more than half. */
export class Printer {
  private readonly lineLimit: number;

  constructor(
    budget: number,
    private readonly refOf: RefOf,
  ) {
    this.lineLimit = Math.max(20, budget / 2);
  }

  text(node: PageNode, prefix: string, refOf = this.refOf): string {
    return prefix + lineOf(this.bounded(node), refOf);
  }

  cost(node: PageNode, prefix: string): number {
    return estimateTokens(`${this.text(node, prefix, anyRef)}\n`);
  }

  private bounded(node: PageNode): PageNode {
    const { name = '', value = '', url = '' } = node;
    // No character takes more than three tokens, so most lines need no weighing.
    if ((name.length + value.length + url.length) * 3 <= this.lineLimit) return node;
    const share = this.lineLimit / [name, value, url].filter((part) => part.length > 40).length;
    return { ...node, name: fitted(name, share), value: fitted(value, share), url: fitted(url, share) };
  }
}

export const dashAt = (depth: number): string => `${'  '.repeat(depth)}- `;
