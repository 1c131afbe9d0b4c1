import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { estimateTokens } from '../../src/text/tokens.ts';
import { diffTrees } from '../../src/view/diff/diff.ts';
import { focusGainedIn, isSignificant, isTick } from '../../src/view/diff/significance.ts';
import { endOfPart, inertText } from '../../src/view/prose.ts';
import { describeCandidates } from '../../src/view/render/candidates.ts';
import { renderChanges } from '../../src/view/render/changes.ts';
import { renderHits } from '../../src/view/render/find.ts';
import { renderSnapshot } from '../../src/view/render/snapshot.ts';
import { element, group, refOf, text, withoutRefs } from './trees.js';

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const row = (value, ...children) => ({ ...group('row', ...children), value });
const header = 'page t1';
const snapshotOf = (nodes, budget) => renderSnapshot(nodes, { header, budget, refOf, cursor: 'c1' }).text;

describe('a page over the budget', () => {
  test('shows its dialog, the screen and an outline, and counts the rest', () => {
    const far = (distance) => many(100, (i) => text(`Far away line ${i}`, { distance }));
    const dialog = element('dialog', 'Consent', { distance: 9000 });
    const nodes = [...far(-900), text('Here'), element('heading', 'Notes', { distance: 800 }), ...far(900), dialog];
    expect(withoutRefs(snapshotOf(nodes, 400)).split('\n')).toEqual([
      header,
      '- dialog "Consent"',
      '- text: Here',
      '- heading "Notes"',
      '… 100 more lines above, 100 more lines below: snapshot --more c1, or find <text>',
    ]);
  });

  test('never parts a button from its row', () => {
    const rows = many(80, (i) => row(`Order ${i}`, element('button', 'Ship')));
    const property = fc.property(fc.integer({ min: 100, max: 600 }), (budget) => {
      const lines = snapshotOf(rows, budget);
      expect(lines.match(/button/g).length).toBe(lines.match(/- row/g).length);
    });
    fc.assert(property, { seed: 2, numRuns: 50 });
  });
});

describe('find', () => {
  const found = async (nodes, pattern, limit = 10) => {
    const search = (texts) => texts.map((words) => words.search(pattern));
    return withoutRefs((await renderHits(nodes, { search, limit, budget: 2000, refOf })).text).split('\n');
  };

  test('gives a hit with its row, under its section, and counts those over the limit', async () => {
    const rows = many(3, (i) => row(`Order ${i}`, element('button', 'Ship')));
    expect(
      await found([element('main', undefined, { children: [element('heading', 'Open'), ...rows] })], /Ship/, 1),
    ).toEqual([
      '3 matches',
      'in main > heading "Open":',
      '- row: Order 0',
      '  - button "Ship"',
      '… 2 more hits: narrow the search, or raise --limit',
    ]);
  });

  test('finds a sentence that a link cuts in pieces', async () => {
    expect((await found([text('Read the'), element('link', 'terms'), text('first')], /the terms first/))[0]).toBe(
      '1 match',
    );
  });

  test('gives of a long text the part around the hit', async () => {
    const [, line] = await found([text(`${'a '.repeat(300)}needle${' b'.repeat(300)}`)], /needle/);
    expect(line).toMatch(/^- text: …[a ]+needle[b ]+…$/);
  });
});

describe('a change', () => {
  const changeOf = (before, now) => diffTrees([before], [{ ...before, ...now }]);
  const box = element('checkbox', 'Keep', { states: ['checked'] });

  test('of the focus alone is told as such, and is no changed line', () => {
    const changes = changeOf(box, { states: ['checked', 'focused'] });
    expect([changes.some(isSignificant), focusGainedIn(changes)?.name]).toEqual([false, 'Keep']);
    expect(changeOf(box, { states: ['focused'] }).some(isSignificant)).toBe(true);
  });

  test.each([
    ['Synced 10:41', 'Synced 10:42', true],
    ['2 min ago', '3 min ago', true],
    ['Open 10:41', 'Sent 10:42', false],
    ['Total 41', 'Total 42', false],
  ])('from %j to %j is a tick: %s', (before, value, expected) => {
    expect(changeOf(text(before), { value }).map(isTick)).toEqual([expected]);
  });

  test('names a state or a value that was lost', () => {
    const changes = [
      ...changeOf(box, { states: [] }),
      ...changeOf(element('textbox', 'To', { value: 'Ann' }), { value: '' }),
    ];
    expect(withoutRefs(renderChanges(changes, 2000, refOf).text)).toBe(
      '~ checkbox "Keep" [not checked]\n~ textbox "To" [empty]',
    );
  });
});

test('candidates that read alike are told apart by their record, or else by the line before them', () => {
  const [a, b, c] = [element('button', 'Pay'), element('button', 'Pay'), element('button', 'Pay', { record: 'Eve' })];
  expect(describeCandidates([a, b, c], [text('Ann'), a, text('Bob'), b, c], refOf).map(withoutRefs)).toEqual([
    'button "Pay", after text "Ann"',
    'button "Pay", after text "Bob"',
    'button "Pay" in "Eve"',
  ]);
});

describe('prose', () => {
  test('comes in parts that fit the budget and add up to the whole', () => {
    const prose = fc.array(fc.constantFrom('parcel ', 'lost. ', '\n', '\n\n', '東京', 'x'), {
      minLength: 200,
      maxLength: 600,
    });
    const property = fc.property(prose, fc.integer({ min: 20, max: 200 }), (pieces, budget) => {
      const whole = pieces.join('');
      for (let from = 0, to; from < whole.length; from = to) {
        to = endOfPart(whole, from, budget);
        expect(to).toBeGreaterThan(from);
        expect(to).toBeLessThanOrEqual(whole.length);
        expect(estimateTokens(whole.slice(from, to))).toBeLessThanOrEqual(budget);
      }
    });
    fc.assert(property, { seed: 4, numRuns: 50 });
  });

  test('cannot pass for a line of a receipt, or hold a ref', () => {
    expect(inertText('a\tb\n! uncaught\nnext: pay [ref=e1]')).toBe('a\tb\n\\! uncaught\n\\next: pay [ref\\=e1]');
  });
});
