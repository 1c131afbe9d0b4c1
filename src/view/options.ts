interface Labelled {
  label: string;
  value?: string;
}

const loosely = (text: string): string => text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim();
const asWords = (text: string): string =>
  ` ${loosely(text)
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()} `;

/**
 * The options that a text means, by the surest sign that any has: its label, its value, or its label in any case.
 * With `inPart`, whole words of a label count too, as in `Kenya` for `🇰🇪 Kenya +254`.
 */
export function optionsMeant<T extends Labelled>(options: T[], text: string, inPart: boolean): T[] {
  const signs = [
    ({ label }: T) => label === text,
    ({ value }: T) => value === text,
    ({ label }: T) => loosely(label) === loosely(text),
    ({ label }: T) => inPart && asWords(text).trim() !== '' && asWords(label).includes(asWords(text)),
  ];
  return signs.map((sign) => options.filter(sign)).find((found) => found.length > 0) ?? [];
}

/** Up to three of those whose names share the most words with `text`. */
export function closestNames<T extends { name?: string }>(candidates: T[], text: string): T[] {
  const words = asWords(text)
    .split(' ')
    .filter((word) => word.length > 1);
  const shared = ({ name = '' }: T): number => words.filter((word) => asWords(name).includes(` ${word}`)).length;
  const best = Math.max(1, ...candidates.map(shared));
  return candidates.filter((candidate) => shared(candidate) === best).slice(0, 3);
}
