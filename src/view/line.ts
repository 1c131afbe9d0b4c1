import type { PageNode } from '../protocol/page-tree.ts';
import { shortened } from '../text/shorten.ts';
import { estimateTokens } from '../text/tokens.ts';

export { shortened };

/** Gives the ref to print for a handle. */
export type RefOf = (handle: number) => string;

/** A ref of the usual length, for weighing a line without spending one on it. */
export const anyRef: RefOf = () => 'e1234';

/** Controls, line separators, and the invisible characters that can hide or reorder words. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;
const NEEDS_CARE = new RegExp(`${UNPRINTABLE.source}|ref=`, 'u');

/** Text that is on one line already, such as JSON. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, ' ').replace(/ref=(?=e\d)/g, 'ref\\=');
}

/** Page text on one line, where it can pass neither for a line of ours nor for a ref. */
export function plain(text: string): string {
  if (!NEEDS_CARE.test(text)) return text;
  return /[\n\t]/.test(text) ? quoted(text) : printable(text);
}

export function quoted(text: string): string {
  const json = JSON.stringify(text);
  return NEEDS_CARE.test(json) ? printable(json) : json;
}

/** The start of `text` that fits in `tokens`. */
export function fitted(text: string, tokens: number): string {
  let kept = text;
  for (let cost = estimateTokens(kept); cost > tokens && kept.length > 1; cost = estimateTokens(kept)) {
    kept = shortened(kept, Math.max(1, Math.floor((kept.length * tokens * 0.97) / cost)));
  }
  return kept;
}

/** How a sentence names an element: `button "Save" [ref=e3]`. */
export function mention(node: PageNode, refOf?: RefOf): string {
  const label = node.name ?? (node.role === 'text' || node.role === 'row' ? node.value : undefined);
  const name = label ? ` ${quoted(shortened(label, 80))}` : '';
  const ref = refOf && node.handle !== undefined ? ` [ref=${refOf(node.handle)}]` : '';
  return `${node.role}${name}${ref}`;
}

/** The same, with the record that tells it from others of that name. */
export function mentionInRecord(node: PageNode, refOf?: RefOf): string {
  const record =
    node.record && !node.name?.toLowerCase().includes(node.record.toLowerCase()) ? ` in ${quoted(node.record)}` : '';
  return mention(node, refOf) + record;
}

/** A node's own line, without its dash or indentation. */
export function lineOf(node: PageNode, refOf?: RefOf): string {
  let line: string = node.role;
  if (node.name) line += ` ${quoted(node.name)}`;
  if (refOf && node.handle !== undefined) line += ` [ref=${refOf(node.handle)}]`;
  if (node.states) for (const state of node.states) line += ` [${state}]`;
  if (node.url) line += ` [url=${plain(node.url)}]`;
  if (node.box) {
    const { left, top, right, bottom } = node.box;
    line += ` [box=${[left, top, right - left, bottom - top].map(Math.round).join(',')}]`;
  }
  return node.value ? `${line}: ${plain(node.value)}` : line;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
