const MOST_CHOICES = 64;

/**
 * Playwright's URL globs: `*` is anything but a slash, `**` is anything, and `{a,b}` is either.
 * Addresses come from pages, so it takes no regular expression, which one of them could keep busy for ever.
 */
export function matchesGlob(pattern: string, url: string): boolean {
  return choicesOf(pattern).some((choice) => matches(choice.match(/\*\*+|./gs) ?? [], url));
}

function choicesOf(pattern: string): string[] {
  const [, before = '', group, after = ''] = /^([^{]*)\{([^}]*)\}(.*)$/s.exec(pattern) ?? [];
  if (group === undefined) return [pattern];
  const rests = choicesOf(after);
  return group
    .split(',')
    .flatMap((choice) => rests.map((rest) => before + choice + rest))
    .slice(0, MOST_CHOICES);
}

/** Follows every place in the pattern that the text so far can have led to. */
function matches(parts: string[], text: string): boolean {
  const withSkips = (places: Set<number>): Set<number> => {
    for (const place of places) if (parts[place]?.startsWith('*')) places.add(place + 1);
    return places;
  };
  let places = withSkips(new Set([0]));
  for (let at = 0; at < text.length && places.size > 0; at++) {
    const next = new Set<number>();
    for (const place of places) {
      const part = parts[place];
      if (part?.startsWith('**') || (part === '*' && text[at] !== '/')) next.add(place);
      else if (part === text[at]) next.add(place + 1);
    }
    places = withSkips(next);
  }
  return places.has(parts.length);
}
