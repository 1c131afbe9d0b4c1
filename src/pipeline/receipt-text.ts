import type { Event, Reply } from '../protocol/receipt.ts';
import { refusalText } from '../protocol/refusal.ts';
import { isChatter } from '../sessions/event-queue.ts';
import { estimateTokens } from '../text/tokens.ts';
import { eventText } from '../view/events.ts';
import { counted, fitted } from '../view/line.ts';

/** Of the budget: the most that events from before the call may take, and the least that is kept for the call's own. */
const EARLIER_SHARE = 0.2;
const OWN_SHARE = { reading: 0.03, changing: 0.1 };
/** The most that a call's events may take, where the outcome would fill the budget too. */
const CROWDED_SHARE = 0.4;
const LEFT_OUT_LINE_TOKENS = 12;

/** Shares one receipt's budget between earlier events, the outcome and the call's own events. */
export class ReceiptText {
  private readonly earlier: string[];
  private readonly left: number;

  constructor(budget: number, earlier: Event[]) {
    this.earlier = eventLines(earlier, budget * EARLIER_SHARE, 'earlier: ');
    this.left = budget - costOf(this.earlier);
  }

  outcomeBudget(readOnly: boolean): number {
    return Math.max(1, Math.floor(this.left * (1 - OWN_SHARE[readOnly ? 'reading' : 'changing'])));
  }

  of({ text, refusal }: Reply, events: Event[]): string {
    const head = refusal ? [fitted(refusalText(refusal), Math.max(this.left, 2 * LEFT_OUT_LINE_TOKENS))] : [];
    const room = this.left - costOf(head);
    // No script takes more than a few tokens for a character, so most receipts need not be weighed.
    const textCost = events.length === 0 && text.length * 3 < room ? 0 : estimateTokens(text);
    const own = eventLines(events, Math.max(room - textCost, room * CROWDED_SHARE), '');
    const textRoom = room - costOf(own);
    const body = textCost > textRoom ? cut(text, textRoom) : text;
    return [...head, ...this.earlier, body, ...own].filter(Boolean).join('\n');
  }
}

/** Lines in the order of their events. Where not all fit, those that ask for an answer come before a page's noise. */
function eventLines(events: Event[], tokens: number, prefix: string): string[] {
  const counts = new Map<string, { times: number; chatter: boolean }>();
  for (const event of events) {
    const line = prefix + eventText(event);
    counts.set(line, { times: (counts.get(line)?.times ?? 0) + 1, chatter: isChatter(event) });
  }
  const lines = [...counts].map(([line, { times, chatter }]) => ({
    text: times > 1 ? `${line} (${times} times)` : line,
    chatter,
  }));
  if (costOf(lines.map(({ text }) => text)) <= tokens) return lines.map(({ text }) => text);

  let room = tokens - LEFT_OUT_LINE_TOKENS;
  const kept = new Set<(typeof lines)[number]>();
  for (const line of lines.toSorted((a, b) => Number(a.chatter) - Number(b.chatter))) {
    const cost = costOf([line.text]);
    if (cost > room) continue;
    room -= cost;
    kept.add(line);
  }
  const leftOut = `${prefix}… ${counted(lines.length - kept.size, 'more event')}, listed with --json`;
  return [...lines.filter((line) => kept.has(line)).map(({ text }) => text), leftOut];
}

/** Keeps the last line, which is where a budgeted text says how to get the rest. */
function cut(text: string, tokens: number): string {
  const lines = text.split('\n');
  const last = lines.length > 1 && lines.at(-1)?.startsWith('…') ? lines.splice(-1) : [];
  let room = tokens - costOf(last) - LEFT_OUT_LINE_TOKENS;
  const kept: string[] = [];
  for (const line of lines) {
    const cost = costOf([line]);
    if (cost > room) break;
    room -= cost;
    kept.push(line);
  }
  if (kept.length === 0) kept.push(fitted(lines[0] ?? '', Math.max(room, LEFT_OUT_LINE_TOKENS)));
  const leftOut = lines.length - kept.length;
  return [...kept, ...(leftOut ? [`… ${counted(leftOut, 'more line')}: raise --budget`] : []), ...last].join('\n');
}

function costOf(lines: string[]): number {
  return lines.reduce((sum, line) => sum + estimateTokens(`${line}\n`), 0);
}
