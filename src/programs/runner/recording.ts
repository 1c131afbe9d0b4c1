import type { CallNote } from '../messages.ts';
import { type Action, type Entry, SECRET } from '../replay/entry.ts';
import { literal } from '../replay/literal.ts';
import { ACTIONS, type ApiCall, type Layer, type Proceed } from './api.ts';
import { type CodeWriter, Verbatim } from './code.ts';
import type { Daemon } from './daemon.ts';
import { type Passwords, typedIndex } from './passwords.ts';
import { noteOf } from './progress.ts';
import type { Tabs } from './tabs.ts';

const words = (list: string): ReadonlySet<string> => new Set(list.split(' '));

/** These may have changed the page, or only have read it. A script repeats them, and a receipt does not list them. */
const SCRIPTS = words('evaluate $eval');
const WAITS = words('waitFor waitForSelector waitForURL waitForLoadState waitForFunction waitForTimeout');
/** These bear on what follows, and rest on code or data of the program's. */
const UNREPEATABLE = words(
  'route routeWebSocket routeFromHAR exposeFunction exposeBinding addInitScript addScriptTag addCookies drop',
);
const REQUESTS = words('post put patch delete fetch');

type Place = Pick<Action, 'tab' | 'url'>;

/** Writes down what a program does, for its receipt and for `export`. */
export class Recording {
  /** Each with the way to write it down. */
  private readonly inFlight = new Map<ApiCall, () => void>();
  private readonly sequels: Promise<Entry | undefined>[] = [];
  private written: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly daemon: Daemon,
    private readonly tabs: Tabs,
    private readonly writer: CodeWriter,
    private readonly passwords: Passwords,
  ) {}

  readonly layer: Layer = async (call, proceed) => {
    const { kind, method } = call;
    const isRequest = kind === 'apiRequestContext' && REQUESTS.has(method);
    if (isRequest || UNREPEATABLE.has(method)) {
      const result = await proceed(call);
      this.write({ type: 'gap', what: `${kind}.${method}()` }, isRequest ? noteOf(call) : undefined);
      return result;
    }
    if (kind === 'dialog' || method === 'setFiles') this.addSequel(this.answerIn(call));
    return [ACTIONS, SCRIPTS, WAITS].some((set) => set.has(method)) ? this.acting(call, proceed) : proceed(call);
  };

  /** A sequel can come before the action that caused it has returned, and must be written after it. */
  addSequel(sequel: Promise<Entry | undefined>): void {
    this.sequels.push(sequel.catch(() => undefined));
    this.writeSequels();
  }

  /** For a call that will not return, since it has opened a dialog. */
  takeAsDone(call: ApiCall): Promise<unknown> {
    this.inFlight.get(call)?.();
    return this.written;
  }

  /** Settles when the daemon has been told of all that is done. */
  flushed(): Promise<unknown> {
    return this.written;
  }

  private async acting(call: ApiCall, proceed: Proceed): Promise<unknown> {
    const place = await this.placeOf(call).catch(() => undefined);
    // The page has gone, and Playwright knows best what to say to that.
    if (!place) return proceed(call);
    const codeWith = await this.writer.prepare(call);
    const writeDown = (): void =>
      this.write(this.entryOf(call, place, codeWith), ACTIONS.has(call.method) ? noteOf(call) : undefined);
    if (!WAITS.has(call.method)) this.inFlight.set(call, writeDown);
    try {
      const result = await proceed(call);
      writeDown();
      // The next line of the program may be an endless loop.
      await this.written;
      return result;
    } finally {
      this.inFlight.delete(call);
      this.writeSequels();
    }
  }

  private async placeOf(call: ApiCall): Promise<Place | undefined> {
    const page = await this.tabs.findPageBehind(call);
    return page && { tab: await this.tabs.idOf(page), url: page.url() };
  }

  private entryOf(call: ApiCall, place: Place, codeWith: (args: unknown[]) => string): Entry {
    const { method, args } = call;
    const typed = typedIndex(call) ?? -1;
    const isSecret = this.passwords.has(args[typed]);
    try {
      const code = codeWith(isSecret ? args.with(typed, new Verbatim(SECRET)) : args);
      return {
        type: 'action',
        ...place,
        code,
        ...(WAITS.has(method) && { waits: true }),
        ...(method === 'goto' && { opens: true }),
        ...(isSecret && { secret: { field: code } }),
      };
    } catch {
      return { type: 'gap', what: noteOf(call).text };
    }
  }

  private async answerIn(call: ApiCall): Promise<Entry | undefined> {
    const page = this.tabs.pageBehind(call);
    if (!page) return undefined;
    const tab = await this.tabs.idOf(page);
    const [first] = call.args;
    if (call.kind === 'fileChooser') return { type: 'chooser', tab, files: literal(first) };
    return {
      type: 'dialog',
      tab,
      accept: call.method === 'accept',
      text: typeof first === 'string' ? first : undefined,
    };
  }

  private writeSequels(): void {
    if (this.inFlight.size === 0) for (const sequel of this.sequels.splice(0)) this.write(sequel);
  }

  private write(pending: Entry | Promise<Entry | undefined>, note?: CallNote): void {
    this.written = this.written.then(async () => {
      const entry = await pending;
      if (entry) this.daemon.tell({ type: 'step', entry, note });
    });
  }
}
