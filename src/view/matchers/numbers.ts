// Numbers as people write them, compared by their digits, so that no long one is rounded.

export interface Amount {
  negative: boolean;
  /** The digits with their separators. */
  figure: string;
  /** A currency or a unit, such as `$`, `%` or `kg`. */
  unit: string;
}

type DecimalMark = '.' | ',';

const AMOUNT =
  /^(\()?([-+])? ?(\p{Lu}{0,3}\p{Sc}|\p{Lu}{3}(?: |(?=-[\d']+\.\d))|kr\.? ?)? ?([-+])?(\d(?:[\d.,' ]*\d)?[.,]?|[.,]\d+) ?(\p{Sc}|%|°?\p{L}{1,12}\.?)?(-)?(\))?$/u;
/** Matches the suffixes that multiply a number, where other letters only name its unit. */
const MAGNITUDE = /^(k|K|M|B|bn|mn|thousand|million|billion)$/;

export function amountIn(text: string): Amount | undefined {
  const plain = text
    .normalize('NFKC')
    .replace(/\s+/g, ' ')
    .replace(/[\u2212\u2013]/g, '-')
    .replace(/’/g, "'");
  const [, opens, sign, before = '', innerSign, figure, after = '', endSign, closes] = AMOUNT.exec(plain.trim()) ?? [];
  if (!figure || Boolean(opens) !== Boolean(closes) || MAGNITUDE.test(after)) return undefined;
  if (valuesOf(figure).length === 0) return undefined;
  const negative = /[1-9]/.test(figure) && (Boolean(opens) || [sign, innerSign, endSign].includes('-'));
  return { negative, figure, unit: (before + after).trim().toLowerCase() };
}

/** The figure in its shortest form, if it is well written with this decimal mark. */
function valueWith(mark: DecimalMark, figure: string): string | undefined {
  const [whole = '', fraction = '', ...more] = figure.split(mark);
  const isGrouped = /^\d*$|^[1-9]\d{0,2}(?:(\D)\d{3}(?:\1\d{3})*|(?:,\d\d)+,\d{3})$/.test(whole);
  if (more.length > 0 || !isGrouped || /\D/.test(fraction)) return undefined;
  return `${whole.replace(/\D/g, '').replace(/^0+/, '')}.${fraction.replace(/0+$/, '')}`;
}

/** A figure's readings, the one with a decimal point first. "1.500" has two. */
function valuesOf(figure: string): { mark: DecimalMark; value: string }[] {
  return (['.', ','] as const).flatMap((mark) => {
    const value = valueWith(mark, figure);
    return value === undefined ? [] : { mark, value };
  });
}

/** Whether a field that shows `held` has the number that was entered. */
export function isSameAmount(held: Amount, entered: Amount): boolean {
  const unitsAgree = !held.unit || !entered.unit || held.unit.includes(entered.unit);
  if (held.negative !== entered.negative || !unitsAgree) return false;
  // Zeros before a code, such as a postal one, are a part of it.
  if (/^0\d{3,}$/.test(entered.figure) && !held.figure.replace(/\D/g, '').startsWith(entered.figure)) return false;
  const readings = valuesOf(held.figure);
  // A comma before three digits is taken for grouping, so that "1.250" which became "1,250" has changed.
  const values = readings.length === 2 && held.figure.includes(',') ? readings.slice(0, 1) : readings;
  const meant = valuesOf(entered.figure);
  // Only a field that plainly has a decimal comma reads the entry that way.
  const usesComma = readings.length === 1 && readings[0]?.mark === ',';
  return (usesComma ? meant : meant.slice(0, 1)).some(({ value }) => values.some((read) => read.value === value));
}
