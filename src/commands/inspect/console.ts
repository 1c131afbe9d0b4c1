import { z } from 'zod';
import { type ConsoleMessage, LEVELS } from '../../engine/inspect/console.ts';
import { plain } from '../../view/line.ts';
import { type CommandSet, defineCommand, defineTool } from '../define.ts';
import { looking, output } from '../page/common.ts';
import { listing } from './common.ts';

const debugging = { ...looking, topic: 'Debug', blockedByDialog: false, paths: { output: 'write' } } as const;
const all = z.boolean().optional().describe('Also those of the tab’s earlier pages');

function lineOf({ level, text, source, uncaught }: ConsoleMessage): string {
  return `- ${uncaught ? 'uncaught' : level}: ${plain(text)}${source && !uncaught ? ` (${plain(source.replace(/^\w+:\/\/[^/]+/, ''))})` : ''}`;
}

const consoleCommand = defineCommand({
  ...debugging,
  name: 'console',
  summary: 'The page’s console messages',
  examples: ['console', 'console --level warning --clear'],
  args: z.object({
    level: z.enum(LEVELS).default('info').describe('This level and those more severe'),
    all,
    clear: z.boolean().optional().describe('Forget them afterwards'),
    output,
  }),
  async run(call, { level, all = false, clear, output }) {
    const { console } = await call.tab();
    const messages = console.list(all).filter((message) => LEVELS.indexOf(message.level) <= LEVELS.indexOf(level));
    if (clear) console.clear();
    return listing(call, messages.map(lineOf), messages, 'no messages', output);
  },
});

const errors = defineCommand({
  ...debugging,
  name: 'errors',
  summary: 'The page’s uncaught exceptions, with their stacks',
  examples: ['errors'],
  args: z.object({ all, output }),
  async run(call, { all = false, output }) {
    const messages = (await call.tab()).console.list(all).filter(({ uncaught }) => uncaught);
    return listing(call, messages.map(lineOf), messages, 'no uncaught exceptions', output);
  },
});

const consoleTool = defineTool({
  name: 'browser_console_messages',
  description: 'List console messages.',
  args: z.object({ level: z.enum(LEVELS).optional(), all: z.boolean().optional(), filename: z.string().optional() }),
  readOnly: true,
  invocation: ({ filename, ...args }) => ({ command: 'console', args: { ...args, output: filename } }),
});

export const consoleCommands: CommandSet = { commands: [consoleCommand, errors], tools: [consoleTool] };
