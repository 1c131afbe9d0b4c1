import { type Performed, perform } from '../../engine/action.ts';
import { reportEarlier } from '../../engine/report.ts';
import type { Tab } from '../../engine/tab.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Effect } from '../messages.ts';
import type { Call } from './call.ts';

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

  constructor(private readonly call: Call) {}

  async begin(tab: Tab): Promise<number> {
    const { op, runtime } = this.call;
    if ([...this.running.values()].some((watch) => watch.tab === tab)) {
      throw new Refusal('invalid_arguments', `Tab ${tab.id} is being watched already.`, 'await one, and then the next');
    }
    // What the program did before is no part of the effect.
    await tab.frames.inMain(op, () => reportEarlier(op, tab, BUDGET_TOKENS));
    let proceed: Watch['proceed'] = () => {};
    const acted = new Promise<boolean>((resolve) => {
      proceed = resolve;
    });
    const limits = { op, budget: BUDGET_TOKENS, timeout: undefined };
    const performed = perform(tab, limits, { catchesUp: false }, async (action) => {
      if (!(await op.race(acted))) throw new Refusal('script_error', 'The action failed.');
      action.sent = true;
      action.settling.expectsChange = true;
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
    const { navigated, changed, text } = await watch.performed.finally(() => this.running.delete(number));
    const opened = [...this.call.runtime.session.tabs.values()].find(({ tab }) => !watch.tabsBefore.has(tab.id));
    return { navigated, changed, text: this.call.mask(text), opened: opened?.tab.targetId };
  }
}
