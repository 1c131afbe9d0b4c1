import type { PageNode } from '../protocol/page-tree.ts';
import { shortened } from '../text/shorten.ts';
import { counted, mentionInRecord, quoted } from './line.ts';

const NAMED_OPTIONS = 25;

/** An element with the ref that it had when it was acted on. A navigation may have ended that ref since. */
export interface NamedElement {
  node: PageNode;
  ref: string;
  /** It was rendered in place of the element that the ref was given for. */
  rerendered?: true;
}

/** How a receipt names an element that was acted on: `button "Save" [ref=e3] in "SO-1041"`. */
export function elementText({ node, ref, rerendered }: NamedElement): string {
  return mentionInRecord(node, () => ref) + (rerendered ? ' (rendered anew)' : '');
}

/** A field's value, or for a secret its length. */
export function valueText(value: string | { length: number }): string {
  return typeof value === 'string' ? quoted(shortened(value, 200)) : counted(value.length, 'character');
}

/** The labels of a list's options. */
export function optionsText(labels: string[]): string {
  const named = labels.slice(0, NAMED_OPTIONS).map((label) => quoted(shortened(label, 60)));
  return named.join(', ') + (labels.length > NAMED_OPTIONS ? ` and ${labels.length - NAMED_OPTIONS} more` : '');
}
