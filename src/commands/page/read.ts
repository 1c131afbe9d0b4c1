import { hash } from 'node:crypto';
import fs from 'node:fs/promises';
import { z } from 'zod';
import { textOfPdf } from '../../engine/convert/index.ts';
import { locate } from '../../engine/locate.ts';
import { headerOf } from '../../engine/look.ts';
import { proseOf } from '../../engine/prose.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { safeFileName } from '../../sessions/files.ts';
import { estimateTokens } from '../../text/tokens.ts';
import { endOfPart, inertText } from '../../view/prose.ts';
import { type Call, type CommandSet, defineCommand, defineTool } from '../define.ts';
import { looking, output, savedAs, target } from './common.ts';

const FOOTER_TOKENS = 40;

const readArgs = z.object({
  target: target.optional().describe('Only this element; for a heading, its section (default: the main content)'),
  more: z.string().optional().describe('Go on from this cursor; give the other arguments again'),
  urls: z.boolean().optional().describe('Keep links’ addresses'),
  pdf: z.string().optional().describe('Read this PDF file, such as a download, in place of the page'),
  output,
});

interface Prose {
  header: string;
  text: string;
  files?: string[];
}

async function proseFor(call: Call, args: z.output<typeof readArgs>): Promise<Prose> {
  const { op } = call;
  if (args.pdf) return { header: args.pdf, text: await textOfPdf(op, await fs.readFile(args.pdf)) };
  const tab = await call.tab();
  const scope = args.target ? await locate(op, tab, args.target) : undefined;
  const pdf = await (scope?.world ?? (await tab.frames.main(op))).call(op, 'pdf', scope?.handle);
  if (!pdf) {
    const { markdown, mainOnly } = await proseOf(op, tab, scope, args.urls);
    return { header: headerOf(tab) + (mainOnly ? ' (main content; for all: read body)' : ''), text: markdown };
  }
  const bytes = Buffer.from(pdf.base64, 'base64');
  const text = await textOfPdf(op, bytes);
  if (args.more) return { header: '', text };
  const name = /([^/]+\.pdf)(?:$|[?#])/i.exec(pdf.url)?.[1] ?? 'document.pdf';
  // It is the site's file, like a download, and so no scratch file.
  const saved = await savedAs(call, call.runtime.session.newFile(safeFileName(name)), bytes);
  return { header: `${headerOf(tab)}\n${saved.text}`, text, files: saved.files };
}

/** A cursor is a place and a digest of the text before it, so it needs no memory and knows when it is out of date. */
const cursorAt = (text: string, at: number): string => `${at}-${hash('sha1', text.slice(0, at)).slice(0, 4)}`;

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
  async run(call, args) {
    const { header, files = [], ...prose } = await proseFor(call, args);
    // Masking comes first, since a cut could part a secret in two.
    const text = inertText(call.mask(prose.text));
    if (args.output) {
      const saved = await savedAs(call, args.output, `${prose.text}\n`);
      return { text: `${header}\n${saved.text}`, files: [...files, args.output] };
    }
    const from = args.more ? Number.parseInt(args.more, 10) : 0;
    if (args.more && args.more !== cursorAt(text, from)) {
      throw new Refusal('cursor_stale', 'The text before this cursor has changed, or the arguments have.', 'read');
    }
    const head = args.more ? '' : header;
    const end = endOfPart(text, from, Math.max(10, call.budget - estimateTokens(head) - FOOTER_TOKENS));
    const part = text.slice(from, end);
    const footer =
      end < text.length
        ? `… ${Math.ceil((100 * (text.length - end)) / text.length)}% more: the same read with --more ${cursorAt(text, end)}`
        : '';
    return {
      text: [head, part.trimEnd() || '(no text)', footer].filter(Boolean).join('\n'),
      value: part,
      partial: end < text.length || undefined,
      files,
    };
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
