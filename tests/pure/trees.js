// Page trees for the tests that need no browser.
import { lineOf } from '../../src/view/line.ts';
import { dashAt, linesOf } from '../../src/view/render/layout.ts';

let lastKey = 0;

export const refOf = (handle) => `e${handle}`;
export const text = (value, more) => ({ key: ++lastKey, role: 'text', value, ...more });
/** A line without a ref, such as a row. */
export const group = (role, ...children) => ({ key: ++lastKey, role, children });
/** A line with a ref. */
export const element = (role, name, more) => ({ key: ++lastKey, handle: lastKey, role, name, ...more });
export const flat = (nodes) => nodes.flatMap((node) => [node, ...flat(node.children ?? [])]);
/** The lines as a snapshot prints them, without refs. */
export const printed = (nodes) => linesOf(nodes).map(({ node, depth }) => dashAt(depth) + lineOf(node));
export const withoutRefs = (lines) => lines.replace(/ \[ref=e\d+\]/g, '');
