import { z } from 'zod';
import { locate } from '../../engine/locate.ts';
import { patternForRegex, patternForText, placesOf, searchableLines } from '../../engine/search.ts';
import { continueSnapshot, takeSnapshot } from '../../engine/snapshot.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { view } from '../../render/outcome.ts';
import { snapshotView } from '../../render/page.ts';
import { inFile } from '../../render/text.ts';
import { renderHits } from '../../view/render/find.ts';
import { type CommandSet, defineCommand, defineTool } from '../define.ts';
import { looking, oneOf, output, target } from './common.ts';

const UNLIMITED = Number.POSITIVE_INFINITY;
const DEFAULT_HITS = 20;

const snapshot = defineCommand({
  ...looking,
  name: 'snapshot',
  topic: 'Look',
  summary: 'Read the page as a tree with refs',
  details:
    'A page that does not fit the budget shows its dialogs, its viewport and an outline of the rest. ' +
    '--budget 0 shows everything, with what is clipped or inert marked as such.',
  examples: ['snapshot', 'snapshot -i', 'snapshot -s e12', 'snapshot --more c1'],
  args: z.object({
    interactive: z.boolean().optional().describe('Only what can be operated'),
    compact: z.boolean().optional().describe('No pictures or groups, and only the first words of long text'),
    depth: z.number().int().positive().optional().describe('At most this many levels'),
    scope: target.optional().describe('Only this element; for a heading, its section'),
    more: z.string().optional().describe('The next page of the snapshot that gave this cursor'),
    urls: z.boolean().optional().describe('Show where links lead'),
    boxes: z.boolean().optional().describe('Show x,y,width,height in the viewport'),
    output,
  }),
  short: { interactive: 'i', compact: 'c', depth: 'd', scope: 's' },
  paths: { output: 'write' },
  async run(call, { scope, more, output, ...options }) {
    const { op } = call;
    const tab = await call.tab();
    const budget = output ? UNLIMITED : call.budget;
    const taken =
      more === undefined
        ? await takeSnapshot(op, tab, budget, { ...options, scope: scope ? await locate(op, tab, scope) : undefined })
        : await continueSnapshot(op, tab, more);
    return { text: inFile(output, snapshotView(tab, taken)) };
  },
});

const find = defineCommand({
  ...looking,
  name: 'find',
  topic: 'Look',
  summary: 'Search the whole page, and get each hit with its row or section',
  examples: ['find "SO-1041"', 'find --regex "/lost|damaged/i"'],
  args: z.object({
    text: z.string().optional().describe('Matches in any case'),
    regex: z.string().optional().describe('A regular expression, bare or as /source/flags'),
    limit: z.number().int().positive().default(DEFAULT_HITS).describe('The most hits to show'),
    output,
  }),
  positionals: ['text'],
  paths: { output: 'write' },
  result: z.number(),
  async run(call, { text, regex, limit, output }) {
    oneOf('find', { text, regex });
    if (!(text ?? regex)?.trim()) throw new Refusal('invalid_arguments', 'There is nothing to search for.');
    const pattern = text === undefined ? patternForRegex(regex ?? '') : patternForText(text);
    const tab = await call.tab();
    // The masked lines are searched, so that no pattern can guess at a secret.
    const hits = view(await searchableLines(call.op, tab), async (nodes, { budget }) => {
      const search = (texts: string[]): Promise<number[]> => placesOf(call.op, pattern, texts);
      const found = await renderHits(nodes, { search, limit, budget, refOf: tab.refs.of });
      return { text: found.text, value: found.count };
    });
    return { text: inFile(output, hits) };
  },
});

const snapshotTool = defineTool({
  name: 'browser_snapshot',
  description: 'Read the page as a tree with refs. Actions already report what they changed.',
  args: z.object({
    target: target.optional().describe('Only this element or section'),
    more: z.string().optional().describe('Cursor from the last snapshot'),
    interactive: z.boolean().optional(),
    depth: z.number().optional(),
    urls: z.boolean().optional(),
    boxes: z.boolean().optional(),
    filename: z.string().optional(),
  }),
  readOnly: true,
  invocation: ({ target, filename, ...rest }) => ({
    command: 'snapshot',
    args: { ...rest, scope: target, output: filename },
  }),
});

const findTool = defineTool({
  name: 'browser_find',
  description: 'Search the whole page. Hits come with refs and their row or section.',
  args: z.object({
    text: z.string().optional(),
    regex: z.string().optional(),
    maxResults: z.number().optional(),
    filename: z.string().optional(),
  }),
  readOnly: true,
  invocation: ({ maxResults, filename, ...rest }) => ({
    command: 'find',
    args: { ...rest, limit: maxResults, output: filename },
  }),
});

export default { commands: [snapshot, find], tools: [snapshotTool, findTool] } satisfies CommandSet;
