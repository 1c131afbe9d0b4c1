// Enough of a POSIX shell's grammar to find where a plain line's commands end. Any other line is left unread.

const WORD_PART = String.raw`[^\s;&|<>()\x60'"\\$]|\$(?![({'])|\\.|'[^']*'|"(?:[^"\x60\\$]|\$(?![({])|\\.)*"`;
const WORD = String.raw`(?!#)(?:${WORD_PART})+(?=[\s;&|]|$)`;
const REDIRECTION = String.raw`[ \t]*(?:&>|\d?(?:<<[<-]?|>>|[<>]&?))[ \t]*${WORD}`;
const COMMAND = String.raw`(\s*)(${WORD}(?:[ \t]+${WORD})*)((?:${REDIRECTION})*)([ \t]*(?:&&|\|\||[;|&\n]|$))`;
const HERE_DOCUMENT = /(?<!<)<<(?!<)-?[ \t]*(\S+)/g;

/** A line is its segments' text, in order. */
export interface Segment {
  text: string;
  words?: string[];
}

/** The simple commands of a line, each with its words as written, and what lies between them. */
export function segmentsOf(line: string): Segment[] | undefined {
  const command = new RegExp(COMMAND, 'sy');
  const segments: Segment[] = [];
  const delimiters: string[] = [];
  while (line.slice(command.lastIndex).trim() !== '') {
    const [, space = '', text, redirections = '', end = ''] = command.exec(line) ?? [];
    if (text === undefined) return undefined;
    segments.push(
      { text: space },
      { text, words: text.match(new RegExp(WORD, 'gs')) ?? [] },
      { text: redirections + end },
    );
    for (const [, word = ''] of redirections.matchAll(HERE_DOCUMENT)) delimiters.push(unquoted(word));
    for (const delimiter of end.endsWith('\n') ? delimiters.splice(0) : []) {
      const lines = line.slice(command.lastIndex).split('\n');
      const last = lines.findIndex((one) => one.replace(/^\t+/, '') === delimiter);
      if (last < 0) return undefined;
      const body = lines.slice(0, last + 1).join('\n');
      segments.push({ text: body });
      command.lastIndex += body.length;
    }
  }
  return [...segments, { text: line.slice(command.lastIndex) }];
}

export const unquoted = (word: string): string => word.replace(/['"\\]/g, '');
