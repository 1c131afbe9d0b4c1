import type { ElementHandle, Frame, Locator, Page } from 'playwright-core';
import type { ApiCall, Layer } from './api.ts';
import type { Daemon } from './daemon.ts';
import type { Tabs } from './tabs.ts';

const TYPING = new Set(['fill', 'type', 'pressSequentially', 'insertText']);
const SECRET_FIELD =
  'input:is([type=password i], [autocomplete*=password i], [autocomplete*=one-time-code i], [autocomplete*=cc-csc i])';
/** A page that says nothing for so long is taken to have been given a password. */
const ANSWER_LIMIT_MS = 2000;

interface Field {
  control?: Field | null;
  matches(selector: string): boolean;
}

/** Runs in the page. Playwright fills a label's field in its place. */
const isSecretField = (element: Field, selector: string): boolean => (element.control ?? element).matches(selector);

/** Which of a call's arguments is text to be typed. */
export function typedIndex({ kind, method }: ApiCall): number | undefined {
  if (!TYPING.has(method)) return undefined;
  return kind === 'page' || kind === 'frame' ? 1 : 0;
}

/** Finds out which of the texts that programs type are passwords, and has them masked from then on. */
export class Passwords {
  private readonly known = new Set<unknown>();

  constructor(
    private readonly daemon: Daemon,
    private readonly tabs: Tabs,
  ) {}

  has(text: unknown): boolean {
    return this.known.has(text);
  }

  /** It asks beside the call and not before it, so that the call's timing and errors stay Playwright's. */
  readonly layer: Layer = async (call, proceed) => {
    const text = call.args[typedIndex(call) ?? -1];
    if (typeof text !== 'string' || text === '' || this.has(text)) return proceed(call);
    const ended = new AbortController();
    const asked = this.receivesPassword(call, ended.signal).then(
      (isPassword) => (isPassword ? this.conceal(text) : undefined),
      () => 'unknown',
    );
    // Keys can move the focus, and there is nothing to wait for.
    if (call.kind === 'keyboard') await withinLimit(asked);
    try {
      const result = await proceed(call);
      if ((await withinLimit(asked)) === 'unknown') await this.conceal(text);
      return result;
    } finally {
      ended.abort();
    }
  };

  private async conceal(text: string): Promise<void> {
    this.known.add(text);
    await this.daemon.ask('conceal', text);
  }

  private async receivesPassword(call: ApiCall, signal: AbortSignal): Promise<boolean> {
    const { kind, self, args } = call;
    if (kind === 'elementHandle') return (self as ElementHandle).evaluate(isSecretField as never, SECRET_FIELD);
    if (kind === 'keyboard') {
      const frames = (this.tabs.pageBehind(call) as Page).frames();
      return (await Promise.all(frames.map((frame) => frame.locator(`${SECRET_FIELD}:focus`).count()))).some(Boolean);
    }
    const field = kind === 'locator' ? (self as Locator) : (self as Frame).locator(String(args[0])).first();
    // One round trip settles it for most fields. It finds nothing while a field is still to come.
    if ((await field.locator(`:scope:not(label, ${SECRET_FIELD})`).count()) > 0) return false;
    return field.evaluate(isSecretField as never, SECRET_FIELD, { signal, timeout: 0 });
  }
}

function withinLimit<T>(answer: Promise<T>): Promise<T | 'unknown'> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ANSWER_LIMIT_MS, 'unknown');
    void answer.then(resolve, () => resolve('unknown')).finally(() => clearTimeout(timer));
  });
}
