import { hash } from 'node:crypto';
import { type Result, waitingIn } from './result.ts';
import { Stop } from './stop.ts';
import { clipped } from './text.ts';
import { NOTE, SCREENSHOT } from './tools.ts';

const SAME_ERRORS = 3;
const IDLE_TURNS = { warned: 2, stopped: 4 };

/** Notices a model that is getting nowhere. */
export class Progress {
  private readonly seen = new Set<string>();
  private readonly errors = new Map<string, number>();
  private idleTurns = 0;

  /** Stops the task, or gives the warning that comes before that. */
  review(results: Result[]): string | undefined {
    const news = results.filter((result) => this.isNews(result));
    if (news.some(({ isAction, status }) => isAction && status === 'done')) this.errors.clear();
    // A reply is one try, however often it holds the same call: the model has not seen the error in between.
    const refused = results.filter(({ status }) => status === 'refused');
    for (const [key, { line }] of new Map(refused.map((result) => [errorKeyOf(result), result]))) this.fail(line, key);

    if (news.some(({ call }) => call.name !== NOTE)) this.idleTurns = 0;
    else if (results.some((result) => !news.includes(result))) this.idleTurns++;
    if (this.idleTurns >= IDLE_TURNS.stopped) {
      throw new Stop('no_progress', `The last ${this.idleTurns} steps repeated earlier ones, and changed nothing.`);
    }
    if (this.idleTurns !== IDLE_TURNS.warned) return undefined;
    return 'You are repeating steps that change nothing. Try another way, or end the task.';
  }

  fail(message: string, key = message): void {
    const times = (this.errors.get(key) ?? 0) + 1;
    this.errors.set(key, times);
    if (times >= SAME_ERRORS)
      throw new Stop('repeated_error', `The same error came ${times} times: ${clipped(message, 300)}`);
  }

  private isNews(result: Result): boolean {
    const { call, text, image, shows, receipt } = result;
    // Waiting for a person takes any number of like calls.
    if (shows === 'changes' || waitingIn(result)) return true;
    // Each screenshot has a new file name, and each visit to a page has new refs.
    const outcome = call.name === SCREENSHOT ? (image ?? text.replace(/^image .*/m, '')) : withoutIds(text, receipt);
    const input = JSON.stringify(call.input)?.replace(/\be\d+\b/g, 'e');
    const key = hash('sha256', JSON.stringify([call.name, input, outcome]));
    return !this.seen.has(key) && Boolean(this.seen.add(key));
  }
}

function errorKeyOf({ call, text, receipt }: Result): string {
  const message = receipt?.refusal?.message.replaceAll(receipt.requestId, '') ?? text;
  return `${call.name} ${message}`;
}

function withoutIds(text: string, receipt: Result['receipt']): string {
  return (receipt ? text.replaceAll(receipt.requestId, '') : text).replace(/\[ref=e\d+\]|--more c\d+/g, '');
}
