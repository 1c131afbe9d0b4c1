import type { CommandEntry } from '../protocol/catalogue.ts';
import { MCP_FLAGS } from './mcp/flags.ts';

const topic = 'Agents and help';

/** The commands that the CLI carries out itself. */
export const LOCAL_COMMANDS: CommandEntry[] = [
  {
    name: 'mcp',
    topic,
    summary: 'Serve the tools over MCP, on standard input and output or over HTTP',
    details: 'The shared flags, such as --profile and --budget, become the defaults of every tool call.',
    examples: ['mcp', 'mcp --tools lean', 'mcp --profile work --headed --caps vision,pdf', 'mcp --http --port 8931'],
    args: { type: 'object', properties: MCP_FLAGS },
  },
  {
    name: 'hook claude-code',
    topic,
    summary: 'Give each Claude Code sub-agent a session of its own',
    details: "It is a PreToolUse hook: it reads the event on standard input, and prints the tool's new input.",
    examples: ['hook claude-code'],
    args: { type: 'object' },
  },
  {
    name: 'help',
    topic,
    summary: 'List the commands, or explain one',
    examples: ['help', 'help open'],
    positionals: ['command'],
    args: { type: 'object', properties: { command: { type: 'array', items: { type: 'string' } } } },
  },
];
