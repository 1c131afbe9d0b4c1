/** How a field's value stands to the text that was entered. */
export type Likeness = 'same' | 'reformatted' | 'different';

const essenceOf = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s\p{P}\p{Sc}\p{Sm}\u200b\ufeff]/gu, '');

const numberIn = (text: string): number =>
  /^\s*[-+\p{Sc}]*[\d,. ]+%?\s*$/u.test(text) ? Number(text.replace(/[^\d.-]/g, '')) : Number.NaN;

/** A field may add to a text, and change its case, spacing and punctuation. It may not lose any, or keep the old. */
export function likenessOf(value: string, entered: string, replaced = ''): Likeness {
  const lines = (text: string): string => text.replace(/\r\n?/g, '\n');
  if (lines(value) === lines(entered)) return 'same';
  // Dropping a point or a sign keeps the digits, and makes another number.
  const [held, meant] = [numberIn(value), numberIn(entered)];
  if (held === meant) return 'reformatted';
  if (/^-?\d+\.\d{1,2}$|^-\d+$/.test(entered.trim()) && !Number.isNaN(held) && !value.includes(',')) return 'different';
  const [now, wanted, old] = [value, entered, replaced].map(essenceOf) as [string, string, string];
  if (wanted === '') return now === '' && (entered.trim() === '' || value.trim() !== '') ? 'reformatted' : 'different';
  const keptOld = old !== '' && now !== wanted && now.includes(old) && !wanted.includes(old);
  return now.includes(wanted) && !keptOld ? 'reformatted' : 'different';
}
