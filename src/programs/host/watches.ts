import { changesBefore } from '../../engine/changes.ts';
import { type Performed, perform } from '../../engine/perform.ts';
import type { Tab } from '../../engine/tab.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { actionOutcome } from '../../render/action.ts';
import type { Effect } from '../messages.ts';
import type { ProgramCall } from './call.ts';

const BUDGET_TOKENS = 500;

interface Watch {
  tab: Tab;
  tabsBefore: Set<string>;
  proceed(acted: boolean): void;
  performed: Promise<Performed>;
}

/** Puts the engine's frame for an action around one that a program carries out. */
export class Watches {
  private readonly running = new Map<number, Watch>();
  private last = 0;

  constructor(private readonly call: ProgramCall) {}

  async begin(tab: Tab): Promise<number> {
    const { op, runtime, policy } = this.call;
    if ([...this.running.values()].some((watch) => watch.tab === tab)) {
      throw new Refusal('invalid_arguments', `Tab ${tab.id} is being watched already.`, 'await one, and then the next');
    }
    // What the program did before is no part of the effect.
    await tab.frames.inMain(op, () => changesBefore(op, tab, BUDGET_TOKENS));
    let proceed: Watch['proceed'] = () => {};
    const acted = new Promise<boolean>((resolve) => {
      proceed = resolve;
    });
    const context = {
      op,
      budget: BUDGET_TOKENS,
      timeout: undefined,
      conceal: (text: string) => policy.conceal(text),
      masked: (text: string) => policy.masked(text),
    };
    const performed = perform<never>(tab, context, { catchesUp: false }, async (action) => {
      const hasActed = await action.sendDirect(
        () => op.race(acted),
        (has) => !has,
      );
      if (!hasActed) throw new Refusal('script_error', 'The action failed.');
      return { expectsChange: true };
    });
    // The program may be stopped before it asks how this ended.
    performed.catch(() => {});
    this.running.set(++this.last, { tab, tabsBefore: new Set(runtime.session.tabs.keys()), proceed, performed });
    return this.last;
  }

  async end(number: number, acted: boolean): Promise<Effect & { opened?: string }> {
    const watch = this.running.get(number);
    if (!watch) throw new Refusal('invalid_arguments', 'That watch has ended.');
    watch.proceed(acted);
    const performed = await watch.performed.finally(() => this.running.delete(number));
    const { text } = await this.call.render(actionOutcome(watch.tab, performed), BUDGET_TOKENS);
    const { effect, changed = false } = performed.observation ?? {};
    const navigated = effect?.kind === 'new page' || (effect?.kind === 'changes' && effect.page !== undefined);
    const opened = [...this.call.runtime.session.tabs.values()].find(({ tab }) => !watch.tabsBefore.has(tab.id));
    return { navigated, changed, text, opened: opened?.tab.page.id };
  }
}
