import { quoted } from '../parsers/argument-values.ts';
import { LIMITS, tooLarge } from '../protocol/limits.ts';
import type { Event, Receipt, Reply } from '../protocol/receipt.ts';
import { Refusal } from '../protocol/refusal.ts';
import { DEFAULT_BUDGET_TOKENS } from '../protocol/request.ts';
import { maskedEvents, maskedTab } from '../render/mask.ts';
import { unknownOutcome } from '../sessions/at-most-once.ts';
import { disclosed } from '../sessions/pages.ts';
import { transientPart } from '../sessions/parts.ts';
import type { Part, Session } from '../sessions/session.ts';
import { estimateTokens } from '../text/tokens.ts';
import type { RunningCall } from './call.ts';
import { namingRequest } from './failure.ts';
import { reportHandBacks } from './hand-back.ts';
import type { Step } from './parse.ts';
import { ReceiptText } from './receipt-text.ts';
import type { Journal } from './turn.ts';

/** Of the budget, the most that a person's changes may take from a command that is about something else. */
const HAND_BACK_SHARE = 0.5;

const MOST_PASSED_OVER = 20;
/** The unknown arguments that a session has been told of, so that one in every call is told once. */
const PASSED_OVER: Part<Set<string>> = transientPart(() => new Set());

/** A request's receipt in the making: its command's reply, amid what else the session has to be told. */
export class ReceiptDraft {
  /** Until then, the call has certainly sent nothing. */
  hasBegun = false;
  private readonly budget: number;
  private text: ReceiptText;
  /** The events from before the call. */
  private earlier: Event[] = [];
  /** What a person has handed back before the call. */
  private handedBack = '';

  constructor(
    private readonly call: RunningCall,
    private readonly step: Step,
    private readonly journal: Journal | undefined,
  ) {
    this.budget = (call.request.budget ?? DEFAULT_BUDGET_TOKENS) || Number.POSITIVE_INFINITY;
    this.text = new ReceiptText(this.budget, []);
  }

  /** Journals the call, and takes what has happened since the last receipt. Gives the budget that this leaves. */
  async begin(): Promise<number> {
    const { command } = this.step;
    if (command.runs) return this.budget;
    const { session, request } = this.call;
    if (request.isolated || request.preset?.storageState) isolate(session);
    session.touch();
    session.isUnclaimed = request.isSessionMadeUp === true;
    tellOfPassedOver(session, this.step.passedOver);
    await this.journal?.();
    this.hasBegun = true;
    this.earlier = this.takeEvents();
    this.text = new ReceiptText(this.budget, this.earlier);
    this.handedBack = await reportHandBacks(
      this.call,
      this.leftAfter('') * (command.awaitsPerson ? 1 : HAND_BACK_SHARE),
    );
    return this.leftAfter(this.handedBack);
  }

  async finish(given: Reply): Promise<Receipt> {
    const { call, step } = this;
    if (step.command.runs) return given.replay ?? this.assemble(this.concluded(given), []);
    const reply = bounded(this.concluded(given));
    const hasMore = call.supervision.state.news.length > 0;
    const after = hasMore ? await reportHandBacks(call, this.leftAfter(this.handedBack + reply.text)) : '';
    const text = [this.handedBack, reply.text, after].filter(Boolean).join('\n');
    const receipt = this.assemble({ ...reply, text }, this.takeEvents());
    call.session.touch();
    const tab = call.subject?.tab;
    const info = tab && { ...tab.info, status: tab.state.status };
    return { ...receipt, tab: maskedTab(call.policy.mask, info && disclosed(info, call.profile.rules)) };
  }

  private leftAfter(text: string): number {
    return Math.max(1, this.text.outcomeBudget(this.step.command.readOnly) - (text ? estimateTokens(text) : 0));
  }

  /** The reply, or `outcome_unknown` where a changing call has lost its browser or was cancelled. */
  private concluded(reply: Reply): Reply {
    const { command } = this.step;
    const { reached, id } = this.call;
    if (reached && !command.readOnly) {
      const unknown = (cause: string) => unknownOutcome(`${cause} during ${command.name}`, id).details();
      // Even after a success: what the page was sending may have died with the browser.
      if (reached.browser.closed) return { text: '', refusal: unknown('The browser went away') };
      if (reply.refusal?.code === 'cancelled') return { ...reply, refusal: unknown('The call was cancelled') };
    }
    return reply.refusal ? { ...reply, refusal: namingRequest(reply.refusal, id) } : reply;
  }

  /** Events so far, with a notice for each cause of blocked requests. */
  private takeEvents(): Event[] {
    const { enforcement, session, policy, profile, supervision } = this.call;
    supervision.concealTyped();
    for (const cause of enforcement.takeBlocks(session)) session.notify(`blocked: ${cause}`);
    const events = session.events
      .take()
      .map((event) =>
        event.type === 'tab_opened' || event.type === 'tab_closed'
          ? { ...event, tab: disclosed(event.tab, profile.rules) }
          : event,
      );
    return maskedEvents(policy.mask, events);
  }

  private assemble(reply: Reply, own: Event[]): Receipt {
    const { id, request, sent, warnings } = this.call;
    const { value, partial, settled, verified, refusal } = reply;
    const caveats = [...warnings, ...(reply.warnings ?? [])].map((text): Event => ({ type: 'warning', text }));
    const events = [...this.earlier, ...own, ...caveats];
    const downloads = events.flatMap((event) =>
      event.type === 'download' && event.state === 'saved' ? event.path : [],
    );
    return {
      ok: !refusal,
      requestId: id,
      session: request.session,
      text: this.text.of(reply, own),
      value,
      partial,
      settled,
      verified,
      events,
      files: [...(reply.files ?? []), ...downloads],
      refusal: refusal && { ...refusal, sent: sent || refusal.code === 'outcome_unknown' },
    };
  }
}

function tellOfPassedOver(session: Session, names: string[] = []): void {
  for (const name of names.slice(0, MOST_PASSED_OVER)) {
    const told = session.parts.get(PASSED_OVER);
    if (!told.has(name)) session.notify(`the unknown argument ${quoted(name)} is passed over`);
    if (told.size < MOST_PASSED_OVER) told.add(name);
  }
}

function bounded(reply: Reply): Reply {
  if (reply.value === undefined || JSON.stringify(reply.value).length <= LIMITS.resultBytes) return reply;
  const refusal = tooLarge('The command ran, but its result', LIMITS.resultBytes, 'return less of it').details();
  return { ...reply, value: undefined, refusal };
}

function isolate(session: Session): void {
  if (!session.isolated && session.tabs.size > 0) {
    const message = 'This session already has tabs with the profile’s cookies, so it cannot be isolated.';
    throw new Refusal('invalid_arguments', message, 'use a new session, or session end first');
  }
  session.isolated = true;
}
