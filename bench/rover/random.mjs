const WORDS = ['north', 'Dock', 'crate 12', 'Müller', "O'Neil", 'pallet', 'R&D', '東京', 'late', 'x-ray'];

/** Seeded choices, by the Mulberry32 generator. */
export function randomFrom(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const between = (least, most) => least + Math.floor(next() * (most - least + 1));
  const one = (items) => items[between(0, items.length - 1)];
  const twoDigits = (least, most) => String(between(least, most)).padStart(2, '0');
  return {
    between,
    one,
    some: (items) => [...new Set(Array.from({ length: between(1, 3) }, () => one(items)))],
    words: () => Array.from({ length: between(1, 3) }, () => one(WORDS)).join(' '),
    date: (year = between(2026, 2029)) => `${year}-${twoDigits(1, 12)}-${twoDigits(1, 28)}`,
    time: () => `${twoDigits(0, 23)}:${one(['00', '15', '30', '45'])}`,
  };
}
