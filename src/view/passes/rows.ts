// A table's row as one line, `a | b | c`, on which each value keeps its column.
import { hasState, type PageNode } from '../../protocol/page-tree.ts';
import { CELL_ROLES, FIELD_ROLES, roleSet } from '../../protocol/roles.ts';
import { shortened } from '../../text/shorten.ts';

/** Roles that show a cell to be part of a layout. */
const LAYOUT_ROLES = roleSet('table', 'row', 'heading', 'iframe', 'form', 'fold');
const MOST_PARTS = 12;
const LONGEST_NAME = 40;

/** What a cell holds: its words, and the elements that get lines under the row. */
interface Content {
  parts: PageNode[];
  hasWords: boolean;
  elements: number;
}

/** Whether a cell holds a whole layout, which is no value to put on a row's line. */
function isLayoutCell({ children = [] }: PageNode): boolean {
  return children.length > MOST_PARTS || children.some(({ role }) => LAYOUT_ROLES.has(role));
}

/** Makes a row's cells its value, and leaves it their elements as children. Says whether it is a row of values. */
export function foldRow(row: PageNode): boolean {
  const cells = row.children ?? [];
  if (!row.tabular && cells.some(isLayoutCell)) return false;
  const isShown = (part: PageNode): boolean => hasState(part, 'hidden') === hasState(row, 'hidden');
  const isWords = (part: PageNode): boolean => part.role === 'text' && isShown(part);
  const isElement = (part: PageNode): boolean => part.role !== 'text' && part.role !== 'fold' && isShown(part);
  const contents = cells.map((cell): Content => {
    const isPlain = CELL_ROLES.has(cell.role) && cell.handle === undefined;
    const repeated: PageNode[] = cell.value ? [{ key: 0, role: 'text', value: cell.value, states: row.states }] : [];
    const parts = isPlain ? (cell.children ?? repeated) : [cell];
    return { parts, hasWords: parts.some(isWords), elements: parts.filter(isElement).length };
  });
  const namesElements = !isPlacedByOrder(contents);
  const texts = contents.map(({ parts, hasWords }) =>
    parts
      .flatMap((part) => {
        if (isWords(part)) return part.value ?? '';
        const isNamed =
          namesElements || (hasWords && part.role !== 'button' && !FIELD_ROLES.has(part.role) && part.name);
        return row.tabular && isElement(part) && isNamed ? standInFor(part) : [];
      })
      .join(' ')
      .replaceAll('|', '\\|'),
  );
  while (texts.at(-1) === '') texts.pop();
  row.value = texts.join(' | ').replace(/ {2}/g, ' ').trim() || undefined;
  row.children = contents.flatMap(({ parts }) => parts.filter((part) => !isWords(part)));
  return true;
}

/** Whether the elements under a row fill its blank places in their order, so that its line need not name them. */
function isPlacedByOrder(contents: Content[]): boolean {
  const blanks = contents.filter(({ hasWords }) => !hasWords);
  if (blanks.every(({ elements }) => elements === 0)) return true;
  const last = contents.findLast(({ elements }) => elements > 0);
  return contents.every((cell) => cell === last || cell.elements === (cell.hasWords ? 0 : 1));
}

/** What stands for an element on its row's line. A field's value does not, or each entry would change the row too. */
function standInFor({ role, name }: PageNode): string {
  return name && !FIELD_ROLES.has(role) ? shortened(name, LONGEST_NAME) : `[${role}]`;
}
