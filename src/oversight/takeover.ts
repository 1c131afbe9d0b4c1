import { parseChord } from '../engine/keys.ts';
import type { Gesture } from '../protocol/dashboard.ts';
import { inBackground, Operation } from '../protocol/operation.ts';
import { isRefusal, Refusal } from '../protocol/refusal.ts';
import type { OwnedTab } from '../sessions/session.ts';
import { TypedText } from './typed-text.ts';

const GESTURE_LIMIT_MS = 10_000;
const MAX_WAITING = 1000;

/** A tab while a person works in it. Their gestures reach it in order, and by no way that is journaled. */
export class Takeover {
  readonly typed: TypedText;
  /** The open dashboard pages that have a hand in it. */
  readonly holders = new Set<object>();
  private waiting = 0;

  /** `last` is at first the end of what the agent was doing there. */
  constructor(
    private readonly owned: OwnedTab,
    private last: Promise<unknown>,
    private readonly conceal: (text: string) => void,
  ) {
    this.typed = new TypedText(owned.tab, conceal);
    void this.inTurn((op) => owned.tab.mouse.cursor.hide(op)).catch(() => {});
  }

  async send(gesture: Gesture): Promise<void> {
    if (this.waiting >= MAX_WAITING) throw new Refusal('page_unresponsive', 'The page does not keep up.');
    this.owned.lastUsed = Date.now();
    this.owned.session.touch();
    await this.inTurn((op) => this.perform(op, gesture)).catch((error) => {
      // The gesture has opened one, which the person is shown.
      if (!isRefusal(error, 'dialog_open')) throw error;
    });
  }

  /** Resolves once every gesture has arrived, and all that was typed is masked. */
  async finish(): Promise<void> {
    await this.inTurn((op) => this.typed.finish(op)).catch(() => {});
  }

  private inTurn(work: (op: Operation) => Promise<void>): Promise<void> {
    this.waiting++;
    const done = this.last.then(() => Operation.run({ timeoutMs: GESTURE_LIMIT_MS }, work));
    this.last = done.catch(() => {}).then(() => this.waiting--);
    return done;
  }

  /** Not by the tab's own mouse, which is the agent's and has its cursor. */
  private async perform(op: Operation, gesture: Gesture): Promise<void> {
    const { page, keyboard, state } = this.owned.tab;
    if (gesture.kind === 'dialog') return this.answerDialog(op, gesture);
    if (state.isHeld) throw state.obstruction();
    switch (gesture.kind) {
      case 'mouse': {
        const { action: type, x, y, button, buttons, clicks: clickCount, modifiers } = gesture;
        const send = (own: Operation) => page.pointer(own, [{ type, x, y, button, buttons, clickCount, modifiers }]);
        if (type === 'move') return void inBackground(GESTURE_LIMIT_MS, send);
        if (type === 'down') await this.typed.finish(op);
        return state.answer(op, send);
      }
      case 'wheel': {
        const { x, y, deltaX, deltaY } = gesture;
        return void inBackground(GESTURE_LIMIT_MS, (own) =>
          page.pointer(own, [{ type: 'wheel', x, y, deltaX, deltaY }]),
        );
      }
      case 'key': {
        const chord = parseChord(gesture.chord);
        if (gesture.chord === 'Backspace') this.typed.erase();
        if (chord.includes('Enter') || chord.includes('Tab')) await this.typed.finish(op);
        return keyboard.press(op, chord);
      }
      case 'text':
        await this.typed.add(op, gesture.text);
        return keyboard.type(op, gesture.text);
    }
  }

  private async answerDialog(op: Operation, { accept, text }: { accept: boolean; text?: string }): Promise<void> {
    const { session, tab } = this.owned;
    if (!tab.dialog) return;
    session.events.withdraw(tab.dialog);
    if (text && text !== tab.dialog.defaultText) this.conceal(text);
    await tab.page.answerDialog(op, accept, text);
  }
}
