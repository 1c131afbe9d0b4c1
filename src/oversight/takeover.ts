import { parseChord } from '../engine/keys.ts';
import type { Gesture } from '../protocol/dashboard.ts';
import { Operation } from '../protocol/operation.ts';
import { isRefusal, Refusal } from '../protocol/refusal.ts';
import type { OwnedTab } from '../sessions/session.ts';
import { TypedText } from './typed-text.ts';

const GESTURE_LIMIT_MS = 10_000;
const MAX_WAITING = 1000;
const MOUSE_EVENTS = { move: 'mouseMoved', down: 'mousePressed', up: 'mouseReleased' } as const;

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
    const { cdp, keyboard, mouse, state } = this.owned.tab;
    if (gesture.kind === 'dialog') return this.answerDialog(op, gesture);
    if (state.isHeld) throw state.obstruction();
    switch (gesture.kind) {
      case 'mouse': {
        const { action, x, y, button, buttons, clicks: clickCount, modifiers } = gesture;
        const event = { type: MOUSE_EVENTS[action], x, y, button, buttons, clickCount, modifiers };
        if (action === 'move') return cdp.post('Input.dispatchMouseEvent', event);
        // A window that came to the front would take the keys, which then pass unmasked.
        if (action === 'down') await Promise.all([this.typed.finish(op), mouse.beforePress?.(op)]);
        return void (await state.answer(op, (inner) => cdp.send(inner, 'Input.dispatchMouseEvent', event)));
      }
      case 'wheel': {
        const { x, y, deltaX, deltaY } = gesture;
        return cdp.post('Input.dispatchMouseEvent', { type: 'mouseWheel', x, y, deltaX, deltaY });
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
    await tab.cdp.send(op, 'Page.handleJavaScriptDialog', { accept, promptText: text });
  }
}
