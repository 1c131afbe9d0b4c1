import fs from 'node:fs';
import { z } from 'zod';
import { decodeText } from '../../platform/text.ts';
import { LIMITS, tooLarge } from '../../protocol/limits.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { type CommandSet, defineCommand, defineTool } from '../define.ts';

/** Past Playwright's own 30 s, whose error says more than ours, and within the 60 s that MCP clients wait. */
const TIMEOUT_MS = 55_000;

const run = defineCommand({
  name: 'run',
  topic: 'Programs',
  summary: 'Run a Playwright program, from a file or standard input',
  details:
    'A program is a function body with await and return, or async (page) => { … }. It has page, context, console, args, ' +
    'state (JSON that lasts for the session) and tabyard (tabs, claim, observe, triggerAndObserve, fillSecret). ' +
    "page.getByRef('e12') finds the element behind a ref. It may take 55 s, unless --timeout says otherwise.",
  examples: [
    'run orders.js',
    `run order.js --args '{"id": 1041}'`,
    'run --code "return await page.getByRole(\'link\').count()"',
  ],
  args: z.object({
    filename: z.string().optional().describe('The file that holds the program'),
    code: z.string().optional().describe('The program itself'),
    args: z.record(z.string(), z.unknown()).optional().describe('A JSON object, which the program gets as args'),
  }),
  positionals: ['filename'],
  input: 'code',
  inputFile: 'filename',
  safety: 'program',
  readOnly: false,
  blockedByDialog: true,
  paths: { filename: 'load' },
  timeoutMs: TIMEOUT_MS,
  result: z.unknown(),
  run: (call, args) => call.runProgram(programIn(args), args.args),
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
