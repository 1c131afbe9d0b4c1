import { hash } from 'node:crypto';
import fs from 'node:fs/promises';
import { z } from 'zod';
import { textOfPdf } from '../../engine/convert/index.ts';
import { locate } from '../../engine/locate.ts';
import { proseOf } from '../../engine/prose.ts';
import { pageInfoOf } from '../../engine/snapshot.ts';
import { LIMITS, tooLarge } from '../../protocol/limits.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { type Output, type Part, type Rendering, view } from '../../render/outcome.ts';
import { headerText } from '../../render/page.ts';
import { safeFileName } from '../../sessions/files.ts';
import { markdownOf } from '../../view/markdown.ts';
import { endOfPart, inertText } from '../../view/prose.ts';
import { type Call, type CommandSet, defineCommand, defineTool } from '../define.ts';
import { looking, output, target } from './common.ts';

const FOOTER_TOKENS = 40;

const readArgs = z.object({
  target: target.optional().describe('Only this element; for a heading, its section (default: the main content)'),
  more: z.string().optional().describe('Go on from this cursor; give the other arguments again'),
  urls: z.boolean().optional().describe('Keep links’ addresses'),
  pdf: z.string().optional().describe('Read this PDF file, such as a download, in place of the page'),
  output,
});

type ReadArgs = z.output<typeof readArgs>;

/** The lines that say what is read, and then its text. */
async function partsFor(call: Call, args: ReadArgs): Promise<{ header: Part[]; body: Part }> {
  const { op } = call;
  const pdfView = async (bytes: Buffer) => view(await textOfPdf(op, bytes), (text, out) => partOf(text, args, out));
  if (args.pdf && (await fs.stat(args.pdf)).size > LIMITS.pdfBytes) throw tooLarge('The PDF', LIMITS.pdfBytes);
  if (args.pdf) return { header: [args.pdf], body: await pdfView(await fs.readFile(args.pdf)) };
  const tab = await call.tab();
  const scope = args.target ? await locate(op, tab, args.target) : undefined;
  const pdf = await (scope?.world ?? (await tab.frames.main(op))).call(op, 'pdf', scope?.handle);
  if (pdf) {
    const bytes = Buffer.from(pdf.base64, 'base64');
    const name = /([^/]+\.pdf)(?:$|[?#])/i.exec(pdf.url)?.[1] ?? 'document.pdf';
    // It is the site's file, like a download, and so no scratch file.
    const saved = view(
      bytes,
      async (data, out) => (await out.save(call.runtime.session.newFile(safeFileName(name)), data)).text,
    );
    return { header: [view(pageInfoOf(tab), headerText), saved], body: await pdfView(bytes) };
  }
  const terminal = await scope?.world.call(op, 'scrollback', scope.handle);
  if (terminal) {
    const cut = terminal.whole ? '' : ' (only the end of its scrollback)';
    return {
      header: [view(pageInfoOf(tab), (page, out) => headerText(page, out) + cut)],
      body: view(terminal.text, (text, out) => partOf(text, args, out)),
    };
  }
  const { content, mainOnly } = await proseOf(op, tab, scope, args.urls);
  const hint = mainOnly ? ' (main content; for all: read body)' : '';
  const body = view(content, (masked, out) => {
    const markdown = markdownOf(masked);
    // The mask's stars are taken for the page's, and escaped.
    return partOf(masked === content ? markdown : markdown.replaceAll('\\*\\*\\*', '***'), args, out);
  });
  return { header: [view(pageInfoOf(tab), (page, out) => headerText(page, out) + hint)], body };
}

/** A cursor is a place and a digest of the text before it, so it needs no memory and knows when it is out of date. */
const cursorAt = (text: string, at: number): string => `${at}-${hash('sha1', text.slice(0, at)).slice(0, 4)}`;

/** The part of a text that begins at the cursor and fits the budget, or else all of it in a file. */
async function partOf(whole: string, { more, output }: ReadArgs, out: Output): Promise<Rendering> {
  if (output) return (await out.save(output, `${whole}\n`)).text;
  const text = inertText(whole);
  const from = more ? Number.parseInt(more, 10) : 0;
  if (more && more !== cursorAt(text, from)) {
    throw new Refusal('cursor_stale', 'The text before this cursor has changed, or the arguments have.', 'read');
  }
  const end = endOfPart(text, from, Math.max(10, out.budget - FOOTER_TOKENS));
  const value = text.slice(from, end);
  const shown = value.trimEnd() || '(no text)';
  if (end === text.length) return { text: shown, value };
  const share = Math.ceil((100 * (text.length - end)) / text.length);
  return { text: `${shown}\n… ${share}% more: the same read with --more ${cursorAt(text, end)}`, value, partial: true };
}

const read = defineCommand({
  ...looking,
  name: 'read',
  topic: 'Look',
  summary: 'Read the page, a part of it or a PDF as Markdown',
  details: 'It has no refs, and so costs less than a snapshot. A PDF that the tab shows is also saved.',
  examples: ['read', 'read e14 --urls', 'read --more 7012-9f3a', 'read --pdf invoice.pdf'],
  args: readArgs,
  positionals: ['target'],
  paths: { output: 'write', pdf: 'load' },
  result: z.string().optional(),
  async run(call, args) {
    const { header, body } = await partsFor(call, args);
    return { text: args.more ? body : [...header, body] };
  },
});

const readTool = defineTool({
  name: 'browser_read',
  description: 'Read the page, an element or a PDF as Markdown.',
  args: z.object({
    target: target.optional(),
    more: z.string().optional(),
    urls: z.boolean().optional(),
    pdf: z.string().optional().describe('A file'),
  }),
  readOnly: true,
  invocation: (args) => ({ command: 'read', args }),
});

export default { commands: [read], tools: [readTool] } satisfies CommandSet;
