// Prose as Markdown, in which no text of the page can become markup.
import type { Prose, ProseElement } from '../protocol/reading-api.ts';

/** Matches what would be markup anywhere. An underscore within a word is none, and is common in names. */
const MARKUP = /[\\`*[\]]|<(?=[a-z/!?])|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/giu;
/** Matches the place for a backslash in a line that would begin a heading, a list, a quote, a table or a fence. */
const LINE_MARKUP = /^(?=\+\s|[=>|-]|~~~|#{1,6}(?:\s|$))|(?<=^\d{1,9})(?=[.)]\s)/gm;
const DELIMITERS = { strong: '**', emphasis: '_' };

type Table = Extract<ProseElement, { kind: 'table' }>;

export function markdownOf(content: Prose[]): string {
  return blocksOf(content).join('\n\n');
}

const isInline = (part: Prose): boolean =>
  typeof part === 'string' ||
  part.kind === 'break' ||
  part.kind === 'code' ||
  part.kind === 'link' ||
  ((part.kind === 'strong' || part.kind === 'emphasis') && part.content.every(isInline));

function blocksOf(content: Prose[], blocks: string[] = []): string[] {
  let line: Prose[] = [];
  let isAfterItem = false;
  const endParagraph = (): void => {
    const lines = inlineOf(line, '\n').split('\n');
    const text = lines.map(squeezed).filter(Boolean).join('  \n');
    if (text) blocks.push(text.replace(LINE_MARKUP, '\\'));
    isAfterItem &&= !text;
    line = [];
  };
  for (const part of content) {
    if (typeof part === 'string' || isInline(part)) {
      line.push(part);
      continue;
    }
    endParagraph();
    const isGroup = 'content' in part && !/^(heading|quote|item)$/.test(part.kind);
    const block = isGroup ? '' : blockOf(part);
    if (isGroup) blocksOf(part.content, blocks);
    else if (!block) continue;
    else blocks.push(isAfterItem && part.kind === 'item' ? `${blocks.pop()}\n${block}` : block);
    isAfterItem = part.kind === 'item';
  }
  endParagraph();
  return blocks;
}

function blockOf(part: ProseElement): string {
  switch (part.kind) {
    case 'rule':
      return '---';
    case 'heading':
      return squeezed(inlineOf(part.content)).replace(/^(?=.)/, `${'#'.repeat(part.level)} `);
    case 'quote': {
      const text = markdownOf(part.content);
      return text === '' ? '' : text.replace(/^/gm, '> ');
    }
    case 'item': {
      const marker = part.number === undefined ? '- ' : `${part.number}. `;
      const text = blocksOf(part.content).join('\n');
      return text && marker + text.replaceAll('\n', `\n${' '.repeat(marker.length)}`);
    }
    case 'listing': {
      const fence = ticksAround(part.text, 3);
      return part.text.trim() && `${fence}\n${part.text}\n${fence}`;
    }
    case 'table':
      return tableOf(part);
    default:
      return '';
  }
}

function tableOf({ header, rows }: Table): string {
  const cellOf = (content: Prose[]): string => squeezed(inlineOf(content)).replaceAll('|', '\\|');
  const body = rows.map((cells) => cells.map(cellOf)).filter((cells) => cells.some(Boolean));
  if (body.length === 0 && !header.some(Boolean)) return '';
  const lines = [header.map((name) => cellOf([name])), header.map(() => '---'), ...body];
  return lines.map((cells) => `|${cells.map((cell) => (cell ? ` ${cell} ` : ' ')).join('|')}|`).join('\n');
}

/** Content on one line, with a space at each edge of a block. `lineBreak` is what a break becomes. */
function inlineOf(content: Prose[], lineBreak = ' ', isCode = false): string {
  let text = '';
  for (const part of content) {
    if (typeof part === 'string') text += isCode ? part : part.replace(MARKUP, '\\$&');
    else if (part.kind === 'break') text += lineBreak;
    else if (part.kind === 'listing') text += ` ${codeSpanOf(squeezed(part.text))} `;
    else if (part.kind === 'table')
      text += ` ${inlineOf([part.header, ...part.rows.flat()].flatMap((cell) => [...cell, ' ']))} `;
    else if ('content' in part) text += spanOf(part, isCode);
    else text += ' ';
  }
  return text;
}

function spanOf(part: Extract<ProseElement, { content: Prose[] }>, isCode: boolean): string {
  const inner = inlineOf(part.content, ' ', isCode || part.kind === 'code');
  // Markdown's delimiters must touch the words.
  const around = (write: (words: string) => string): string => {
    const words = inner.trim();
    return words && !isCode ? inner.replace(words, () => write(words)) : inner;
  };
  switch (part.kind) {
    case 'strong':
    case 'emphasis': {
      const delimiter = DELIMITERS[part.kind];
      return around((words) => delimiter + words + delimiter);
    }
    case 'code':
      return around(codeSpanOf);
    case 'link':
      return around((words) => `[${words}](${part.url.replaceAll('(', '%28').replaceAll(')', '%29')})`);
    default:
      return ` ${inner} `;
  }
}

function codeSpanOf(code: string): string {
  const ticks = ticksAround(code, 1);
  return ticks.length > 1 ? `${ticks} ${code} ${ticks}` : code && ticks + code + ticks;
}

/** A run of backticks longer than any in the code, which so cannot end it. */
function ticksAround(code: string, least: number): string {
  return '`'.repeat((code.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), least));
}

const squeezed = (text: string): string => text.replace(/\s+/g, ' ').trim();
