import { coreOf, folded, formsOf, namesWhole, spaced } from './labels.ts';
import { Refusal } from './refusal.ts';

/** With `whole`, a part of a label is not enough, though its case, spacing and decoration still do not count. */
export type TextMatch = ({ text: string; exact: boolean } | { regex: string; flags: string }) & { whole?: true };

/** How a command names an element. It is plain JSON, since it travels into pages. */
export type Target =
  | { kind: 'ref'; ref: number }
  /** With `orWhole`, a label that differs only in case or decoration will do where none is exact. */
  | { kind: 'role'; role: string; name?: TextMatch; orWhole?: true }
  | { kind: 'text' | 'label' | 'placeholder'; text: TextMatch }
  | { kind: 'testId'; id: string; attribute?: string }
  | { kind: 'css'; selector: string };

const FORMS =
  'use a ref (e12), a role and name (button "Save"), text=Save, a CSS selector, or one call of ' +
  'getByRole, getByText, getByLabel, getByPlaceholder or getByTestId';

const DOUBLE_QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const STRING = String.raw`${DOUBLE_QUOTED}|'(?:[^'\\]|\\.)*'|\`(?:[^\`\\]|\\.)*\``;
const REGEX = String.raw`/(?:[^/\\[]|\\.|\[(?:[^\]\\]|\\.)*\])+/[dgimsuvy]*`;
const LITERAL = `${STRING}|${REGEX}`;

const REF = /^(?:@|(?:aria-)?ref=)?e(\d{1,15})$/;
/** The name is matched as a whole, so that a `[ref=…]` within it or in the value is never taken for the line's own. */
const SNAPSHOT_LINE = new RegExp(
  String.raw`^(?:[-+~]\s+)*([a-z][\w-]*)?\s*(${STRING})?((?:\s*\[[^\]]*\])*)(?::(?:\s.*)?)?$`,
  's',
);
const CALL_START = /^(?:await\s+)?(?:page\.)?(?:getBy\w+|locator|frameLocator)\(/;
const CALL = new RegExp(
  String.raw`^(?:await\s+)?(?:page\.)?(\w+)\(\s*(${LITERAL})\s*(?:,\s*\{(.*)\}\s*)?,?\s*\);?$`,
  's',
);
const OPTION = new RegExp(String.raw`\s*["']?(name|exact)["']?\s*:\s*(${LITERAL}|true|false)\s*(?:,\s*|$)`, 'gy');
const WHOLE_LITERAL = new RegExp(`^(?:${LITERAL})$`, 's');
const PLAYWRIGHT_SELECTOR = /^(?:\(*\.{0,2}\/\/|[a-z][\w:-]*=)|>>|:(?:has-text|text|text-is|nth-match)\(|:visible\b/;
const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

export function parseTarget(given: string): Target {
  const text = given.trim();
  if (!text) throw new Refusal('invalid_arguments', 'The target is empty.', FORMS);
  const ref = REF.exec(text)?.[1];
  if (ref) return { kind: 'ref', ref: Number(ref) };
  if (CALL_START.test(text)) return parseCall(text);
  return parseSnapshotLine(text) ?? parseSelector(text);
}

export function matchesText(match: TextMatch, text: string): boolean {
  if ('text' in match && match.exact) return spaced(text) === spaced(match.text);
  if (!match.whole) return holdsMatch(match, text);
  if ('text' in match) return namesWhole(match.text, text);
  const pattern = new RegExp(`^(?:${match.regex})$`, match.flags.replace(/[gmy]/g, ''));
  return formsOf(text).some((form) => pattern.test(form));
}

/** Whether some of the text matches, which a whole match needs too. */
export function holdsMatch(match: TextMatch, text: string): boolean {
  if ('regex' in match) return new RegExp(match.regex, match.flags).test(spaced(text));
  if (match.exact) return spaced(text) === spaced(match.text);
  return folded(text).includes(match.whole ? coreOf(match.text) : folded(match.text));
}

/** The target as a command that acts takes it. */
export function takenWhole<T extends Target>(target: T): T {
  if (target.kind === 'role') return target.name ? { ...target, name: { ...target.name, whole: true } } : target;
  return 'text' in target ? { ...target, text: { ...target.text, whole: true } } : target;
}

function parseSnapshotLine(text: string): Target | undefined {
  const [, role, name, marks] = SNAPSHOT_LINE.exec(text) ?? [];
  const ref = marks?.match(/\[ref=e(\d{1,15})\]/)?.[1];
  if (ref) return { kind: 'ref', ref: Number(ref) };
  if (name === undefined) return undefined;
  const match = { text: unquote(name), exact: true };
  return role ? { kind: 'role', role, name: match, orWhole: true } : { kind: 'text', text: match };
}

function parseSelector(text: string): Target {
  if (text.startsWith('text=')) {
    const wanted = text.slice('text='.length).trim();
    if (WHOLE_LITERAL.test(wanted)) return { kind: 'text', text: textMatch(wanted, true) };
    if (!wanted || wanted.includes(' >> ')) throw unsupported(text);
    return { kind: 'text', text: { text: wanted, exact: false } };
  }
  const selector = text.replace(/^css=\s*/, '');
  if (!selector || PLAYWRIGHT_SELECTOR.test(selector.replace(new RegExp(STRING, 'g'), '""'))) throw unsupported(text);
  return { kind: 'css', selector };
}

function parseCall(text: string): Target {
  const [, method, first, optionList = ''] = CALL.exec(text) ?? [];
  if (first === undefined || optionList.replace(OPTION, '').trim()) throw unsupported(text);
  const options = new Map([...optionList.matchAll(OPTION)].map(([, key, value]) => [key, value]));
  const exact = options.get('exact') === 'true';
  const name = options.get('name');
  const isString = !first.startsWith('/');
  if (name !== undefined && (method !== 'getByRole' || !WHOLE_LITERAL.test(name))) throw unsupported(text);

  if (method === 'getByText') return { kind: 'text', text: textMatch(first, exact) };
  if (method === 'getByLabel') return { kind: 'label', text: textMatch(first, exact) };
  if (method === 'getByPlaceholder') return { kind: 'placeholder', text: textMatch(first, exact) };
  if (method === 'getByTestId' && isString) return { kind: 'testId', id: unquote(first) };
  if (method === 'locator' && isString) return parseTarget(unquote(first));
  if (method === 'getByRole' && isString) {
    return { kind: 'role', role: unquote(first), ...(name !== undefined && { name: textMatch(name, exact) }) };
  }
  throw unsupported(text);
}

function textMatch(literal: string, exact: boolean): TextMatch {
  if (!literal.startsWith('/')) return { text: unquote(literal), exact };
  const end = literal.lastIndexOf('/');
  const match = { regex: literal.slice(1, end), flags: literal.slice(end + 1) };
  try {
    new RegExp(match.regex, match.flags);
  } catch (error) {
    throw new Refusal('invalid_arguments', `${(error as SyntaxError).message}.`);
  }
  return match;
}

function unquote(literal: string): string {
  return literal
    .slice(1, -1)
    .replace(/\\(?:u([\da-fA-F]{4})|(.))/gs, (_, hex: string | undefined, character: string) =>
      hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (ESCAPED[character] ?? character),
    );
}

function unsupported(text: string): Refusal {
  return new Refusal(
    'invalid_arguments',
    `${JSON.stringify(text.slice(0, 200))} is not a target that can be read.`,
    FORMS,
  );
}
