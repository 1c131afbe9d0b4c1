import { folded, namesWhole } from '../../text/labels.ts';

export interface Labelled {
  label: string;
  /** Other whole readings of the label, such as its title without the description under it. */
  wordings?: string[];
  value?: string;
}

const asWords = (text: string): string =>
  ` ${folded(text)
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()} `;

export const isNamedBy = ({ label, wordings = [] }: Labelled, text: string): boolean =>
  [label, ...wordings].some((wording) => namesWhole(text, wording));

/**
 * The options that a text means, by the surest sign that any has: its label, its value, or its label in any case.
 * With `decorated`, a label counts without its decoration too, as `🇰🇪 Kenya +254` does for `Kenya`.
 */
export function optionsMeant<T extends Labelled>(options: T[], text: string, decorated: boolean): T[] {
  const signs = [
    ({ label }: T) => label === text,
    ({ value }: T) => value === text,
    ({ label }: T) => folded(label) === folded(text),
    (option: T) => decorated && isNamedBy(option, text),
  ];
  const sign = signs.find((fits) => options.some(fits));
  return sign ? options.filter(sign) : [];
}

/**
 * Whether a widget shows that `chosen` was taken. It may show the label among other words, or only some of it, but the
 * words of a rival option are no sign: "Not approved" does not show "Approved", nor "Sudan" "South Sudan".
 */
export function showsChoice({ shown, own }: { shown: string; own: string }, chosen: Labelled, rivals: Labelled[]) {
  if (own && isNamedBy(chosen, own)) return true;
  if (own && rivals.some((rival) => isNamedBy(rival, own))) return false;
  const words = asWords(chosen.label);
  const longer = rivals.map(({ label }) => asWords(label)).filter((rival) => rival !== words && rival.includes(words));
  const rest = longer.reduce((text, rival) => text.replaceAll(rival, ' | '), asWords(shown));
  if (words.trim() === '') return shown.includes(chosen.label);
  return rest.includes(words) || (asWords(own).trim() !== '' && words.includes(asWords(own)));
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
