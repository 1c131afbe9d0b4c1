import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isControl } from '../../src/protocol/page-tree.ts';
import {
  compact,
  comparable,
  controlsOnly,
  foldFamiliar,
  onlyLines,
  toDepth,
  without,
  wordingOf,
} from '../../src/view/passes/filters.ts';
import { shape } from '../../src/view/passes/shape.ts';
import { element, flat, group, printed, text } from './trees.js';

const SETTINGS = { seed: 11, numRuns: 200 };
const hidden = { states: ['hidden'] };
const cell = (...parts) => group('cell', ...parts);

/** Trees in which every line has words of its own, so that none is dropped for repeating another. */
const trees = fc
  .letrec((tie) => ({
    forest: fc.array(tie('tree'), { maxLength: 4 }),
    tree: fc.oneof(
      { maxDepth: 3 },
      fc.tuple(fc.constantFrom('text', 'text', 'button', 'link', 'img'), fc.boolean()),
      fc.tuple(
        fc.constantFrom('row', 'cell', 'listitem', 'dialog', 'table', 'alert'),
        fc.constant(false),
        tie('forest'),
      ),
    ),
  }))
  .forest.map((roots) => {
    let count = 0;
    const made = ([role, isHidden, children]) => {
      const [words, more] = [`w${++count}w`, isHidden ? hidden : {}];
      if (children) return group(role, ...children.map(made));
      return role === 'text' ? text(words, more) : element(role, words, more);
    };
    return roots.map(made);
  });
const forAllTrees = (check) =>
  fc.assert(
    fc.property(trees, (tree) => void check(tree)),
    SETTINGS,
  );
const wordsIn = (nodes) => (printed(nodes).join().match(/w\d+w/g) ?? []).sort();
const controlsIn = (nodes) =>
  flat(nodes)
    .filter(isControl)
    .map(({ handle }) => handle);

describe('shaping', () => {
  test.each([
    ['text that labels the field beside it', [text('Name:'), element('textbox', 'Name')], ['- textbox "Name"']],
    [
      'but not text that reads like a button',
      [text('Pay'), element('button', 'Pay')],
      ['- text: Pay', '- button "Pay"'],
    ],
    [
      'a picture named like its link',
      [element('link', 'Home', { children: [element('img', 'Home')] })],
      ['- link "Home"'],
    ],
    [
      'a button inside its twin',
      [element('button', 'Bold', { children: [element('button', 'Bold')] })],
      ['- button "Bold"'],
    ],
    ['a list item around one link', [group('listitem', element('link', 'Docs'))], ['- link "Docs"']],
    ['an empty landmark', [element('navigation'), element('canvas')], ['- canvas']],
  ])('drops what says nothing new: %s', (_, nodes, lines) => {
    expect(printed(shape(nodes))).toEqual(lines);
  });

  test('puts a row on one line, with its controls under it', () => {
    const row = group('row', cell(text('a|b')), cell(text('Open')), cell(element('button', 'Ship')));
    expect(printed(shape([row]))).toEqual(['- row: a\\|b | Open', '  - button "Ship"']);
  });

  test('drops a row that only holds another table', () => {
    const inner = element('table', undefined, { children: [group('row', cell(text('a')), cell(text('b')))] });
    expect(printed(shape([group('row', cell(text('Menu')), cell(inner))]))).toEqual([
      '- text: Menu',
      '- table',
      '  - row: a | b',
    ]);
  });

  test('leads a list item with its first words', () => {
    const item = group('listitem', text('Milk'), element('button', 'Remove'));
    expect(printed(shape([item]))).toEqual(['- listitem: Milk', '  - button "Remove"']);
  });

  test('loses no word and no control, and brings no hidden word to light', () => {
    forAllTrees((tree) => {
      const shaped = shape(structuredClone(tree));
      expect(wordsIn(shaped)).toEqual(wordsIn(tree));
      expect(controlsIn(shaped)).toEqual(controlsIn(tree));
      expect(wordsIn(without(shaped, 'hidden'))).toEqual(wordsIn(without(tree, 'hidden')));
    });
  });

  test('splits long text into lines with keys of their own, and never inside a character', () => {
    const words = fc.array(fc.constantFrom('parcel ', 'x', '\n', '東京', '👩‍💻'), { minLength: 600, maxLength: 900 });
    const property = fc.property(words, (parts) => {
      const lines = shape([text(parts.join(''))]);
      expect(lines.length).toBeGreaterThan(1);
      expect(new Set(lines.map(({ key }) => key)).size).toBe(lines.length);
      expect(lines.every(({ value }) => value.isWellFormed())).toBe(true);
      expect(
        lines
          .map(({ value }) => value)
          .join('')
          .replace(/\s/g, ''),
      ).toBe(parts.join('').replace(/\s/g, ''));
    });
    fc.assert(property, { ...SETTINGS, numRuns: 30 });
  });
});

describe('filters', () => {
  const page = [
    element('navigation', undefined, { children: [element('link', 'Home')] }),
    element('main', undefined, {
      children: [
        element('heading', 'One'),
        text('word '.repeat(40)),
        element('img', 'Chart'),
        element('heading', 'Two'),
        element('form', 'Ask', { children: [element('button', 'Go')] }),
      ],
    }),
  ];

  test('-i keeps the controls', () => {
    expect(printed(controlsOnly(page))).toEqual(['- link "Home"', '- button "Go"']);
  });

  test('-i keeps the dialog and the row that tell one control from another', () => {
    const row = { ...group('row', element('button', 'Ship')), value: 'SO-1' };
    const dialog = element('dialog', 'Orders', { children: [text('Pick one'), row] });
    expect(printed(controlsOnly([dialog]))).toEqual(['- dialog "Orders"', '  - row: SO-1', '    - button "Ship"']);
  });

  test('-c drops pictures and groups, and shortens text', () => {
    const lines = printed(compact(page));
    expect(lines.map((line) => line.match(/^- (\w+)/)[1])).toEqual(['link', 'heading', 'text', 'heading', 'button']);
    expect(lines[2]).toMatch(/^.{80,95}…$/);
  });

  test('-d folds what is deeper', () => {
    expect(printed(toDepth(page, 1))).toEqual(['- navigation [folded]', '- main [folded]']);
  });

  test('a line that is picked out keeps those that lead to it', () => {
    expect(printed(onlyLines(page, ({ name }) => name === 'Go'))).toEqual([
      '- main',
      '  - form "Ask"',
      '    - button "Go"',
    ]);
  });

  test('two looks are compared without what is hidden or was passed over', () => {
    const nodes = [
      group('fold'),
      element('form', 'Away', { ...hidden, children: [text('Shown')] }),
      text('No', hidden),
    ];
    expect(printed(comparable(nodes))).toEqual(['- text: Shown']);
  });

  test('-i and -c keep every control, and no filter changes the tree that it is given', () => {
    forAllTrees((tree) => {
      const before = structuredClone(tree);
      for (const filter of [controlsOnly, compact]) expect(controlsIn(filter(tree))).toEqual(controlsIn(tree));
      expect(printed(toDepth(tree, 2)).join('\n')).not.toMatch(/^ {4}/m);
      expect(printed(without(tree, 'hidden')).join()).not.toContain('[hidden]');
      expect(printed(tree)).toEqual(printed(before));
    });
  });

  test('a menu folds only if every line was read before, and none has the focus', () => {
    const links = ['A', 'B', 'C', 'D'].map((name) => element('link', name));
    const read = new Set(links.map(wordingOf));
    const firstLineOf = (role, ...children) =>
      printed(foldFamiliar([element(role, undefined, { children })], (wording) => read.has(wording)))[0];
    expect(firstLineOf('navigation', ...links)).toBe('- navigation [unchanged]');
    expect(firstLineOf('navigation', ...links, element('link', 'A', { states: ['current'] }))).toContain('[unchanged]');
    expect(firstLineOf('navigation', ...links, element('link', 'New'))).toBe('- navigation');
    expect(firstLineOf('navigation', ...links, element('link', 'A', { states: ['focused'] }))).toBe('- navigation');
    expect(firstLineOf('main', ...links)).toBe('- main');
  });
});
