import type { BrowserContext, Download, Frame, Locator, Page } from 'playwright-core';
import { Refusal } from '../../protocol/refusal.ts';
import { shortened } from '../../view/line.ts';
import type { Effect, ListedTab } from '../messages.ts';
import type { Daemon } from './daemon.ts';
import { lineageOf } from './lineage.ts';
import type { RefBinder } from './refs.ts';
import type { Tabs } from './tabs.ts';
import { asTarget } from './targets.ts';

const DEFAULT_MAX_CHARS = 2000;
const CHARS_PER_TOKEN = 3.5;
const MAX_FRAMES = 20;
/** For a look at one frame, which may be hung. */
const FRAME_PATIENCE_MS = 2000;

interface Observation {
  tabs: ListedTab[];
  frames?: { name: string; url: string }[];
  /** The element that has the focus, as its role and name. */
  focus: string | undefined;
  snapshot: string;
}

interface Triggered<T> extends Effect {
  /** What the action returned. */
  result: T;
  url: string;
  /** The first tab that it opened, and the first download that it started. */
  popup: Page | undefined;
  download: Download | undefined;
}

/** The `tabyard` of a program. */
export class Tabyard {
  readonly #daemon: Daemon;
  readonly #tabs: Tabs;
  readonly #refs: RefBinder;
  readonly #context: BrowserContext;
  #page: Page;

  constructor(parts: { daemon: Daemon; tabs: Tabs; refs: RefBinder; context: BrowserContext }, page: Page) {
    this.#daemon = parts.daemon;
    this.#tabs = parts.tabs;
    this.#refs = parts.refs;
    this.#context = parts.context;
    this.#page = page;
  }

  /** The session's tabs, and those that can be claimed. */
  tabs = (): Promise<ListedTab[]> => this.#daemon.ask('tabs', true);

  /** Borrows an unowned tab by its id, or by a part of its address or title, and makes it the current one. */
  claim = async (wanted: string | RegExp): Promise<Page> => {
    if (!(wanted instanceof RegExp) && (typeof wanted !== 'string' || !wanted)) {
      throw new TypeError('tabyard.claim takes a tab’s id, or a text or pattern from its address or title.');
    }
    const fits = (text: string) => (typeof wanted === 'string' ? text.includes(wanted) : text.search(wanted) >= 0);
    // One that is claimed already counts, so that a program can be run again.
    const claimable = (await this.tabs()).filter(({ free, claimed }) => free || claimed);
    const named = claimable.filter(({ id }) => id === wanted);
    const [tab, ...others] = named.length > 0 ? named : claimable.filter(({ url, title }) => fits(url) || fits(title));
    if (!tab) throw new Refusal('not_found', `No tab that can be claimed matches ${wanted}.`, 'tabs --all');
    if (others.length > 0) {
      const ids = [tab, ...others].map(({ id }) => id).join(', ');
      throw new Refusal('ambiguous', `${wanted} matches the tabs ${ids}.`, 'tabs --all, and claim one by its id');
    }
    const page = await this.#tabs.pageOf(await this.#daemon.ask('claim', tab.id));
    if (!page) throw new Refusal('page_unresponsive', `Tab ${tab.id} is claimed, but does not answer.`, 'reload');
    this.#page = page;
    return page;
  };

  observe = async (options: { frames?: boolean; maxChars?: number; page?: Page } = {}): Promise<Observation> => {
    const { frames = true, maxChars = DEFAULT_MAX_CHARS, page = this.#page } = options;
    if (!(maxChars >= 0)) throw new TypeError('tabyard.observe: maxChars must be a number, and not below 0.');
    const tab = await this.#tabs.idOf(page);
    const budget = Number.isFinite(maxChars) ? Math.ceil(maxChars / CHARS_PER_TOKEN) : undefined;
    const [tabs, snapshot, focus] = await Promise.all([
      this.#daemon.ask('tabs', false),
      maxChars > 0 ? this.#daemon.ask('snapshot', tab, { budget }) : '',
      focusIn(frames ? page.frames().slice(0, MAX_FRAMES) : [page.mainFrame()]),
    ]);
    const inner = page.frames().filter((frame) => frame !== page.mainFrame());
    return {
      tabs,
      ...(frames && { frames: inner.slice(0, MAX_FRAMES).map(frameSummary) }),
      focus,
      snapshot: snapshot && shortened(snapshot, maxChars),
    };
  };

  /** Watches from before the action until the page has settled, as for a command. */
  triggerAndObserve = async <T>(action: () => T, { page = this.#page } = {}): Promise<Triggered<Awaited<T>>> => {
    if (typeof action !== 'function') {
      throw new TypeError('tabyard.triggerAndObserve takes a function, such as () => button.click().');
    }
    let download: Download | undefined;
    const noteDownload = (started: Download): void => {
      download ??= started;
    };
    const watch = await this.#daemon.ask('beginWatch', await this.#tabs.idOf(page));
    this.#context.on('download', noteDownload);
    try {
      const result = await action();
      const { opened, ...effect } = await this.#daemon.ask('endWatch', watch, true);
      const popup = opened === undefined ? undefined : await this.#tabs.pageOf(opened);
      return { ...effect, url: page.url(), popup, download, result };
    } catch (error) {
      await this.#daemon.ask('endWatch', watch, false).catch(() => {});
      throw error;
    } finally {
      this.#context.off('download', noteDownload);
    }
  };

  /** The value never enters this process. */
  fillSecret = async (target: Locator | string, name: string): Promise<void> => {
    const fill = async (page: Page, named: string) =>
      this.#daemon.ask('fillSecret', await this.#tabs.idOf(page), named, name);
    if (typeof target === 'string') return fill(this.#page, target);
    if (!lineageOf(target)) throw new TypeError('tabyard.fillSecret takes a locator or a target, and a secret’s name.');
    return asTarget(await this.#refs.bound(target), (named) => fill(target.page(), named));
  };
}

function frameSummary(frame: Frame): { name: string; url: string } {
  return { name: shortened(frame.name(), 80), url: shortened(frame.url(), 200) };
}

/** Only the innermost frame that has the focus has an element that matches `:focus`. */
async function focusIn(frames: Frame[]): Promise<string | undefined> {
  const focusOf = async (frame: Frame): Promise<string | undefined> => {
    const focused = frame.locator(':focus:not(iframe, frame)').last();
    if ((await focused.count()) === 0) return undefined;
    // The rest of the line is the value, which may be a password.
    return /^- '?(\w+(?: "(?:[^"\\]|\\.)*")?)/.exec(await focused.ariaSnapshot({ timeout: FRAME_PATIENCE_MS }))?.[1];
  };
  const silence = new Promise<undefined>((resolve) => setTimeout(resolve, FRAME_PATIENCE_MS, undefined));
  const found = await Promise.all(
    frames.map((frame) => Promise.race([focusOf(frame).catch(() => undefined), silence])),
  );
  return found.findLast(Boolean);
}
