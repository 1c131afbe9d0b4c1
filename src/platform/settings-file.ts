import { getNodePath, getNodeValue, type Node, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { Refusal } from '../protocol/refusal.ts';
import { parseJsonc, withValue } from './jsonc.ts';

export interface Entry {
  /** With dots, also where the file nests objects. */
  key: string;
  path: string[];
  value: unknown;
  line: number;
}

/** Editors and chat windows put these in place of spaces. */
const ODD_SPACE_OR_STRING = /"(?:[^"\\\r\n]|\\.)*"|([\u00a0\u2000-\u200b\u202f\u3000\ufeff])/g;

/** A settings file as a list of keys, each with its line. Edits keep the user's comments and layout. */
export class SettingsFile {
  readonly text: string;
  readonly entries: Entry[];

  constructor(
    readonly path: string,
    text: string,
  ) {
    this.text = text.replace(ODD_SPACE_OR_STRING, (match, space) => (space ? ' ' : match));
    const { root, fault } = parseJsonc(this.text);
    if (fault) throw this.fault(this.lineAt(fault.offset), this.causeOf(fault));
    if (root.type !== 'object') throw this.fault(this.lineAt(root.offset), 'expected { "key": value, … }');
    this.entries = this.entriesOf(root);
  }

  fault(line: number, cause: string): Refusal {
    return new Refusal('invalid_arguments', `${this.path}:${line}: ${cause}.`, 'mend that file');
  }

  /** The file with one key changed, added, or for `undefined` removed. */
  with(key: string, value: unknown): SettingsFile {
    const [entry, repeat] = this.entries.filter((known) => known.key === key);
    const edited = (path: string[], to: unknown) => new SettingsFile(this.path, withValue(this.text, path, to));
    return repeat ? edited(repeat.path, undefined).with(key, value) : edited(entry?.path ?? [key], value);
  }

  private entriesOf(object: Node): Entry[] {
    return (object.children ?? []).flatMap(({ children: [, value] = [], offset }) => {
      if (!value) return [];
      if (value.type === 'object' && value.children?.length) return this.entriesOf(value);
      const path = getNodePath(value).map(String);
      return { key: path.join('.'), path, value: getNodeValue(value), line: this.lineAt(offset) };
    });
  }

  private lineAt(offset: number): number {
    return this.text.slice(0, offset).split(/\r\n?|\n/).length;
  }

  private causeOf({ error, offset, length }: ParseError): string {
    const name = printParseErrorCode(error);
    const found = this.text.slice(offset, offset + length);
    if (!this.text.trim()) return 'the file is empty, and needs at least {}';
    if (name === 'InvalidEscapeCharacter' || name === 'InvalidUnicode')
      return 'a backslash is written twice, as in "C:\\\\Users"';
    if (name === 'UnexpectedEndOfString') return 'a closing quote is missing';
    if (name === 'UnexpectedEndOfComment') return 'a comment is not closed';
    if (name === 'InvalidSymbol' && /^['‘’“”\p{L}]/u.test(found)) return 'text goes in straight double quotes (")';
    const said = name.replace(/\B[A-Z]/g, ' $&').toLowerCase();
    return name.endsWith('Expected') ? `a comma or a bracket is missing or misplaced (${said})` : said;
  }
}
