import type { ElementHandle, Frame } from 'playwright-core';
import { PAGE } from '../replay/entry.ts';
import { literal } from '../replay/literal.ts';
import type { ApiCall } from './api.ts';
import { type Lineage, lineageOf, REF_ALONE, REF_ENGINE, refsIn } from './lineage.ts';
import { selectorsOf } from './refs.ts';

/** An argument that is to be printed as it is. */
export class Verbatim {
  constructor(readonly code: string) {}
}

/** As much of an element as `selectorOf` uses. */
interface DomElement {
  localName: string;
  id: string;
  parentElement: DomElement | null;
  previousElementSibling: DomElement | null;
  getAttribute(name: string): string | null;
  getRootNode(): { host?: DomElement; querySelectorAll(selector: string): { length: number } };
}

/** Runs in the page. */
function selectorOf(element: DomElement): string {
  const pathTo = (step: DomElement): string => {
    const root = step.getRootNode();
    const outside = root.host ? `${pathTo(root.host)} ` : '';
    for (const name of ['data-testid', 'name', 'title', 'id']) {
      const value = step.getAttribute(name);
      const selector = `${step.localName}[${name}=${JSON.stringify(value)}]`;
      if (value && /^[\w .-]+$/.test(value) && root.querySelectorAll(selector).length === 1) return outside + selector;
    }
    if (root.querySelectorAll(step.localName).length === 1) return outside + step.localName;
    let place = 1;
    for (let before = step.previousElementSibling; before; before = before.previousElementSibling) place++;
    return `${step.parentElement ? `${pathTo(step.parentElement)} > ` : outside}${step.localName}:nth-child(${place})`;
  };
  return pathTo(element);
}

/** Writes a program's calls as the code of a script that has no refs, handles or frame objects. */
export class CodeWriter {
  private readonly frames = new WeakMap<Frame, string>();

  /** `lasting` has the locator for each ref that has been resolved. */
  constructor(private readonly lasting: ReadonlyMap<string, string>) {}

  /**
   * Takes from the page what the call may destroy. The function that it gives makes the code afterwards, and throws
   * a `TypeError` if there is none.
   */
  async prepare(call: ApiCall): Promise<(args: unknown[]) => string> {
    const { kind, self, method } = call;
    const handle = kind === 'elementHandle' ? (self as ElementHandle) : undefined;
    const frame = handle ? await handle.ownerFrame() : kind === 'frame' ? (self as Frame) : lineageOf(self)?.frame;
    if (frame) await this.learn(frame).catch(() => {});
    const selector = await handle?.evaluate(selectorOf as never).catch(() => undefined);

    const receiver = (): string => {
      if (kind === 'locator') return this.value(self);
      if (handle) return `${this.frameCode(frame)}.locator(${literal(known(selector))})`;
      return kind === 'page' ? PAGE : kind === 'frame' ? this.frameCode(frame) : `${PAGE}.${kind}`;
    };
    return (args) => {
      const [first, second] = selectorsOf({ ...call, args });
      const isPlain = receiver() === PAGE && [first, second].every((text) => !refsIn(text ?? '').refs.length);
      if (isPlain || (kind !== 'page' && kind !== 'frame')) return this.invocation(receiver(), method, args);
      return this.throughLocator(receiver(), method, args, first, second);
    };
  }

  /** A frame locator has none of a frame's methods, and a ref has no selector. */
  private throughLocator(scope: string, method: string, args: unknown[], first?: string, second?: string): string {
    if (method === 'waitForTimeout') return this.invocation(PAGE, method, args);
    if (method === 'evaluate') {
      const owner = scope.replace(/\.contentFrame\(\)$/, '');
      return this.invocation(`(await (await ${owner}.elementHandle()).contentFrame())`, method, args);
    }
    const found = this.located(scope, known(first));
    if (second) return this.invocation(found, 'dragTo', [new Verbatim(this.located(scope, second)), ...args.slice(2)]);
    const name = { waitForSelector: 'waitFor', $eval: 'evaluate' }[method] ?? method;
    // These methods take the first match, where a locator's refuse several.
    return this.invocation(REF_ALONE.test(first ?? '') ? found : `${found}.first()`, name, args.slice(1));
  }

  private invocation(receiver: string, method: string, args: unknown[]): string {
    const written = args.map((arg) => this.value(arg));
    // Playwright passes its own defaults on, but an empty object may be what a page's function is to get.
    const saysNothing = /^(evaluate|\$eval|waitForFunction)$/.test(method) ? /^undefined$/ : /^(undefined|\{\})$/;
    while (saysNothing.test(written.at(-1) ?? '')) written.pop();
    return `${receiver}.${method}(${written.join(', ')})`;
  }

  private value(value: unknown): string {
    return literal(value, (object) => {
      if (object instanceof Verbatim) return object.code;
      if (object instanceof AbortSignal) return 'undefined';
      const lineage = lineageOf(object);
      return lineage && this.locatorCode(lineage);
    });
  }

  private locatorCode({ parent, frame, method, args }: Lineage): string {
    const [selector] = args;
    const hasRef =
      typeof selector === 'string' && /^(frameL|l)ocator$/.test(method) && refsIn(selector).refs.length > 0;
    if (!hasRef) return this.invocation(parent ? this.locatorCode(parent) : this.frameCode(frame), method, args);
    const found = this.located(PAGE, selector);
    if (method === 'frameLocator') return `${found}.contentFrame()`;
    return args[1] ? this.invocation(found, 'filter', args.slice(1)) : found;
  }

  /** A ref names one element, so whatever stands before it in a selector can be left out. */
  private located(scope: string, selector: string): string {
    const ref = refsIn(selector).refs.at(-1);
    if (ref === undefined) return `${scope}.locator(${literal(selector)})`;
    const rest = selector
      .split(`${REF_ENGINE}=${ref}`)
      .at(-1)
      ?.replace(/^\s*(>>)?\s*/, '');
    return known(this.lasting.get(ref)) + (rest ? `.locator(${literal(rest)})` : '');
  }

  private frameCode(frame: Frame | null | undefined): string {
    return frame && !frame.parentFrame() && !frame.isDetached()
      ? PAGE
      : known(frame ? this.frames.get(frame) : undefined);
  }

  private async learn(frame: Frame): Promise<void> {
    if (this.frames.has(frame)) return;
    const parent = frame.parentFrame();
    if (!parent) return void this.frames.set(frame, PAGE);
    await this.learn(parent);
    const element = await frame.frameElement();
    const selector = await element.evaluate(selectorOf as never);
    await element.dispose();
    this.frames.set(frame, `${this.frameCode(parent)}.locator(${literal(selector)}).contentFrame()`);
  }
}

function known<T>(value: T | undefined): T {
  if (value === undefined) throw new TypeError('It has no lasting name.');
  return value;
}
