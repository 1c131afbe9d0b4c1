import type { Frame, Locator, Page, Selectors } from 'playwright-core';
import { isRefusal, Refusal } from '../../protocol/refusal.ts';
import { REF_TABLE } from '../messages.ts';
import type { ApiCall, Layer } from './api.ts';
import type { Daemon } from './daemon.ts';
import { type Lineage, lineagesIn, mapLocators, REF_ENGINE, refsIn, remake, withOurRefs } from './lineage.ts';
import type { Tabs } from './tabs.ts';

/** These run the selector in the page's own world. */
const IN_MAIN_WORLD = new Set(['evaluateAll', 'allInnerTexts', 'allTextContents', '$$eval']);
/** These ask whether an element is there, and a stale ref's is not. */
const ASKS_PRESENCE = new Set(['count', 'all', 'isVisible', 'isHidden', '$', '$$']);
/** Of the methods of pages and frames, these take a text first that is no selector. */
const TAKES_NO_SELECTOR = /^(goto|setContent|evaluate.*|waitForFunction|waitForURL|addInitScript)$/;

interface DomNode {
  isConnected: boolean;
  parentNode: DomNode | null;
  host?: DomNode;
}

/** Runs in the page. The daemon fills the table just before each use of a ref. */
function createEngine(table: string) {
  const queryAll = (root: DomNode, ref: string): DomNode[] => {
    const known: Map<string, WeakRef<DomNode>> | undefined = Reflect.get(globalThis, Symbol.for(table));
    const element = known?.get(ref)?.deref();
    for (let node = element; node && element?.isConnected; node = node.parentNode ?? node.host) {
      if (node === root) return [element];
    }
    return [];
  };
  return { queryAll, query: (root: DomNode, ref: string) => queryAll(root, ref)[0] };
}

export function registerRefEngine(selectors: Selectors): Promise<void> {
  return selectors.register(REF_ENGINE, `(${createEngine})(${JSON.stringify(REF_TABLE)})`, { contentScript: true });
}

/** Has the daemon resolve each ref at the moment of its use, under the same rules as for a command. */
export class RefBinder {
  /** A locator that needs no ref, as code, for each ref that has been used. */
  readonly lasting = new Map<string, string>();

  constructor(
    private readonly daemon: Daemon,
    private readonly tabs: Tabs,
  ) {}

  readonly layer: Layer = async (call, proceed) => {
    const ready = await this.resolved(call).catch((error) => {
      if (isRefusal(error, 'ref_stale') && asksPresence(call)) return onNothing(call);
      throw error;
    });
    const result = await proceed(ready);
    if (call.kind !== 'locator' || call.method !== 'all') return result;
    // Playwright's own have no lineage.
    return (result as Locator[]).map((_, index) => (call.self as Locator).nth(index));
  };

  /** A locator as our own code can use it now. */
  async bound(locator: Locator): Promise<Locator> {
    return (await this.resolved({ kind: 'locator', self: locator, method: '', args: [], line: undefined }))
      .self as Locator;
  }

  private async resolved(call: ApiCall): Promise<ApiCall> {
    const selectors = selectorsOf(call);
    const named = selectors.map(refsIn);
    const refs = [...named, ...lineagesIn([call.self, ...call.args])].flatMap((part) => part.refs);
    const page = this.tabs.pageBehind(call);
    if (!page || refs.length === 0) return call;

    const frames = new Map<string | undefined, Frame>();
    for (const ref of new Set(refs)) frames.set(ref, await this.bind(page, ref, IN_MAIN_WORLD.has(call.method)));
    const placed = (lineage: Lineage, locator: object): object => {
      const frame = frames.get(lineage.anchor);
      return frame && frame !== lineage.frame ? remake(lineage, frame) : locator;
    };
    const [self, ...args] = mapLocators([call.self, ...selectors, ...call.args.slice(selectors.length)], placed);
    return { ...call, self: frames.get(named[0]?.anchor) ?? (self as object), args };
  }

  /** Returns the ref's frame. */
  private async bind(page: Page, ref: string, mainWorld: boolean): Promise<Frame> {
    const { inMainFrame, lasting } = await this.daemon.ask('bindRef', await this.tabs.idOf(page), ref, mainWorld);
    this.lasting.set(ref, lasting);
    return inMainFrame ? page.mainFrame() : frameHolding(page, ref);
  }
}

/** The selectors that a call of a page's or a frame's method begins with, their refs rewritten for our engine. */
export function selectorsOf({ kind, method, args }: ApiCall): string[] {
  if ((kind !== 'page' && kind !== 'frame') || TAKES_NO_SELECTOR.test(method)) return [];
  return args
    .slice(0, method === 'dragAndDrop' ? 2 : 1)
    .filter((arg) => typeof arg === 'string')
    .map(withOurRefs);
}

function asksPresence({ method, args }: ApiCall): boolean {
  if (method !== 'waitFor' && method !== 'waitForSelector') return ASKS_PRESENCE.has(method);
  const { state } = (args.at(-1) ?? {}) as { state?: string };
  return state === 'hidden' || state === 'detached';
}

function onNothing(call: ApiCall): ApiCall {
  const nothing = ':not(*)';
  if (call.kind === 'locator') return { ...call, self: (call.self as Locator).page().locator(nothing) };
  return { ...call, args: [nothing, ...call.args.slice(1)] };
}

/** Playwright does not tell a frame's id. The frames are asked all at once, since one of them may be hung. */
function frameHolding(page: Page, ref: string): Promise<Frame> {
  const holds = async (frame: Frame): Promise<Frame> =>
    (await frame.locator(`${REF_ENGINE}=${ref}`).count()) > 0 ? frame : Promise.reject();
  return Promise.any(page.frames().map(holds)).catch(() => {
    throw new Refusal('ref_stale', `The frame of ${ref} has gone.`, 'snapshot');
  });
}
