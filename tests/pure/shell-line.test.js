import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { answerHook } from '../../src/cli/hook.ts';

/** Prints the session that the CLI would take, and the other arguments. */
const STAND_IN = `tabyard() {
  local session=$TABYARD_SESSION words=()
  while (($#)) && [[ $1 != -- ]]; do [[ $1 == --session ]] && session=$2 && shift || words+=("$1"); shift; done
  printf '<%s>' "\${session:+sub-agent}" "\${words[@]}" "$@"; cat
}`;
const WORDS = [
  'a',
  '--',
  "'b; c'",
  '"d && $HOME"',
  'e\\ f',
  'g#h',
  '# i',
  '$(echo j)',
  '"$(echo k)"',
  '\\\n',
  "'\n'",
  '2>&1',
];
const ENDS = ['; ', ' && ', ' | ', '\n', " <<'JS'\nit's (\nJS\n", ' <<< x; '];

const command = fc
  .tuple(
    fc.constantFrom('tabyard', 'tabyard', 'echo'),
    fc.array(fc.constantFrom(...WORDS), { maxLength: 3 }),
    fc.constantFrom(...ENDS),
  )
  .map(([program, words, end]) => [program, ...words].join(' ') + end);
const printedBy = (line, env) =>
  spawnSync('bash', ['-c', `${STAND_IN}\n${line}`], {
    env: { PATH: process.env.PATH, ...env },
    stdio: ['ignore', 'pipe', 'ignore'],
    encoding: 'utf8',
  }).stdout;

test.skipIf(process.platform === 'win32')(
  'a line that the hook has rewritten does in bash what it would do under TABYARD_SESSION',
  () => {
    const holds = (commands) => {
      const line = `${commands.join('')}tabyard z`;
      const event = { hook_event_name: 'PreToolUse', agent_id: 'a', tool_name: 'Bash', tool_input: { command: line } };
      const { updatedInput } = JSON.parse(answerHook(JSON.stringify(event))).hookSpecificOutput;
      expect(printedBy(updatedInput.command)).toBe(printedBy(line, { TABYARD_SESSION: 'any' }));
    };
    fc.assert(fc.property(fc.array(command, { maxLength: 3 }), holds), { seed: 1, numRuns: 150 });
  },
);
