import fs from 'node:fs';
import { z } from 'zod';
import { decodeText } from '../../platform/text.ts';
import { accountOfFailure, accountOfStop } from '../../programs/host/failure.ts';
import { ProgramHost } from '../../programs/host/host.ts';
import { outcomeOfFailure, outcomeOfSuccess } from '../../programs/host/outcome.ts';
import { dropSettledEvents } from '../../programs/host/settled-events.ts';
import { Runner } from '../../programs/runner.ts';
import { LIMITS, tooLarge } from '../../protocol/limits.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { OwnedTab } from '../../sessions/session.ts';
import { type Call, type CommandSet, defineCommand, defineTool } from '../define.ts';

/** Past Playwright's own 30 s, whose error says more than ours, and within the 60 s that MCP clients wait. */
const TIMEOUT_MS = 55_000;

const run = defineCommand({
  name: 'run',
  topic: 'Programs',
  summary: 'Run a Playwright program, from a file or standard input',
  details:
    'A program is a function body with await and return, or async (page) => { … }. It has page, context, console, ' +
    'state (JSON that lasts for the session) and tabyard (tabs, claim, observe, triggerAndObserve, fillSecret). ' +
    "page.getByRef('e12') finds the element behind a ref. It may take 55 s, unless --timeout says otherwise.",
  examples: ['run orders.js', 'run --code "return await page.getByRole(\'link\').count()"'],
  args: z.object({
    filename: z.string().optional().describe('The file that holds the program'),
    code: z.string().optional().describe('The program itself'),
  }),
  positionals: ['filename'],
  input: 'code',
  inputFile: 'filename',
  safety: 'program',
  readOnly: false,
  blockedByDialog: true,
  paths: { filename: 'load' },
  timeoutMs: TIMEOUT_MS,
  async run(call, args) {
    const code = programIn(args);
    const { op, runtime } = call;
    const runner = await Runner.of(op, runtime.session);
    const tab = await call.tabOrNew();
    const visible = [...runtime.session.tabs.values()].map((owned) => owned.tab);
    for (const one of visible) call.allowTab(one);
    const order = {
      code,
      current: tab.targetId,
      others: visible.filter((other) => other !== tab && !other.state.isHeld).map(({ targetId }) => targetId),
    };
    const host = new ProgramHost(call, runner);
    const before = tab.info;
    const ending = await runner.run(op, await runtime.tabs(), order, host).catch(Refusal.from);
    const transcript = runner.takeTranscript();
    // Which of the claimed tabs it has used is not known, and an idle claim is given back.
    for (const owned of runtime.session.tabs.values()) owned.lastUsed = Date.now();
    dropSettledEvents(runtime.session, host.answeredChoosers);
    const current = (await subjectOf(call))?.tab;
    const ended = { call, host, transcript, tab: current, moved: current !== tab || tab.info.url !== before.url };
    if (ending instanceof Refusal) return outcomeOfFailure(ended, accountOfStop(ending, code, transcript));
    if (!ending.failure) return outcomeOfSuccess(ended, ending.json);
    return outcomeOfFailure(ended, accountOfFailure(ending.failure, ending.fatal ?? false, code, transcript));
  },
});

function programIn({ code, filename }: { code?: string; filename?: string }): string {
  if (code !== undefined && filename !== undefined) {
    throw new Refusal('invalid_arguments', 'Give the program as code or as a file, not both.');
  }
  if (filename !== undefined) {
    const found = fs.statSync(filename);
    if (!found.isFile()) throw new Refusal('invalid_arguments', `${filename} is no file.`);
    if (found.size > LIMITS.programBytes) throw tooLarge('The program', LIMITS.programBytes);
  }
  const program = (filename === undefined ? code : decodeText(fs.readFileSync(filename), filename))?.replace(
    /^\uFEFF?(#!.*)?/,
    '',
  );
  if (program?.trim()) return program;
  throw new Refusal('invalid_arguments', 'The program is empty.', 'return await page.title()');
}

/** Asking for it would start a new browser, where the program's has gone. */
async function subjectOf({ runtime }: Call): Promise<OwnedTab | undefined> {
  return runtime.profile.runningFor(runtime.session) && runtime.owned().catch(() => undefined);
}

const runCode = defineTool({
  name: 'browser_run_code_unsafe',
  description:
    'Run Playwright code: a function body, or async (page) => {…}. Best for loops and bulk data; return only what you need. ' +
    "Has page, context, state (lasting JSON), page.getByRef('e12')",
  args: z.object({ code: z.string().optional(), filename: z.string().optional() }),
  readOnly: false,
  invocation: (args) => ({ command: 'run', args }),
});

export default { commands: [run], tools: [runCode] } satisfies CommandSet;
