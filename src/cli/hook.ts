// Claude Code's sub-agents share their parent's MCP connection and environment. Only its hooks are told which of them
// is calling, so this is the one place where each can be given a session.
import { sessionFor } from '../protocol/identity.ts';
import { prescan } from './prescan.ts';
import { type Segment, segmentsOf, unquoted } from './shell-line.ts';

type ToolInput = Record<string, unknown>;

interface HookEvent {
  hook_event_name?: string;
  session_id?: string;
  /** Present only within a sub-agent. */
  agent_id?: string;
  tool_name?: string;
  tool_input?: ToolInput;
}

const BROWSER_TOOL = /^mcp__.+__browser_\w+$/;
const NAMES_TABYARD = /(?:^|[\s;&|(`/"'])tabyard(?:@\S+|\.cjs)?["']?\s/;

/** What to print for a PreToolUse event. It holds no `permissionDecision`, which stays the person's to make. */
export function answerHook(eventText: string): string {
  const event = parseEvent(eventText);
  const { hook_event_name: hookEventName, agent_id: agent, tool_name: tool = '', tool_input: input } = event;
  if (hookEventName !== 'PreToolUse' || !agent || !input) return '';
  const updatedInput = inSession(tool, input, sessionFor('claude', `${event.session_id}/${agent}`));
  return updatedInput ? `${JSON.stringify({ hookSpecificOutput: { hookEventName, updatedInput } })}\n` : '';
}

/** Fails with a plain error and so with status 1, since on status 2 Claude Code would block the tool. */
function parseEvent(text: string): HookEvent {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    throw new Error("Standard input does not hold a hook's event as JSON.");
  }
}

function inSession(tool: string, input: ToolInput, session: string): ToolInput | undefined {
  if (BROWSER_TOOL.test(tool)) return input.session ? undefined : { ...input, session };
  const { command } = input;
  if (tool !== 'Bash' || typeof command !== 'string' || !NAMES_TABYARD.test(command)) return undefined;
  // Only the variable reaches the calls of a line that is not plain, but the person is then asked about `export`.
  const line = withFlag(command, session) ?? `export TABYARD_SESSION=${session}; ${command}`;
  return line === command ? undefined : { ...input, command: line };
}

/**
 * The person's rules are matched against the new line. So the flag goes last: `tabyard --session a config` would get
 * past a rule that denies `tabyard config`.
 */
function withFlag(line: string, session: string): string | undefined {
  const segments = line.includes('TABYARD_SESSION') ? undefined : segmentsOf(line);
  const isCall = ({ words }: Segment): boolean => words?.[0] === 'tabyard';
  if (!segments || segments.some((segment) => !isCall(segment) && NAMES_TABYARD.test(`${segment.text} `)))
    return undefined;
  return segments.map((segment) => (isCall(segment) ? flagged(segment, session) : segment.text)).join('');
}

function flagged({ text, words = [] }: Segment, session: string): string {
  const bare = words.map(unquoted);
  if (prescan(bare).session !== undefined) return text;
  const end = bare.includes('--') ? bare.indexOf('--') : words.length;
  return words.toSpliced(end, 0, '--session', session).join(' ');
}
