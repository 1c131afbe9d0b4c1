import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { headerOf, look } from '../../engine/look.ts';
import type { Tab } from '../../engine/tab.ts';
import type { Ending } from '../../programs/messages.ts';
import { Runner } from '../../programs/runner.ts';
import type { Transcript } from '../../programs/transcript.ts';
import { LIMITS, tooLarge } from '../../protocol/limits.ts';
import { Operation } from '../../protocol/operation.ts';
import type { Outcome } from '../../protocol/receipt.ts';
import { Refusal, refusalText } from '../../protocol/refusal.ts';
import { estimateTokens } from '../../protocol/tokens.ts';
import type { OwnedTab } from '../../sessions/session.ts';
import { sizeText, tabText } from '../../view/events.ts';
import { counted, plain } from '../../view/line.ts';
import { type Call, type CommandSet, defineCommand, defineTool } from '../define.ts';
import { dropSettledEvents } from './aftermath.ts';
import { type Account, accountOfFailure, accountOfStop } from './failure.ts';
import { ProgramHost } from './host.ts';
import { logPart, type Part, resultPart } from './text.ts';

/** Past Playwright's own 30 s, whose error says more than ours, and within the 60 s that MCP clients wait. */
const TIMEOUT_MS = 55_000;
const LOG_SHARE = 0.3;
const SHOWN_PICTURES = 4;
const LISTED_FILES = 8;
/** The look at the page after a failure. It has a deadline of its own, since the program may have used up the call's. */
const LAST_LOOK = { tokens: 400, timeoutMs: 1500 };
/** A larger result is in its file alone. */
const MAX_VALUE_LENGTH = 8 * 2 ** 20;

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
  paths: { filename: 'read' },
  timeoutMs: TIMEOUT_MS,
  async run(call, args) {
    const code = programIn(args);
    const { op, runtime } = call;
    const runner = await Runner.of(op, runtime.session);
    const tab = await call.tabOrNew();
    const others = [...runtime.session.tabs.values()].map((owned) => owned.tab);
    for (const visible of others) call.allowTab(visible);
    const order = {
      code,
      current: tab.targetId,
      others: others.filter((other) => other !== tab && !other.state.isHeld).map(({ targetId }) => targetId),
    };
    const host = new ProgramHost(call, runner);
    const before = tab.info;
    const ending = await runner.run(op, await runtime.tabs(), order, host).catch(Refusal.from);
    const transcript = runner.takeTranscript();
    // Which of the claimed tabs it has used is not known, and an idle claim is given back.
    for (const owned of runtime.session.tabs.values()) owned.lastUsed = Date.now();
    dropSettledEvents(runtime.session, host.answeredChoosers);
    const current = (await subjectOf(call))?.tab;
    const moved = current !== undefined && (current !== tab || current.info.url !== before.url);

    const account = accountOf(ending, code, transcript);
    const files = reportFiles(call, host);
    if (account) return failed(call, account, transcript, files, host, current);
    // Or else the next receipt would tell of the move again.
    if (moved) current.sight.forget();
    const where = moved ? await whereNow(call, current) : '';
    return succeeded(call, (ending as { json?: string }).json, transcript, [...files, where], host);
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
  const program = (filename === undefined ? code : fs.readFileSync(filename, 'utf8'))?.replace(/^\uFEFF?(#!.*)?/, '');
  if (program?.trim()) return program;
  throw new Refusal('invalid_arguments', 'The program is empty.', 'return await page.title()');
}

/** Asking for it would start a new browser, where the program's has gone. */
async function subjectOf({ runtime }: Call): Promise<OwnedTab | undefined> {
  return runtime.profile.running && runtime.owned().catch(() => undefined);
}

function accountOf(ending: Ending | Refusal, code: string, transcript: Transcript): Account | undefined {
  if (ending instanceof Refusal) return accountOfStop(ending, code, transcript);
  return ending.failure && accountOfFailure(ending.failure, ending.fatal ?? false, code, transcript);
}

async function succeeded(
  call: Call,
  given: string | undefined,
  transcript: Transcript,
  notes: string[],
  host: ProgramHost,
): Promise<Outcome> {
  const json = given === undefined ? undefined : host.maskJson(given);
  const value = json === undefined ? undefined : JSON.parse(json);
  const room = call.budget - estimateTokens(notes.join('\n'));
  const log = await logPart(call, transcript.log, room * (json === undefined || json.length < 200 ? 0.9 : LOG_SHARE));
  const actions = transcript.stepCount > 0 ? ` after ${counted(transcript.stepCount, 'action')}` : '';
  const result: Part =
    json === undefined
      ? { text: `done${actions}, with nothing returned` }
      : await resultPart(call, json, value, room - estimateTokens(log.text) - 10);
  return {
    text: joined([result.text, log.text, ...notes]),
    value: (json?.length ?? 0) > MAX_VALUE_LENGTH ? undefined : value,
    files: [...host.files, ...[result.file, log.file].filter((file) => file !== undefined)],
  };
}

async function failed(
  call: Call,
  { refusal, lines }: Account,
  transcript: Transcript,
  notes: string[],
  host: ProgramHost,
  tab: Tab | undefined,
): Promise<Outcome> {
  const room = call.budget - estimateTokens([refusalText(refusal), ...lines, ...notes].join('\n'));
  const log = await logPart(call, transcript.log, room / 2);
  // A program that never reached the page has nothing to learn from it.
  const page = tab && transcript.position ? await lastLook(tab, Math.min(LAST_LOOK.tokens, room / 2)) : '';
  return {
    text: joined([...lines, log.text, ...notes, page]),
    files: [...host.files, ...(log.file ? [log.file] : [])],
    refusal,
  };
}

function joined(parts: string[]): string {
  return parts.filter(Boolean).join('\n');
}

async function whereNow({ op, runtime }: Call, tab: Tab): Promise<string> {
  const listed = await (await runtime.tabs()).list(op, runtime.session).catch(() => []);
  return `page ${tabText(listed.find(({ id }) => id === tab.id) ?? tab.info)}`;
}

async function lastLook(tab: Tab, tokens: number): Promise<string> {
  if (tab.state.isHeld || tokens < 50) return headerOf(tab);
  return Operation.run(LAST_LOOK, (op) => look(op, tab, tokens)).catch(() => `${headerOf(tab)}, which does not answer`);
}

/** Queues the latest pictures for the model, and returns a line for each other file that was written. */
function reportFiles({ runtime: { session } }: Call, { files, pictures }: ProgramHost): string[] {
  const latest = [...new Map(pictures.map((picture) => [picture.taken.path, picture])).values()];
  const shown = latest.slice(-SHOWN_PICTURES).map((picture) => picture.shown);
  for (const picture of shown) {
    const type = path
      .extname(picture.path)
      .slice(1)
      .toLowerCase()
      .replace(/^jpe?g?$/, 'jpeg');
    session.report({ type: 'image', mimeType: `image/${type}`, ...picture });
  }
  const others = [...files].filter((file) => !shown.some((picture) => picture.path === file));
  const lines = others.slice(-LISTED_FILES).map((file) => {
    const taken = latest.find((picture) => picture.taken.path === file)?.taken;
    const size = sizeText(fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0);
    return `wrote ${plain(file)} (${taken ? `${taken.width}x${taken.height}, ` : ''}${size})`;
  });
  const earlier = others.length - lines.length;
  return earlier > 0 ? [`wrote ${counted(earlier, 'earlier file')}, listed with --json`, ...lines] : lines;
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

export const running: CommandSet = { commands: [run], tools: [runCode] };
