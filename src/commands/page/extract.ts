import { z } from 'zod';
import { perform } from '../../engine/action.ts';
import { type Extraction, extract as extractRows } from '../../engine/actions/extract.ts';
import { headerOf } from '../../engine/look.ts';
import type { Outcome } from '../../protocol/receipt.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { estimateTokens } from '../../text/tokens.ts';
import { roomIn } from '../../view/budget.ts';
import { counted, fitted } from '../../view/line.ts';
import { inertText } from '../../view/prose.ts';
import { csvLines, recordsOf } from '../../view/table.ts';
import { type Call, type CommandSet, defineCommand, defineTool } from '../define.ts';
import { looking, output, savedAs, target } from './common.ts';

const PREVIEW_LINES = 4;
const format = z.enum(['csv', 'json']);

const extract = defineCommand({
  ...looking,
  name: 'extract',
  topic: 'Look',
  summary: 'Turn a table or a list of like items into rows',
  details:
    'If it stops before the list’s end, it says why, and the receipt has partial: true. Rows over the budget go to a file. In CSV, a cell that a spreadsheet would take for a formula begins with an apostrophe.',
  examples: [
    'extract e8',
    'extract table --next "text=Next" --output orders.csv',
    'extract e20 --scroll --format json',
  ],
  args: z.object({
    target,
    next: target.optional().describe('Click this for each further page, until it is gone or disabled'),
    scroll: z
      .boolean()
      .optional()
      .describe('Scroll through a list that draws or loads its rows as they come into view'),
    limit: z.number().int().positive().max(100_000).default(1000).describe('The most rows to take'),
    format: format.optional().describe('Default: the file’s, or csv'),
    urls: z.boolean().optional().describe('Add links’ addresses'),
    output,
  }),
  positionals: ['target'],
  paths: { output: 'write' },
  // It clicks, if it is given a control.
  readOnly: false,
  timeoutMs: 55_000,
  async run(call, { target, output, format, ...options }) {
    if (options.next && options.scroll) throw new Refusal('invalid_arguments', 'Give next or scroll, not both.');
    if (options.next || options.scroll) await call.permit('act');
    const tab = await call.tab();
    const onProgress = (rows: number, pages: number): void =>
      call.progress(`${counted(rows, 'row')} from ${counted(pages, 'page')}`);
    let found: Extraction | undefined;
    const { url } = tab.info;
    const { refusal } = await perform(tab, call, { catchesUp: false, lingers: false }, async (action) => {
      if (!tab.lastSnapshot.isCurrent) await tab.lastSnapshot.rebase(call.op);
      found = await extractRows(action, await action.find(target, 'part'), { ...options, onProgress });
      // The rows are the report. The page that they ended on is a snapshot away.
      if (action.sent) tab.lastSnapshot.forget();
      action.sent = false;
    });
    if (!found) return { text: '', refusal };
    const pages = options.next ? ` from ${counted(found.pages, 'page')}` : '';
    const notes = [
      found.stopped && `! there may be more: ${found.stopped}`,
      tab.info.url !== url && `now on ${headerOf(tab)}`,
    ];
    const head = [counted(found.rows.length, 'row') + pages, ...notes.filter(Boolean)].join('\n');
    const outcome = await written(call, head, found, format ?? (output?.endsWith('.json') ? 'json' : 'csv'), output);
    return found.stopped ? { ...outcome, partial: true } : outcome;
  },
});

async function written(
  call: Call,
  head: string,
  { rows }: Extraction,
  kind: 'csv' | 'json',
  file?: string,
): Promise<Outcome> {
  const { columns, records } = recordsOf(rows);
  const lines = kind === 'csv' ? csvLines(columns, records) : records.map((record) => JSON.stringify(record));
  const whole = `${head}\n${inertText(lines.join('\n'))}`;
  if (!file && estimateTokens(whole) <= roomIn(call.budget)) return { text: whole, value: records };
  const content = kind === 'csv' ? `${lines.join('\r\n')}\r\n` : `[\n${lines.join(',\n')}\n]\n`;
  const saved = await savedAs(call, file ?? (await call.newFile(`rows.${kind}`)), content);
  const preview = fitted(
    inertText(call.mask(lines.slice(0, PREVIEW_LINES).join('\n'))),
    Math.min(400, call.budget / 2),
  );
  return { text: `${head}\n${preview}\n… ${saved.text}`, value: records, files: saved.files };
}

const extractTool = defineTool({
  name: 'browser_extract',
  description: 'Get a table or list as rows, over all its pages.',
  args: z.object({
    target,
    next: target.optional().describe('Next-page control'),
    scroll: z.boolean().optional(),
    limit: z.number().optional(),
    urls: z.boolean().optional(),
    filename: z.string().optional().describe('.csv or .json'),
  }),
  readOnly: false,
  invocation: ({ filename, ...args }) => ({ command: 'extract', args: { ...args, output: filename } }),
});

export default { commands: [extract], tools: [extractTool] } satisfies CommandSet;
