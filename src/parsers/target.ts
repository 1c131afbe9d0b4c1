import { Refusal } from '../protocol/refusal.ts';
import type { Target, TextMatch } from '../protocol/target.ts';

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
  const [, kind, words] = /^(label|placeholder)=\s*(\S.*)$/s.exec(text) ?? [];
  if (words && !words.includes(' >> ')) {
    const match = WHOLE_LITERAL.test(words) ? textMatch(words, true) : { text: words, exact: false };
    return kind === 'label' ? { kind, text: match } : { kind: 'placeholder', text: match };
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
