/** The line that stands for those that a code editor holds and has not drawn. */
export const UNDRAWN_LINES = '… (more lines: scroll the editor)';

/** The text, or its start with a mark that there was more. */
export function shortened(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
