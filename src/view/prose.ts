import { estimateTokens } from '../text/tokens.ts';
import { roomIn } from './budget.ts';
import { fitted, printable } from './line.ts';

/** Text of many lines, in which none can pass for one of a receipt's own or hold a ref. */
export function inertText(text: string): string {
  const lines = text.split('\n').map((line) => line.split('\t').map(printable).join('\t'));
  return lines.join('\n').replace(/^(?=! |… |refused \(|next: |earlier:|page t\d)/gm, '\\');
}

/** Where the part of `text` ends that starts at `from` and fits the budget: after a paragraph, a line or a word. */
export function endOfPart(text: string, from: number, budget: number): number {
  const room = roomIn(budget);
  // No token is longer than some dozens of characters, so the rest of a long text need not be weighed.
  const ahead = text.slice(from, from + room * 40);
  if (from + ahead.length === text.length && estimateTokens(ahead) <= room) return text.length;
  const length = Math.max(1, fitted(ahead, room).length - 1);
  const breaks = ['\n\n', '\n', ' '].map((gap) => ahead.lastIndexOf(gap, length - gap.length) + gap.length);
  return from + (breaks.find((at) => at > length * 0.6) ?? length);
}
