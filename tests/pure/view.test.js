import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { addressFrom } from '../../src/parsers/address.ts';
import { estimateTokens } from '../../src/text/tokens.ts';
import { diffTrees } from '../../src/view/diff/diff.ts';
import { lineOf } from '../../src/view/line.ts';
import { renderChanges } from '../../src/view/render/changes.ts';
import { renderSnapshot } from '../../src/view/render/snapshot.ts';

const SETTINGS = { seed: 3, numRuns: 300 };
const refOf = (handle) => `e${handle}`;
const word = fc.constantFrom('Pay', 'Ann | Open', 'Bob | Open', 'Bob | Sent', 'a rather longer piece of text', '東京');
const line = fc.record({
  role: fc.constantFrom('text', 'button', 'row', 'listitem', 'group', 'dialog', 'heading'),
  words: word,
  states: fc.constantFrom(undefined, undefined, ['checked'], ['expanded']),
  distance: fc.constantFrom(undefined, undefined, -900, 100, 5000),
});
const { forest } = fc.letrec((tie) => ({
  forest: fc.array(tie('tree'), { maxLength: 6 }),
  tree: fc.oneof({ maxDepth: 3 }, fc.tuple(line), fc.tuple(line, tie('forest'))),
}));

let lastKey = 0;
function made({ role, words, states, distance }, children) {
  const key = ++lastKey;
  const said = /text|row|listitem/.test(role) ? { value: words } : { name: words, handle: key };
  return { key, role, ...said, states, distance, children: children?.map((child) => made(...child)) };
}
const trees = forest.map((roots) => roots.map((root) => made(...root)));
const flat = (nodes) => nodes.flatMap((node) => [node, ...flat(node.children ?? [])]);
const wording = (nodes) => nodes.map((node) => [lineOf(node), wording(node.children ?? [])]);

/** What a page may do to its tree: remove, add, move, reword, and render anew. */
function edited(nodes, edits) {
  const root = { children: structuredClone(nodes) };
  for (const [kind, at, from, to, other] of edits) {
    const parents = [root, ...flat(root.children).filter(({ children }) => children)];
    const { children } = parents[at % parents.length];
    const [taken] = kind === 'add' ? [] : children.splice(from % (children.length || 1), 1);
    const rerendered = (node) => ({ ...node, key: ++lastKey, children: node.children?.map(rerendered) });
    if (kind === 'add') children.splice(to, 0, made(other));
    else if (taken && kind === 'move') children.splice(to, 0, taken);
    else if (taken && kind === 'rerender') children.splice(from, 0, rerendered(taken));
    else if (taken && kind === 'reword')
      children.splice(from, 0, { ...taken, value: other.words, states: other.states });
  }
  return root.children;
}
const edits = fc.array(
  fc.tuple(fc.constantFrom('remove', 'add', 'move', 'reword', 'rerender'), fc.nat(), fc.nat(6), fc.nat(6), line),
  { maxLength: 8 },
);

function applied(nodes, changes, parent) {
  const own = changes.filter((change) => change.parent === parent);
  const latest = (node) => ({
    ...(own.find(({ kind, before }) => kind === 'changed' && before === node)?.node ?? node),
    children: applied(node.children ?? [], changes, node),
  });
  const leaves = (node) => own.some(({ kind, before }) => before === node && kind !== 'changed');
  const result = nodes.filter((node) => !leaves(node)).map(latest);
  const arrivals = own.filter(({ index }) => index !== undefined).sort((a, b) => a.index - b.index);
  for (const { kind, index, before, node } of arrivals)
    result.splice(index, 0, kind === 'added' ? node : latest(before));
  return result;
}

describe('a receipt’s changes', () => {
  test('applied to the earlier tree give the later one', () => {
    const holds = (before, after) => expect(wording(applied(before, diffTrees(before, after)))).toEqual(wording(after));
    fc.assert(
      fc.property(trees, edits, (before, steps) => void holds(before, edited(before, steps))),
      SETTINGS,
    );
    fc.assert(
      fc.property(trees, trees, (before, after) => void holds(before, after)),
      SETTINGS,
    );
  });

  test('are none where a tree was only rendered anew', () => {
    const anew = (nodes) =>
      nodes.map((node) => ({ ...node, key: ++lastKey, children: node.children && anew(node.children) }));
    fc.assert(
      fc.property(trees, (tree) => void expect(diffTrees(tree, anew(tree))).toEqual([])),
      SETTINGS,
    );
  });

  test('are printed with every line that is new or changed', () => {
    const property = fc.property(trees, edits, (before, steps) => {
      const changes = diffTrees(before, edited(before, steps));
      const { text } = renderChanges(changes, Number.POSITIVE_INFINITY, refOf);
      const lines = changes.flatMap(({ kind, node }) => ({ added: node && flat([node]), changed: node })[kind] ?? []);
      for (const { role, name, handle, value } of lines) {
        expect(text).toContain(lineOf({ role, name, handle }, refOf));
        expect(text).toContain(value ?? '');
      }
    });
    fc.assert(property, SETTINGS);
  });
});

test('the pages of a snapshot keep to the budget, and together hold every line once', () => {
  const property = fc.property(trees, fc.integer({ min: 150, max: 400 }), (tree, budget) => {
    const keys = [];
    for (let complete = false, first = true; !complete; first = false) {
      const more = first ? {} : { inOrder: true, alreadyShown: new Set(keys) };
      const page = renderSnapshot(tree, { header: 'page t1', budget, refOf, cursor: 'c1', ...more });
      expect(estimateTokens(page.text)).toBeLessThanOrEqual(budget);
      keys.push(...page.shown.map(({ key }) => key));
      complete = page.complete;
    }
    expect(keys.sort()).toEqual(
      flat(tree)
        .map(({ key }) => key)
        .sort(),
    );
  });
  fc.assert(property, SETTINGS);
});

test('no text breaks out of its line, or passes for a ref', () => {
  const text = fc
    .array(fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\n', '\r', '\u2028', '"', '[ref=e1]')))
    .map((parts) => parts.join(''));
  const property = fc.property(text, text, (name, value) => {
    expect(lineOf({ role: 'button', name, value }, refOf)).not.toMatch(/[\n\r\u2028\u2029]|\[ref=e\d/);
  });
  fc.assert(property, SETTINGS);
});

test.each([
  ['example.com/a?b', 'https://example.com/a?b'],
  [' localhost:3000 ', 'http://localhost:3000/'],
  ['127.0.0.1:8080/x', 'http://127.0.0.1:8080/x'],
  ['[::1]:3000', 'http://[::1]:3000/'],
  ['shop.test', 'http://shop.test/'],
  ['example.com:80', 'http://example.com/'],
  ['localhost:443', 'https://localhost/'],
  ['about:blank', 'about:blank'],
])('the address %j means %s', (typed, url) => {
  expect(addressFrom(typed)).toBe(url);
});

test.each([['two words'], ['./page.html'], ['C:\\page.html'], ['']])('%j is no address', (typed) => {
  expect(() => addressFrom(typed)).toThrow('is no address');
});
