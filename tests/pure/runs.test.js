import { expect, test } from 'vitest';
import { wordingOf } from '../../src/view/passes/filters.ts';
import { foldAddedRuns, foldFamiliarRuns, foldMinorRuns, pairOf } from '../../src/view/passes/runs.ts';
import { element, printed, text } from './trees.js';

const named = (role, names, more) => names.split(' ').map((name) => element(role, name, more));

test('an editor’s tools fold, and other rows of buttons do not', () => {
  const tools = named('button', 'Add Bold Italic Code Link Quote List');
  expect(printed(foldMinorRuns([...tools, element('textbox', 'Body')]))).toEqual([
    '- button "Add"',
    '- group [folded]: 6 buttons that format text; find gives one',
    '- textbox "Body"',
  ]);
  expect(foldMinorRuns(tools)).toEqual(tools);
});

test('shapes that nothing tells apart fold after the first two, also among added lines', () => {
  const shapes = named('clickable', 'land '.repeat(30).trim(), { states: ['guessed'] });
  const changes = foldAddedRuns(shapes.map((node, index) => ({ kind: 'added', node, index })));
  expect(printed(changes.map(({ node }) => node)).slice(1)).toEqual([
    '- clickable "land" [guessed]',
    '- group [folded]: 28 more like these; snapshot lists them',
  ]);
  const countries = named('clickable', 'A B C D E F G H I J');
  expect(foldMinorRuns(countries)).toEqual(countries);
});

test('links fold only in the order in which they were read, and on a page that has something new', () => {
  const menu = named('link', 'A B C D E F G H I J');
  const read = new Set(menu.flatMap((node, index) => [wordingOf(node), pairOf(menu[index - 1] ?? text(''), node)]));
  const content = ['one', 'two', 'three', 'four'].map((words) => text(words));
  const linesOf = (nodes) => printed(foldFamiliarRuns(nodes, (wording) => read.has(wording)));
  expect(linesOf([...menu, ...content])[0]).toBe('- group [unchanged]: 10 lines, link "A" to link "J"');
  expect(linesOf([...menu.filter((_, index) => index % 2), ...content])).toHaveLength(9);
  expect(linesOf(menu)).toHaveLength(10);
});
