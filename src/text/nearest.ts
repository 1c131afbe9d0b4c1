/** The candidate that `word` is most likely a slip for, if any is close enough to be worth naming. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const given = word.toLowerCase().slice(0, 64);
  let best: string | undefined;
  let bestDistance = Math.max(1, Math.floor(given.length / 3)) + 1;
  for (const candidate of candidates) {
    const known = candidate.toLowerCase();
    const [shorter, longer] = given.length < known.length ? [given, known] : [known, given];
    const isPart = shorter.length >= 2 && (longer.startsWith(shorter) || longer.endsWith(shorter));
    // A part of the word ranks below a single slip, and above two.
    const distance = Math.min(editDistance(given, known), isPart ? 1.5 : Number.POSITIVE_INFINITY);
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best;
}

/** Whether two different words are so alike that one is probably the other, mistyped. */
export function isTypoOf(word: string, other: string): boolean {
  return word !== other && editDistance(word, other) <= (Math.min(word.length, other.length) < 8 ? 1 : 2);
}

/** Levenshtein distance, with two swapped neighbours as one edit. */
function editDistance(from: string, to: string): number {
  const rows = [Array.from({ length: to.length + 1 }, (_, column) => column)];
  const at = (row: number, column: number): number => rows[row]?.[column] ?? Number.POSITIVE_INFINITY;
  for (let row = 1; row <= from.length; row++) {
    const cells = [row];
    rows.push(cells);
    for (let column = 1; column <= to.length; column++) {
      const replaced = at(row - 1, column - 1) + (from[row - 1] === to[column - 1] ? 0 : 1);
      const isSwap = from[row - 1] === to[column - 2] && from[row - 2] === to[column - 1];
      const swapped = isSwap ? at(row - 2, column - 2) + 1 : replaced;
      cells.push(Math.min(at(row - 1, column) + 1, at(row, column - 1) + 1, replaced, swapped));
    }
  }
  return at(from.length, to.length);
}
