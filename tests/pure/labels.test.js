import fc from 'fast-check';
import { expect, test } from 'vitest';
import { namesWhole } from '../../src/text/labels.ts';

const SETTINGS = { seed: 5, numRuns: 300 };

test.each([
  ['save  ALL', 'Save\u00a0all'],
  ["Don't save", 'Don’t save'],
  ['Kenya', '🇰🇪 Kenya +254'],
  ['Kenya', 'Kenya (+254)'],
  ['Kenya', '+254 Kenya'],
  ['Inbox', '📥 Inbox (1,204)'],
  ['Inbox', 'Inbox(99+)'],
  ['Email', 'Email *'],
  ['Email', '* Email:'],
  ['Email', 'Email (required)'],
  ['Save as', 'Save as…'],
  ['Save as...', 'Save as'],
  ['Next', 'Next »'],
  ['Next', 'Next >'],
  ['Back', '← Back'],
  ['Add item', '+ Add item'],
  ['Delete', '🗑️ Delete'],
  ['Copy', 'Copy Ctrl+C'],
  ['›', '›'],
])('%j names %j', (text, label) => {
  expect(namesWhole(text, label)).toBe(true);
});

test.each([
  ['Approved', 'Not approved'],
  ['Sudan', 'South Sudan'],
  ['Guinea', 'Guinea-Bissau'],
  ['Cancel SO-100', 'Cancel SO-1004'],
  ['Size 10', 'Size 100'],
  ['Size', 'Size 10'],
  ['Delete', 'Delete (all)'],
  ['Report', 'Report (2024)'],
  ['C', 'C++'],
  ['C', 'C#'],
  ['A', 'A+'],
  ['A', 'A*'],
  ['NET', '.NET'],
  ['5', '-5'],
  ['5', '+5'],
  ['5', '< 5'],
  ['5', '$5'],
  ['5', '5%'],
  ['18', '18+'],
  ['UTC', 'UTC+1'],
  ['UTC', 'UTC +1'],
  ['★', '★★★'],
  ['👍 Vote', '👎 Vote'],
  ['Copy (2)', 'Copy (3)'],
])('%j does not name %j', (text, label) => {
  expect(namesWhole(text, label)).toBe(false);
});

test('decoration never hides a label, and never hides a further word or digit', () => {
  const word = fc.stringMatching(/^[A-Z][a-z]{2,8}$/);
  const before = fc.constantFrom('', '🇳🇴 ', '+ ', '\ue5cd', '« ');
  const after = fc.constantFrom('', ' (12)', '…', ' *', ' ▾', ' +47');
  const property = fc.property(word, word, fc.nat(999), before, after, (label, other, number, start, end) => {
    expect(namesWhole(label.toUpperCase(), start + label + end)).toBe(true);
    for (const more of [`${other} ${label}`, `${label} ${other}`, `${label} (${other})`, `${label} ${number}`])
      expect(namesWhole(label, start + more + end)).toBe(false);
  });
  fc.assert(property, SETTINGS);
});
