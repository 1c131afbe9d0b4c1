import type { Row } from '../protocol/page-api.ts';

/** Rows as objects that all have the same keys, in the order in which the keys were met. */
export function recordsOf(rows: Row[]): { columns: string[]; records: Record<string, string>[] } {
  const columns = [...new Set(rows.flatMap(({ cells }) => cells.map(([name]) => name)))];
  const records = rows.map(({ cells }) => {
    const texts = new Map(cells);
    return Object.fromEntries(columns.map((name) => [name, texts.get(name) ?? '']));
  });
  return { columns, records };
}

/** A signed number with a currency or a short unit. It has no operator, bracket or cell's name, so nothing in it can run. */
const SIGNED_AMOUNT =
  /^[+-]\p{Zs}?(?:\p{Sc}\p{Zs}?|\p{Lu}{1,3}\p{Sc}?\p{Zs})?[.,]?\d(?:[\d.,'’\p{Zs}]*\d)?(?:[eE][+-]?\d+)?\p{Zs}?(?:[%‰]|\p{Sc}|°?\p{L}{0,4}\.?)$/u;
/** Matches a sign alone, which stands for an empty cell. */
const PLACEHOLDER = /^(?:-+|\+)$/;

/** A CSV cell. One that begins like a formula gets the mark for text, or a spreadsheet would run it. */
function csvCell(text: string): string {
  const isFormula = /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(text) && !SIGNED_AMOUNT.test(text) && !PLACEHOLDER.test(text);
  const cell = isFormula ? `'${text}` : text;
  return /[",;\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

export function csvLines(columns: string[], records: Record<string, string>[]): string[] {
  return [columns, ...records.map((record) => columns.map((name) => record[name] ?? ''))].map((cells) =>
    cells.map(csvCell).join(','),
  );
}
