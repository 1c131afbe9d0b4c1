import fs from 'node:fs';
import path from 'node:path';
import { pageInfoOf, takeSnapshot } from '../../engine/snapshot.ts';
import type { Tab } from '../../engine/tab.ts';
import { Operation } from '../../protocol/operation.ts';
import { refusalText } from '../../protocol/refusal.ts';
import { type Outcome, type View, view } from '../../render/outcome.ts';
import { headerText, snapshotView } from '../../render/page.ts';
import { estimateTokens } from '../../text/tokens.ts';
import { sizeText, tabText } from '../../view/events.ts';
import { counted, plain } from '../../view/line.ts';
import type { Transcript } from '../transcript.ts';
import type { ProgramCall } from './call.ts';
import type { Account } from './failure.ts';
import type { ProgramHost } from './host.ts';
import { logPart, type Part, resultPart } from './text.ts';

/** Of the budget, what the log may take beside a value that is short, and beside one that is not. */
const LOG_SHARE = { alone: 0.9, crowded: 0.3 };
const SHORT_VALUE_LENGTH = 200;
const SHOWN_PICTURES = 4;
const LISTED_FILES = 8;
/** The look at the page after a failure. It has a deadline of its own, since the program may have used up the call's. */
const LAST_LOOK = { tokens: 400, leastTokens: 50, timeoutMs: 1500 };
/** A larger result is in its file alone. */
const MAX_VALUE_LENGTH = 8 * 2 ** 20;

/** A program that has ended, in whatever way. */
export interface Ended {
  call: ProgramCall;
  host: ProgramHost;
  transcript: Transcript;
  /** The tab that is current now, and whether that is another one, or at another address, than at the start. */
  tab: Tab | undefined;
  moved: boolean;
}

export async function outcomeOfSuccess(ended: Ended, given: string | undefined): Promise<Outcome<unknown>> {
  const { call, host, transcript, tab, moved } = ended;
  const json = given === undefined ? undefined : host.maskJson(given);
  const value = json === undefined ? undefined : JSON.parse(json);
  const length = json?.length ?? 0;
  const notes = [...reportFiles(call, host), tab && moved ? await whereNow(call, tab) : ''];
  const room = call.budget - estimateTokens(notes.join('\n'));
  const log = await logPart(call, transcript.log, room * LOG_SHARE[length < SHORT_VALUE_LENGTH ? 'alone' : 'crowded']);
  const actions = transcript.stepCount > 0 ? ` after ${counted(transcript.stepCount, 'action')}` : '';
  const result: Part =
    json === undefined
      ? { text: `done${actions}, with nothing returned` }
      : await resultPart(call, json, value, room - estimateTokens(`\n${log.text}\n`));
  return {
    text: [result.text, log.text, ...notes],
    ...(length > MAX_VALUE_LENGTH ? { partial: true } : { value }),
    files: filesOf(host, result, log),
  };
}

export async function outcomeOfFailure(ended: Ended, { refusal, lines }: Account): Promise<Outcome> {
  const { call, host, transcript, tab } = ended;
  const notes = reportFiles(call, host);
  const room = call.budget - estimateTokens([refusalText(refusal), ...lines, ...notes].join('\n'));
  const log = await logPart(call, transcript.log, room / 2);
  // A program that never reached the page has nothing to learn from it.
  const page = tab && transcript.position ? await lastLook(tab, Math.min(LAST_LOOK.tokens, room / 2)) : '';
  return { text: [...lines, log.text, ...notes, page], files: filesOf(host, log), refusal };
}

function filesOf(host: ProgramHost, ...parts: Part[]): string[] {
  return [...host.files, ...parts.flatMap(({ file }) => file ?? [])];
}

async function whereNow({ op, runtime }: ProgramCall, tab: Tab): Promise<string> {
  // Or else the next receipt would tell of the move again.
  tab.lastSnapshot.forget();
  const listed = await (await runtime.tabs()).list(op, runtime.session).catch(() => []);
  return `page ${tabText(listed.find(({ id }) => id === tab.id) ?? tab.info)}`;
}

async function lastLook(tab: Tab, tokens: number): Promise<View> {
  if (tab.state.isHeld || tokens < LAST_LOOK.leastTokens) return view(pageInfoOf(tab), headerText);
  const snapshot = await Operation.run(LAST_LOOK, (op) => takeSnapshot(op, tab, tokens)).catch(() => undefined);
  if (snapshot) return snapshotView(tab, snapshot, () => tokens);
  return view(pageInfoOf(tab), (page, out) => `${headerText(page, out)}, which does not answer`);
}

/** Queues the latest pictures for the model, and returns a line for each other file that was written. */
function reportFiles({ runtime: { session } }: ProgramCall, { files, pictures }: ProgramHost): string[] {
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
