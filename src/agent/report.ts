import type { Result } from './result.ts';
import { NOTE } from './tools.ts';

const LISTED = 20;

/** What a stopped task did and did not do. It is made from receipts, so it needs no model and claims nothing more. */
export class Report {
  private readonly done: string[] = [];
  private readonly undone: string[] = [];
  private readonly notes: string[] = [];

  add({ call, status, line, isAction }: Result): void {
    if (status !== 'done') this.undone.push(line);
    else if (call.name === NOTE) this.notes.push(line.replace('noted: ', ''));
    else if (isAction) this.done.push(line);
  }

  text(cause: string, url: string | undefined): string {
    return [
      `Not done: ${cause}`,
      ...(this.done.length > 0 ? section('Actions that were carried out', this.done) : ['No action was carried out.']),
      ...section('Calls that failed or were not run', this.undone),
      ...section('The model’s notes', this.notes, this.notes.length),
      ...(url ? [`Last page: ${url}`] : []),
    ].join('\n');
  }
}

function section(title: string, lines: string[], most = LISTED): string[] {
  if (lines.length === 0) return [];
  const part = lines.length > most ? ` (the last ${most} of ${lines.length})` : '';
  return [`${title}${part}:`, ...lines.slice(-most).map((line) => `- ${line}`)];
}
