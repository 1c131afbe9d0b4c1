// Claude Code's sub-agents share their parent's MCP connection and environment. Only its hooks are told which of them
// is calling, so this is the one place where each can be given a session.
import { sessionFor } from '../protocol/identity.ts';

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
const LONE_CALL = /^\s*tabyard (?:[^;&|`$()\n'"\\]|'[^']*'|"[^"`$\\]*")*$/;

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
  // A flag keeps the line within a rule such as Bash(tabyard:*). Only the variable reaches every call of a longer one.
  const takesFlag = LONE_CALL.test(command) && !command.includes('--session');
  const line = takesFlag
    ? command.replace('tabyard', `tabyard --session ${session}`)
    : `export TABYARD_SESSION=${session}; ${command}`;
  return { ...input, command: line };
}
