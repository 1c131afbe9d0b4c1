// A tool's result, and what the loop has to know about a receipt's text.
import type { Receipt } from '../protocol/receipt.ts';
import { type RefusalDetails, refusalText } from '../protocol/refusal.ts';
import type { ToolCall } from './requests.ts';
import { clipped } from './text.ts';
import { EVALUATE, EXTRACT, HANDOFF } from './tools.ts';

const LINE_CHARACTERS = 160;
const PAGE_HEADER = /^page t\d+ /m;
/** Page text is escaped in receipts, so it cannot begin a line. */
const CHANGED_LINE = /^[+~] |^- .*\[gone\]/m;

export interface Result {
  call: ToolCall;
  /** `skipped`: it came after a refused action, or after the task had been stopped. */
  status: 'done' | 'refused' | 'skipped';
  text: string;
  /** What is left of it once it is superseded. */
  line: string;
  /** A JPEG, in base64. */
  image?: string;
  /** Whether it can have changed anything. */
  isAction: boolean;
  /** `page`: a snapshot of the whole page, which supersedes all before it. */
  shows?: 'page' | 'changes';
  receipt?: Receipt;
}

export function resultOf(call: ToolCall, receipt: Receipt, isAction: boolean): Result {
  const { ok, text } = receipt;
  const isLook = call.name === 'browser_snapshot' && !Object.values(call.input ?? {}).some(Boolean);
  const mayShowPage = isLook || call.name === 'browser_wait_for' || (isAction && call.name !== EVALUATE);
  const start = text.search(PAGE_HEADER);
  const rest = start < 0 ? '' : text.slice(start);
  const isPage = mayShowPage && (isLook ? ok : /^- /m.test(rest) && !CHANGED_LINE.test(rest));
  const shows = isPage ? 'page' : isAction && CHANGED_LINE.test(text) ? 'changes' : undefined;
  const line = isAction || !ok ? summaryOf(text) : `${call.name} ${JSON.stringify(call.input)}`.replace(/ \{\}$/, '');
  return {
    call,
    status: ok ? 'done' : 'refused',
    text,
    line: clipped(line, LINE_CHARACTERS),
    isAction,
    shows,
    receipt,
  };
}

/** Set while the call's session waits for a person. A pause or a take-over has no link. */
export function waitingIn({ call, receipt }: Result): { url?: string } | undefined {
  const value = receipt?.value as { state?: string; url?: string } | undefined;
  return call.name === HANDOFF && value?.state === 'waiting' ? value : undefined;
}

/** Whether the call has led to another tab or page, which its reply does not show. */
export function movesUnseen({ call, status }: Result): boolean {
  const { action, next, scroll } = (call.input ?? {}) as Record<string, unknown>;
  const leavesTab = call.name === 'browser_tabs' && (action === 'close' || action === 'release');
  return status === 'done' && (leavesTab || (call.name === EXTRACT && Boolean(next || scroll)));
}

export function refusedResult(call: ToolCall, refusal: RefusalDetails, isAction: boolean): Result {
  const text = refusalText(refusal);
  return { call, status: 'refused', text, line: clipped(summaryOf(text), LINE_CHARACTERS), isAction };
}

export function skippedResult(call: ToolCall): Result {
  const text = `${clipped(call.name, 60)} was not run, since the calls before it did not all succeed.`;
  return { call, status: 'skipped', text, line: text, isAction: false };
}

/** What was done and where it led. Refs are of no use once their page has gone, and a link's token none in part. */
function summaryOf(text: string): string {
  const lines = text.split('\n');
  const first = lines.find((line) => !/^(earlier:|[-+~!…] | )/.test(line)) ?? lines[0] ?? '';
  const header = lines.findLast((line) => PAGE_HEADER.test(line));
  const gist = header && header !== first ? `${first} → ${header}` : first.replace(PAGE_HEADER, 'opened $&');
  return gist.replace(/ \[ref=e\d+\]|\?token=\S+/g, '');
}
