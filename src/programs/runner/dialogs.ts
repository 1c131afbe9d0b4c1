import type { BrowserContext, Dialog, Page } from 'playwright-core';
import { Refusal } from '../../protocol/refusal.ts';
import { quoted, shortened } from '../../view/line.ts';
import type { ApiCall, Layer } from './api.ts';
import type { Progress } from './progress.ts';
import type { Tabs } from './tabs.ts';

/** Ends the program, which is waiting in `call`. */
export type Stop = (refusal: Refusal, call: ApiCall) => void;

/** These go on while a dialog holds their page. */
const UNHINDERED = new Set(['close', 'waitForEvent', 'waitForTimeout', 'bringToFront', 'accept', 'dismiss']);

const listenersOf = (emitter: object): number =>
  (emitter as { listenerCount(event: string): number }).listenerCount('dialog');

/**
 * Playwright dismisses a dialog that nobody listens for. Here it stays open, as after a command, and a program that
 * would wait behind it is stopped: its calls could not be taken back, and would go on once the dialog was answered.
 */
export class Dialogs {
  private readonly unanswered = new WeakMap<Page, Dialog>();

  constructor(
    private readonly tabs: Tabs,
    private readonly progress: Progress,
    private readonly stop: Stop,
  ) {}

  follow(context: BrowserContext): void {
    context.on('dialog', (dialog) => {
      const page = dialog.page();
      if (!page || listenersOf(page) + listenersOf(context) > 1) return;
      this.leaveOpen(dialog);
      const held = [...this.progress.waiting.keys()].findLast(
        (call) => this.holderOf(call) || (call.kind === 'elementHandle' && !UNHINDERED.has(call.method)),
      );
      if (held) this.stop(refusalFor(dialog, 'opened'), held);
    });
    context.on('dialogclosed', (dialog) => this.unanswered.delete(dialog.page() as Page));
  }

  leaveOpen(dialog: Dialog): void {
    const page = dialog.page();
    if (page) this.unanswered.set(page, dialog);
  }

  readonly layer: Layer = async (call, proceed) => {
    const dialog = this.holderOf(call);
    if (dialog) throw refusalFor(dialog, 'is open');
    return proceed(call);
  };

  private holderOf(call: ApiCall): Dialog | undefined {
    const page = UNHINDERED.has(call.method) || call.kind === 'download' ? undefined : this.tabs.pageBehind(call);
    return page && this.unanswered.get(page);
  }
}

function refusalFor(dialog: Dialog, verb: string): Refusal {
  return new Refusal(
    'dialog_open',
    `The ${dialog.type()} dialog ${quoted(shortened(dialog.message(), 200))} ${verb}, and nothing in the program answers dialogs.`,
    "dialog accept, or dialog dismiss; a program answers one with page.once('dialog', (d) => d.accept()) beforehand",
  );
}
