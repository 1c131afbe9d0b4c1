import { setImmediate } from 'node:timers/promises';
import type { CallNote } from '../messages.ts';
import { ACTIONS, type ApiCall, type Layer } from './api.ts';
import type { Daemon } from './daemon.ts';
import { REF_ENGINE } from './lineage.ts';
import type { State } from './state.ts';

/** The first argument of a page's or a frame's method is a selector, an address or an event, except for these. */
const NAMES_NOTHING = /^(evaluate.*|setContent|waitForFunction|addInitScript)$/;
const REF_LOCATOR = new RegExp(`locator\\('${REF_ENGINE}=([^']*)'\\)`, 'g');

/** Text of Playwright's, with refs as a program writes them. */
export function withPlainRefs(text: string): string {
  return text.replace(REF_LOCATOR, "getByRef('$1')").replaceAll(`${REF_ENGINE}=`, 'aria-ref=');
}

/** It names no value, since one may be a password. */
export function noteOf({ kind, self, method, args: [first], line }: ApiCall): CallNote {
  if (kind === 'locator') return { line, text: withPlainRefs(`${self}.${method}()`) };
  const isPlace = ['page', 'frame'].includes(kind) && typeof first === 'string' && !NAMES_NOTHING.test(method);
  return { line, text: withPlainRefs(`${kind}.${method}(${isPlace ? JSON.stringify(first.slice(0, 200)) : ''})`) };
}

/** Keeps the daemon told where the program is, and what its state holds, in case it has to be killed. */
export class Progress {
  /** The calls that have not returned, oldest first. */
  readonly waiting = new Map<ApiCall, CallNote>();
  private onReturn = (): void => {};
  private readonly failedAt = new WeakMap<object, number | undefined>();

  constructor(
    private readonly daemon: Daemon,
    private readonly state: State,
  ) {}

  readonly layer: Layer = async (call, proceed) => {
    const note = noteOf(call);
    this.waiting.set(call, note);
    this.state.checkpoint();
    this.daemon.tell({ type: 'progress', call: note, waiting: true });
    try {
      return await proceed(call);
    } catch (error) {
      if (error instanceof Error) this.failedAt.set(error, call.line);
      throw error;
    } finally {
      this.waiting.delete(call);
      const other = [...this.waiting.values()].at(-1);
      this.daemon.tell({ type: 'progress', call: other ?? note, waiting: other !== undefined });
      this.onReturn();
    }
  };

  get isActing(): boolean {
    return [...this.waiting.keys()].some(({ method }) => ACTIONS.has(method));
  }

  /** For a program that did not await an action, as in `forEach(async …)`. Its receipt would come too soon. */
  async untilActionsEnd(): Promise<void> {
    while (this.isActing) {
      await new Promise<void>((resolve) => {
        this.onReturn = resolve;
      });
      // The one that has returned may lead to another.
      await setImmediate();
    }
  }

  /** The line of the call that threw this error, which an asynchronous stack does not always have. */
  lineOf(error: unknown): number | undefined {
    return this.failedAt.get(error as object);
  }
}
