import { evaluate, type MemberNode, type ObjectNode, parse, type Token } from '@humanwhocodes/momoa';
import { Refusal } from '../protocol/refusal.ts';
import { errorMessage } from './errors.ts';

export interface Entry {
  /** With dots, also where the file nests objects. */
  key: string;
  value: unknown;
  line: number;
  member: MemberNode;
}

/** Editors and chat windows put these in place of spaces. */
const ODD_SPACE_OR_STRING = /"(?:[^"\\\r\n]|\\.)*"|([\u00a0\u2000-\u200b\u202f\u3000\ufeff])/g;

/** JSON that a person keeps: with comments and trailing commas, and edited so that all of those stay. */
export class SettingsFile {
  readonly text: string;
  readonly entries: Entry[];
  private readonly root: ObjectNode;
  private readonly tokens: Token[];

  constructor(
    readonly path: string,
    text: string,
  ) {
    this.text = text.replace(ODD_SPACE_OR_STRING, (match, space) => (space ? ' ' : match));
    const { body, tokens = [] } = this.parse();
    if (body.type !== 'Object') throw this.fault(body.loc.start.line, 'expected { "key": value, … }');
    this.root = body;
    this.tokens = tokens.filter(({ type }) => !type.endsWith('Comment'));
    this.entries = entriesOf(body, '');
  }

  fault(line: number, cause: string): Refusal {
    return new Refusal('invalid_arguments', `${this.path}:${line}: ${cause}.`, 'mend that file');
  }

  /** The file with one key changed, added, or for `undefined` removed. */
  with(key: string, value: unknown): SettingsFile {
    const [entry, repeat] = this.entries.filter((known) => known.key === key);
    if (repeat) return this.without(repeat).with(key, value);
    if (value === undefined) return entry ? this.without(entry) : this;
    if (!entry) return this.appending(`${JSON.stringify(key)}: ${JSON.stringify(value)}`);
    const { start, end } = entry.member.value.loc;
    return this.replacing(start.offset, end.offset, JSON.stringify(value));
  }

  private parse() {
    try {
      return parse(this.text, { mode: 'jsonc', allowTrailingCommas: true, tokens: true });
    } catch (error) {
      throw this.fault((error as { line?: number }).line ?? 1, this.causeOf(error));
    }
  }

  private causeOf(error: unknown): string {
    const { offset = 0 } = error as { offset?: number };
    if (!this.text.trim()) return 'the file is empty, and needs at least {}';
    if (this.text[offset] === '\\') return 'a backslash is written twice, as in "C:\\\\Users"';
    if (/['‘’“”]/.test(this.text[offset] ?? '')) return 'text goes in straight double quotes (")';
    if (/[\r\n]/.test(this.text[offset] ?? '')) return 'a closing quote is missing';
    const said = errorMessage(error).replace(/( found)?\. \(\d+:\d+\)$/, '');
    return /token/.test(said) ? `a comma or a bracket is missing or misplaced (${said})` : said;
  }

  private without({ member: { loc } }: Entry): SettingsFile {
    const next = this.tokens.find((token) => token.loc.start.offset >= loc.end.offset);
    const end = next?.type === 'Comma' ? next.loc.end.offset : loc.end.offset;
    const indent = /\r?\n[ \t]*$/.exec(this.text.slice(0, loc.start.offset))?.[0] ?? '';
    const ownsLine = /^[ \t]*\r?\n/.test(this.text.slice(end));
    const shorter = this.replacing(loc.start.offset - (ownsLine ? indent.length : 0), end, '');
    // Plain JSON stays plain JSON.
    const previous = this.tokens.findLast((token) => token.loc.end.offset <= loc.start.offset);
    if (next?.type === 'Comma' || previous?.type !== 'Comma') return shorter;
    return shorter.replacing(previous.loc.start.offset, previous.loc.end.offset, '');
  }

  private appending(member: string): SettingsFile {
    const newline = this.text.includes('\r\n') ? '\r\n' : '\n';
    const closing = this.root.loc.end.offset - 1;
    const last = this.tokens.at(-2) as Token;
    const comma = last.type === 'Comma' || last.type === 'LBrace' ? '' : ',';
    const comments = this.text.slice(last.loc.end.offset, closing).trimEnd();
    return this.replacing(last.loc.end.offset, closing, `${comma}${comments}${newline}  ${member}${newline}`);
  }

  private replacing(start: number, end: number, text: string): SettingsFile {
    return new SettingsFile(this.path, this.text.slice(0, start) + text + this.text.slice(end));
  }
}

function entriesOf({ members }: ObjectNode, prefix: string): Entry[] {
  return members.flatMap((member) => {
    const key = prefix + (member.name.type === 'String' ? member.name.value : member.name.name);
    if (member.value.type === 'Object' && member.value.members.length > 0) return entriesOf(member.value, `${key}.`);
    return [{ key, value: evaluate(member.value), line: member.loc.start.line, member }];
  });
}
