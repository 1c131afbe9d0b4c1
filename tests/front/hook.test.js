import { afterAll, expect, test } from 'vitest';
import { createHome } from '../support/home.js';

const home = createHome();
afterAll(() => home.remove());

async function hook(tool, input, agent = 'agent-1') {
  const event = {
    hook_event_name: 'PreToolUse',
    session_id: 'chat',
    agent_id: agent,
    tool_name: tool,
    tool_input: input,
  };
  const { status, stdout } = await home.cli(['hook', 'claude-code'], { input: JSON.stringify(event) });
  expect(status).toBe(0);
  return stdout ? JSON.parse(stdout) : undefined;
}
const updated = async (...args) => (await hook(...args)).hookSpecificOutput.updatedInput;

test("a sub-agent's tool call gets a session, and no permission", async () => {
  expect(await hook('mcp__tabyard__browser_click', { target: 'e1' })).toEqual({
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      updatedInput: { target: 'e1', session: expect.stringMatching(/^claude-\w+$/) },
    },
  });
});

test('a sub-agent has one session in its tools and its shell, and another sub-agent has another', async () => {
  const { session } = await updated('mcp__tabyard__browser_snapshot', {});
  expect(await updated('Bash', { command: "tabyard eval 'a(); b()'", timeout: 5 })).toEqual({
    command: `tabyard eval 'a(); b()' --session ${session}`,
    timeout: 5,
  });
  for (const command of [
    'for n in 1 2; do tabyard back; done',
    'tabyard tabs # a note',
    'tabyard 2>&1 config get',
    'export TABYARD_SESSION=mine; tabyard tabs',
    'tabyard run <<JS\n$(tabyard eval x)\nJS',
    'cd app; npx tabyard tabs',
    'tabyard open "$(tabyard eval x)"',
  ]) {
    expect(await updated('Bash', { command })).toEqual({ command: `export TABYARD_SESSION=${session}; ${command}` });
  }
  expect((await updated('mcp__tabyard__browser_snapshot', {}, 'agent-2')).session).not.toBe(session);
});

test.each([
  'tabyard config get headless HERE',
  'tabyard back HERE && tabyard snapshot HERE 2>&1 | head -1',
  'cd app; tabyard open "$URL/a b#c" HERE > out.txt',
  'tabyard fill e1 HERE -- --session',
  'tabyard tabs --session=mine\ntabyard fill e1 "--session x" HERE\n',
  'tabyard click \\\n e1 HERE',
  `tabyard back HERE\ntabyard run HERE <<'JS' | cat\nreturn it's; (1\nJS\ntabyard tabs HERE`,
])('the flag goes last, where permission rules still match the line: %j', async (marked) => {
  const { command } = await updated('Bash', { command: marked.replaceAll(' HERE', '') });
  expect(command.replace(/--session claude-\w+/g, 'HERE')).toBe(marked);
});

test.each([
  ['a command that names its session', 'Bash', { command: 'tabyard tabs --session mine' }, 'agent-1'],
  ['the main agent', 'mcp__tabyard__browser_snapshot', {}, null],
  ['a call that names its session', 'mcp__tabyard__browser_snapshot', { session: 'mine' }, 'agent-1'],
  ['another tool', 'mcp__github__search', {}, 'agent-1'],
  ['another program', 'Bash', { command: 'ls tabyard-notes' }, 'agent-1'],
])('%s is left alone', async (_, tool, input, agent) => {
  expect(await hook(tool, input, agent)).toBeUndefined();
});

test('input that is no event fails without the status that would block the tool', async () => {
  const result = await home.cli(['hook', 'claude-code'], { input: 'nonsense' });
  expect(result).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('JSON') });
});
