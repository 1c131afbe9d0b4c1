import type { Row } from '../protocol/reading-api.ts';

/** Rows as objects that all have the same keys: in the order of a table's columns, or else as they were met. */
export function recordsOf(rows: Row[]): { columns: string[]; records: Record<string, string>[] } {
  const orders = new Map<string, number>();
  const texts = rows.map(({ cells }) => {
    const named = new Map<string, string>();
    const counts = new Map<string, number>();
    for (const [title, text, order = 0] of cells) {
      let [name, count] = [title, counts.get(title) ?? 1];
      while (named.has(name)) name = `${title} ${++count}`;
      counts.set(title, count);
      named.set(name, text);
      if (!orders.has(name)) orders.set(name, order);
    }
    return named;
  });
  const columns = [...orders].sort(([, a], [, b]) => a - b).map(([name]) => name);
  const records = texts.map((named) => Object.fromEntries(columns.map((name) => [name, named.get(name) ?? ''])));
  return { columns, records };
}

/** A signed number with a currency or a short unit. It has no operator, bracket or cell's name, so nothing in it can run. */
const SIGNED_AMOUNT =
  /^[+-]\p{Zs}?(?:\p{Sc}\p{Zs}?|\p{Lu}{1,3}\p{Sc}?\p{Zs})?[.,]?\d(?:[\d.,'’\p{Zs}]*\d)?(?:[eE][+-]?\d+)?\p{Zs}?(?:[%‰]|\p{Sc}|°?\p{L}{0,4}\.?)$/u;
/** Matches a sign alone, which stands for an empty cell. */
const PLACEHOLDER = /^(?:-+|\+)$/;

const SEPARATORS = { csv: ',', tsv: '\t' };

/** A cell of CSV or TSV. One that begins like a formula gets the mark for text, or a spreadsheet would run it. */
function delimitedCell(text: string, format: keyof typeof SEPARATORS): string {
  const isFormula = /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(text) && !SIGNED_AMOUNT.test(text) && !PLACEHOLDER.test(text);
  const cell = isFormula ? `'${text}` : text;
  return (format === 'csv' ? /[",;\r\n]/ : /["\t\r\n]/).test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

export function csvLines(
  columns: string[],
  records: Record<string, string>[],
  format: keyof typeof SEPARATORS = 'csv',
): string[] {
  return [columns, ...records.map((record) => columns.map((name) => record[name] ?? ''))].map((cells) =>
    cells.map((cell) => delimitedCell(cell, format)).join(SEPARATORS[format]),
  );
}
