import type { Refusal } from '../protocol/refusal.ts';
import type { CallNote, FromRunner } from './messages.ts';

const KEPT_NOTES = 8;
const KEPT_REFUSALS = 50;

/** What a program has said and done so far. The daemon keeps it, so that it outlives a runner that is killed. */
export class Transcript {
  /** The runner holds this to its limit. */
  log = '';
  /** How many actions were done, and the last few of them. */
  stepCount = 0;
  readonly lastSteps: CallNote[] = [];
  /** Any of them may have changed the page too. */
  evaluations = 0;
  /** The Playwright call that the program is waiting for, or else the last one that it made. */
  position: { call: CallNote; waiting: boolean } | undefined;
  private readonly refusals: Refusal[] = [];

  add(message: Extract<FromRunner, { type: 'log' | 'progress' | 'step' }>): void {
    if (message.type === 'log') this.log += message.text;
    else if (message.type === 'progress') this.position = message;
    else if (message.note) this.addStep(message.note);
    else if (message.entry.type === 'action' && !message.entry.waits) this.evaluations++;
  }

  addStep(note: CallNote): void {
    this.stepCount++;
    if (this.lastSteps.push(note) > KEPT_NOTES) this.lastSteps.shift();
  }

  noteRefusal(refusal: Refusal): void {
    if (this.refusals.push(refusal) > KEPT_REFUSALS) this.refusals.shift();
  }

  /** The refusal that an error came from. Playwright keeps nothing of a failed DevTools call but its message. */
  refusalBehind(message: string): Refusal | undefined {
    return this.refusals.findLast((refusal) => message.includes(refusal.message));
  }
}
