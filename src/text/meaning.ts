const UNIT = '(?:s|m|h|d|w|secs?|seconds?|mins?|minutes?|hrs?|hours?|days?|weeks?|months?|years?)';
const COUNTED =
  '(?:new|unread|more|items?|messages?|notifications?|likes?|comments?|repl(?:y|ies)|views?|votes?|points?|stars?|' +
  'match(?:es)?|results?|times?|clicks?|left|selected|online)';

/** Text that changes by itself, or as a tally, without making its element another one. */
const PASSING = new RegExp(
  [
    String.raw`\b\d{4}-\d\d-\d\dT[\d:.]+Z?`,
    String.raw`\b\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?:\s?[ap]m\b)?`,
    String.raw`\b1\d{12}\b`,
    String.raw`\b(?:\d+|an?|a few)\s?${UNIT} ago\b`,
    String.raw`\bin \d+\s?${UNIT}\b`,
    String.raw`^\d+\s?${UNIT}$`,
    String.raw`\b(?:just now|moments ago)\b`,
    String.raw`\(\d{1,3}\+?\)`,
    String.raw`\b\d+\+? ${COUNTED}\b`,
    String.raw`\b(?:count(?:er)?|clicks|clicked|likes|votes|unread)(?::| is)? \d+\b`,
  ].join('|'),
  'gi',
);

/** The text with its times and counters left aside. Two texts with the same meaning name the same thing. */
export function meaningOf(text: string): string {
  return text.replace(PASSING, '').replace(/\s+/g, ' ').trim();
}

export function sameMeaning(a: string, b: string): boolean {
  return a === b || meaningOf(a) === meaningOf(b);
}
