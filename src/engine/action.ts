// The frame around every action: catch up, act, settle, report.

import { centreOf } from '../geometry/rects.ts';
import type { Operation } from '../protocol/operation.ts';
import type { PageNode, Point } from '../protocol/page-tree.ts';
import type { Outcome } from '../protocol/receipt.ts';
import { isRefusal, Refusal, type RefusalDetails } from '../protocol/refusal.ts';
import type { Step } from '../protocol/step.ts';
import { estimateTokens } from '../text/tokens.ts';
import { mentionInRecord, plain, shortened } from '../view/line.ts';
import { boxOf } from './capture.ts';
import { addressOf, type Extent, type Located, locate, NoMatch } from './locate.ts';
import { type Report, reportChanges, reportEarlier, reportRemarks } from './report.ts';
import { type SettleOptions, settle } from './settle.ts';
import type { Tab } from './tab.ts';
import { DocumentGone } from './world.ts';

export interface ActionLimits {
  op: Operation;
  budget: number;
  /** The time-out that the caller named, if any. */
  timeout: number | undefined;
}

export interface ActionStyle {
  /** False where the page cannot be asked first, or is about to be left. */
  catchesUp?: boolean;
  /** False for work that a timer of the page is not taken to follow. */
  lingers?: boolean;
  /** Say so if nothing came of it, since that is not what was meant. */
  tellsOfNoChange?: boolean;
}

export interface Performed extends Outcome {
  steps: Step[];
  navigated: boolean;
  changed: boolean;
}

/** How long an element may take to appear, stop moving or come free, unless the caller names a time-out. */
const PATIENCE_MS = 3000;
const POLL_MS = 100;
/** Kept back from the call's time, for a last try and for the refusal. */
const LAST_TRY_MS = 1000;
/** The mouse has no part in these, so the visible cursor has to be sent after them. */
const BY_KEYBOARD = /^(fill|type|press|select)$/;

/** One action while it runs. */
export class Action {
  /** What has been done so far, a line for each part. */
  readonly done: string[] = [];
  readonly steps: Promise<Step>[] = [];
  readonly settling: SettleOptions;
  /** Run once the page has settled, if it is still the same page. They throw a refusal. */
  readonly checks: { line: number; check(): Promise<unknown> }[] = [];
  value: unknown;
  /** Whether any input has gone to the page. */
  sent = false;
  /** The page stopped answering after it had the input, so there is no use in waiting for it again. */
  hung = false;
  private readonly named = new Set<number>();

  constructor(
    readonly tab: Tab,
    private readonly limits: ActionLimits,
    lingers: boolean,
  ) {
    this.settling = { lingers };
  }

  get op(): Operation {
    return this.limits.op;
  }

  /** Returns a wait for the page's next change, which answers false once the patience is used up. */
  patience(ms = this.limits.timeout ?? PATIENCE_MS): (at?: Located) => Promise<boolean> {
    const { remainingMs } = this.op;
    const until = performance.now() + Math.min(ms, remainingMs - Math.min(LAST_TRY_MS, remainingMs / 2));
    return async (at) => {
      const left = until - performance.now();
      if (left <= 0) return false;
      const began = performance.now();
      const world = at?.world ?? (await this.tab.frames.main(this.op));
      await world.call(this.op, 'nextChange', Math.min(left, POLL_MS)).catch((error) => {
        if (at || !(error instanceof DocumentGone)) throw error;
      });
      // A page that changes all the time must not be asked all the time.
      if (performance.now() - began < 10) await this.op.pause(10);
      return true;
    };
  }

  /** The element that a target names. One that is named by its looks may still be on its way. */
  async find(target: string, extent: Extent = 'whole'): Promise<Located> {
    const waits = this.patience();
    for (;;) {
      try {
        const found = await locate(this.op, this.tab, target, extent);
        this.settling.world = found.world;
        return found;
      } catch (error) {
        if (!(error instanceof NoMatch) || !(await waits())) throw error;
      }
    }
  }

  /** How the receipt names an element that is acted on. */
  name({ node, rerendered }: Located): string {
    this.named.add(node.key);
    return mentionInRecord(node, this.tab.refs.of) + (rerendered ? ' (rendered anew)' : '');
  }

  wasNamed(node: PageNode): boolean {
    return this.named.has(node.key);
  }

  /** Returns the way to note the step as done. The element is described now, since acting may remove it. */
  step(action: string, element?: Located, args: Step['args'] = {}, more?: Partial<Step>) {
    // The page answers in order, so this need not be waited for.
    const address = element && addressOf(this.op, element).catch(() => undefined);
    const step = Promise.resolve(address).then((described) => ({ action, element: described, args, ...more }));
    return (line: string): void => {
      this.steps.push(step);
      this.done.push(line);
      if (element && BY_KEYBOARD.test(action)) this.tab.mouse.cursor.moveTo((op) => centreInTab(op, element));
    };
  }

  /** Holds the line that is noted next to this check: if that fails, the line is not said. */
  checkLater(check: () => Promise<unknown>): void {
    this.checks.push({ line: this.done.length, check });
  }

  /**
   * Sends input, and whatever checks on it. Gives nothing if the page took it and then stopped answering: by opening
   * a dialog, leaving, closing or hanging.
   */
  async send<T>(input: (op: Operation) => Promise<T>): Promise<T | undefined> {
    const { state } = this.tab;
    if (state.isHeld) throw state.obstruction();
    this.sent = true;
    try {
      return await input(this.op);
    } catch (error) {
      return this.unlessInterrupted(error);
    }
  }

  /** Asks the page about input that it has had. Gives nothing if it is leaving, or otherwise cannot say. */
  askAfter<T>(question: (op: Operation) => Promise<T>): Promise<T | undefined> {
    const { state } = this.tab;
    const isLeaving = (): boolean => this.hung || state.isHeld || state.pending !== undefined;
    return state.unless(this.op, isLeaving, question).catch((error) => this.unlessInterrupted(error));
  }

  private unlessInterrupted(error: unknown): undefined {
    const isHung = isRefusal(error, 'page_unresponsive');
    this.hung ||= isHung && (this.settling.world?.cdp ?? this.tab.cdp) === this.tab.cdp;
    if (isHung || error instanceof DocumentGone || isRefusal(error, 'dialog_open') || this.tab.cdp.closed)
      return undefined;
    throw error;
  }
}

/** Runs `work` on a tab, and answers with what it did and what came of it. */
export async function perform(
  tab: Tab,
  limits: ActionLimits,
  { catchesUp = true, lingers = true, tellsOfNoChange }: ActionStyle,
  work: (action: Action) => Promise<void>,
): Promise<Performed> {
  const { op, budget } = limits;
  const action = new Action(tab, limits, lingers);
  const known = tab.lastSnapshot.nodes;
  const earlier = catchesUp ? await catchUp(op, tab, budget) : '';
  const { eventCount } = tab;
  tab.activity.beginAction();
  try {
    const refusalBy = (part: Promise<unknown>) =>
      part.then(
        () => undefined,
        (error) => refusalOf(error, action),
      );
    let refusal = await refusalBy(work(action));
    const linesSoFar = (): string[] => [earlier, ...action.done].filter(Boolean);
    const unchanged = { value: action.value, steps: await Promise.all(action.steps), navigated: false, changed: false };
    if (refusal && !action.sent) {
      if (!/timeout|page_unresponsive/.test(refusal.code)) await reportRemarks(op, tab, tab.lastSnapshot.nodes);
      return { ...unchanged, text: linesSoFar().join('\n'), refusal };
    }

    const settled = !action.hung && (await settle(op, tab, action.settling));
    for (const { line, check } of action.checks) {
      const failure = await refusalBy(action.askAfter(check));
      if (failure) action.done[line] = '';
      refusal ??= failure;
    }
    const lines = linesSoFar();
    const report = await aftermath(action, known, budget - estimateTokens(lines.join('\n')), settled);
    // A page that hangs on its input has had it. A browser that hangs may never have passed it on.
    if (action.sent && (!settled || action.hung || report.unanswered) && !(await tab.browserResponds(op)))
      return { ...unchanged, steps: [], value: undefined, text: earlier, refusal: browserStalled().details() };
    const changed = report.text !== '' || tab.eventCount !== eventCount;
    const isQuiet = tellsOfNoChange && !changed && !refusal && !tab.state.isHeld && !tab.activity.wasHeld;
    const focus = tellsOfNoChange && report.focused && !action.wasNamed(report.focused) ? report.focused : undefined;
    lines.push(report.text, focus ? `focus: ${mentionInRecord(focus, tab.refs.of)}` : isQuiet ? 'no change seen' : '');
    return { ...unchanged, text: lines.filter(Boolean).join('\n'), refusal, navigated: report.navigated, changed };
  } finally {
    tab.activity.endAction();
  }
}

export function browserStalled(): Refusal {
  return new Refusal(
    'outcome_unknown',
    'The browser has stopped answering, so the input may or may not take effect.',
    'once it answers again, look with snapshot before you repeat anything',
  );
}

async function catchUp(op: Operation, tab: Tab, budget: number): Promise<string> {
  try {
    return await tab.frames.inMain(op, () => reportEarlier(op, tab, budget));
  } catch (error) {
    if (!isRefusal(error, 'page_unresponsive') || (await tab.browserResponds(op))) throw error;
    throw new Refusal('page_unresponsive', 'The whole browser has stopped answering. Nothing was sent.', 'doctor');
  }
}

async function centreInTab(op: Operation, element: Located): Promise<Point | undefined> {
  const box = await boxOf(op, element);
  return box && centreOf(box);
}

function refusalOf(error: unknown, action: Action): RefusalDetails {
  if (!(error instanceof Refusal)) throw error;
  action.op.throwIfStopped();
  const details = error.details();
  const isAboutTarget = !/^(invalid_arguments|timeout|script_error|navigation_failed|ambiguous)$/.test(error.code);
  return action.sent || !isAboutTarget ? details : { ...details, message: `${details.message} Nothing was sent.` };
}

/** The action is done by now, so a page that cannot be read is a fact to report, and no failure. */
async function aftermath(
  { op, tab, hung }: Action,
  known: PageNode[],
  budget: number,
  settled: boolean,
): Promise<Report & { unanswered?: true }> {
  const { state, activity, lastSnapshot } = tab;
  const told = (text: string): Report => ({ text, navigated: false });
  if (state.dialog || state.cdp.closed) return told('');
  if (state.pending) return told(`! still waiting for ${plain(shortened(state.pending.url, 200))}: snapshot`);
  try {
    if (hung) throw state.obstruction();
    const before = [...known, ...lastSnapshot.nodes];
    const note = settled ? '' : unsettledNote(activity.outstanding);
    const [report] = await Promise.all([
      reportChanges(op, tab, Math.max(1, budget - estimateTokens(note))),
      reportRemarks(op, tab, before),
    ]);
    return { ...report, text: [report.text, note].filter(Boolean).join('\n') };
  } catch (error) {
    op.throwIfStopped();
    if (state.dialog || state.cdp.closed) return told('');
    if (!isRefusal(error, 'page_unresponsive', 'timeout', 'ref_stale')) throw error;
    return { ...told(`! ${error.message} Next: ${error.next}`), unanswered: true };
  }
}

function unsettledNote(request: { method: string; url: string } | undefined): string {
  return request ? `… still waiting for ${request.method} ${plain(shortened(request.url, 100))}` : '… still changing';
}
