import path from 'node:path';
import { z } from 'zod';
import { applyPreset } from '../commands/inspect/preset.ts';
import { CdpClosed } from '../drivers/chromium/cdp/session.ts';
import { Oversight } from '../oversight/oversight.ts';
import { LONGEST_LINEAGE } from '../platform/lineage.ts';
import { assertShallow, LIMITS, tooLarge } from '../protocol/limits.ts';
import { Operation } from '../protocol/operation.ts';
import { type Event, type Outcome, type Receipt, refusedReceipt } from '../protocol/receipt.ts';
import { Refusal, type RefusalDetails } from '../protocol/refusal.ts';
import { DEFAULT_BUDGET_TOKENS, DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS, type Request } from '../protocol/request.ts';
import { type Attempt, unknownOutcome } from '../sessions/at-most-once.ts';
import type { Profile } from '../sessions/profile.ts';
import type { Session } from '../sessions/session.ts';
import { estimateTokens } from '../text/tokens.ts';
import { type Caller, RunningCall, type Services } from './call.ts';
import { reportHandBacks } from './hand-back.ts';
import { maskedEvents, maskedOutcome, maskedTab } from './mask.ts';
import { commandNamed, forAgent, isArgs, resolve, type Step } from './parse.ts';
import { ReceiptText } from './render.ts';

/** Of the budget, the most that a person's changes may take from a command that is about something else. */
const HAND_BACK_SHARE = 0.5;

const requestSchema = z.object({
  command: z.string().max(100),
  args: z.custom(isArgs, 'expected an object'),
  session: z.string(),
  cwd: z.string().refine(path.isAbsolute, 'expected an absolute path'),
  tab: z.string().max(100).optional(),
  timeout: z.number().positive().max(MAX_TIMEOUT_MS).optional(),
  budget: z.number().nonnegative().optional(),
  requestId: z
    .string()
    .regex(/^[^\p{Cc}]{1,200}$/u, 'expected 1 to 200 printable characters')
    .optional(),
  isolated: z.boolean().optional(),
  lineage: z.array(z.string().max(50)).max(LONGEST_LINEAGE).optional(),
});

/** The one way from a request, by whichever front end, to its receipt. It never rejects. */
export async function dispatch(services: Services, request: Request, caller: Caller): Promise<Receipt> {
  const began = performance.now();
  const receipt = await receiptFor(services, request, caller);
  const { command } = request;
  // The person's own commands are no part of any agent's work, and can print a token or a secret.
  if (typeof command === 'string' && commandNamed(command)?.safety !== 'manage') {
    Oversight.of(services).record(command.slice(0, 100), performance.now() - began, receipt);
  }
  return receipt;
}

async function receiptFor(services: Services, request: Request, caller: Caller): Promise<Receipt> {
  const id = request.requestId ?? caller.spareId;
  try {
    const fault = requestSchema.safeParse(request).error?.issues[0];
    if (fault) throw new Refusal('invalid_arguments', `${fault.path.join('.')}: ${fault.message}.`);
    assertShallow(request.args);
    const step = caller.isAgent ? forAgent(resolve(request)) : resolve(request);
    const timeoutMs = request.timeout ?? step.command.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    const limits = { timeoutMs, signal: caller.control.signal };
    return await Operation.run(limits, (op) => new Dispatch(op, services, request, caller, id, step).receipt());
  } catch (error) {
    return refusedReceipt(id, request.session, namingRequest(refusalOf(error, services.profile, request.session), id));
  }
}

class Dispatch {
  private readonly call: RunningCall;
  private readonly profile: Profile;
  private readonly budget: number;

  constructor(
    private readonly op: Operation,
    services: Services,
    private readonly request: Request,
    private readonly caller: Caller,
    private readonly id: string,
    private readonly step: Step,
  ) {
    this.profile = services.profile;
    this.call = new RunningCall(op, services, caller, request);
    this.budget = (request.budget ?? DEFAULT_BUDGET_TOKENS) || Number.POSITIVE_INFINITY;
  }

  async receipt(): Promise<Receipt> {
    if (this.step.command.runs) return this.atOnce();
    const { session } = this.call;
    if (session.ended) assertRoom(this.profile);
    session.calls.add(this.caller.control);
    try {
      return await (this.step.command.readOnly ? this.reading(session) : this.changing(session));
    } finally {
      session.calls.delete(this.caller.control);
    }
  }

  private async atOnce(): Promise<Receipt> {
    const { call, step } = this;
    await call.clearance.admit(step, true);
    const given = await call.run(step, this.budget);
    const outcome = step.command.safety === 'manage' ? given : maskedOutcome(call.clearance.mask, given);
    return outcome.replay ?? this.assemble(outcome, new ReceiptText(this.budget, []).of(outcome, []), []);
  }

  /** A look is journaled only where somebody may ask for it by its id. */
  private async reading(session: Session): Promise<Receipt> {
    const named = this.request.requestId !== undefined;
    const known = named && session.once.recall(this.op, this.attempt());
    if (known) return known;
    const receipt = await this.inTurn(session);
    if (named || receipt.refusal?.code === 'timeout') session.journal.finish(this.attempt(), receipt);
    return receipt;
  }

  private changing(session: Session): Promise<Receipt> {
    return session.once.run(this.op, this.attempt(), (begin) => this.inTurn(session, begin));
  }

  private inTurn(session: Session, begin?: () => Promise<void>): Promise<Receipt> {
    const { command } = this.step;
    return session.queue.run(this.op, `${command.name} (request ${this.id})`, async () => {
      const { call } = this;
      const { supervision } = call;
      // Both before the journal, so that a call which waits for a person can come again under its id.
      await supervision.begin(this.op, { command, call, control: this.caller.control });
      try {
        await call.clearance.admit(this.step, true);
        return await this.admitted(session, begin);
      } finally {
        supervision.end();
      }
    });
  }

  private async admitted(session: Session, begin?: () => Promise<void>): Promise<Receipt> {
    const { clearance } = this.call;
    if (this.request.isolated || this.request.preset?.storageState) isolate(session);
    session.touch();
    if (begin) await begin();
    const earlier = this.takeEvents();
    const text = new ReceiptText(this.budget, earlier);
    const given = bounded(await this.withHandBacks(text.outcomeBudget(this.step.command.readOnly)));
    const own = this.takeEvents();
    const { mask } = clearance;
    const outcome = maskedOutcome(mask, given);
    session.touch();
    const receipt = this.assemble(outcome, text.of(outcome, own), [...earlier, ...own]);
    return { ...receipt, tab: maskedTab(mask, this.call.subject?.tab.info) };
  }

  /** The outcome, with what a person has handed back before the command or during it. */
  private async withHandBacks(budget: number): Promise<Outcome> {
    const { supervision, clearance } = this.call;
    const told = (tokens: number) => reportHandBacks(this.op, supervision, clearance, tokens);
    const left = (text: string): number => Math.max(1, budget - estimateTokens(text));
    const share = this.step.command.awaitsPerson ? budget : budget * HAND_BACK_SHARE;
    const before = supervision.returned.size > 0 ? await told(share) : '';
    const outcome = await this.outcome(left(before));
    const after = supervision.returned.size > 0 ? await told(left(before + outcome.text)) : '';
    return before || after ? { ...outcome, text: [before, outcome.text, after].filter(Boolean).join('\n') } : outcome;
  }

  private async handled(budget: number): Promise<Outcome> {
    const { preset } = this.request;
    if (preset) await applyPreset({ op: this.op, runtime: this.call }, preset);
    return this.call.run(this.step, budget);
  }

  private async outcome(budget: number): Promise<Outcome> {
    const { command } = this.step;
    const outcome: Outcome = await this.handled(budget).catch((error) => ({
      text: '',
      refusal: refusalOf(error, this.profile, this.request.session).details(),
    }));
    const { reached } = this.call;
    if (reached && !command.readOnly) {
      const unknown = (cause: string) => unknownOutcome(`${cause} during ${command.name}`, this.id).details();
      // Even after a success: what the page was sending may have died with the browser.
      if (reached.pages.root.closed) return { text: '', refusal: unknown('The browser went away') };
      if (outcome.refusal?.code === 'cancelled') return { ...outcome, refusal: unknown('The call was cancelled') };
    }
    return outcome.refusal ? { ...outcome, refusal: namingRequest(outcome.refusal, this.id) } : outcome;
  }

  /** Events so far, with a notice for each cause of blocked requests. */
  private takeEvents(): Event[] {
    const { enforcement, session, clearance, supervision } = this.call;
    supervision.concealTyped();
    for (const cause of enforcement.takeBlocks(session)) session.notify(`blocked: ${cause}`);
    return maskedEvents(clearance.mask, session.events.take());
  }

  private assemble({ value, partial, files: own = [], refusal }: Outcome, text: string, events: Event[]): Receipt {
    const downloads = events.flatMap((event) =>
      event.type === 'download' && event.state === 'saved' ? event.path : [],
    );
    const { session } = this.request;
    const files = [...own, ...downloads];
    return { ok: !refusal, requestId: this.id, session, text, value, partial, events, files, refusal };
  }

  private attempt(): Attempt {
    const { id, caller, request, step } = this;
    return {
      id,
      command: step.command.name,
      digest: this.profile.digestOf([step.command.name, step.args, request.tab]),
      named: request.requestId !== undefined,
      abandoned: () => caller.gone() || caller.control.signal.aborted,
    };
  }
}

function bounded(outcome: Outcome): Outcome {
  if (outcome.value === undefined || JSON.stringify(outcome.value).length <= LIMITS.resultBytes) return outcome;
  const refusal = tooLarge('The command ran, but its result', LIMITS.resultBytes, 'return less of it').details();
  return { ...outcome, value: undefined, refusal };
}

function assertRoom({ sessions }: Profile): void {
  if (sessions.live.length < LIMITS.sessions) return;
  throw new Refusal(
    'too_large',
    `A profile may have ${LIMITS.sessions} sessions.`,
    'session list, and session end NAME',
  );
}

function isolate(session: Session): void {
  if (!session.isolated && session.tabs.size > 0) {
    const message = 'This session already has tabs with the profile’s cookies, so it cannot be isolated.';
    throw new Refusal('invalid_arguments', message, 'use a new session, or session end first');
  }
  session.isolated = true;
}

function namingRequest({ code, message, next, ask }: RefusalDetails, id: string): RefusalDetails {
  const named = code === 'timeout' ? `${message} This was request ${id}.` : message;
  return { code, message: named, next, ...(ask && { ask }) };
}

function refusalOf(error: unknown, profile: Profile, name: string): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof CdpClosed) {
    const session = profile.sessions.findLive(name);
    if (session ? profile.runningFor(session) : profile.running)
      return new Refusal('tab_gone', 'The tab closed during this call.', 'tabs');
    return new Refusal(
      'browser_unavailable',
      'The browser went away during this call.',
      'open URL, which starts a new one',
    );
  }
  profile.logFault(error);
  return Refusal.from(error);
}
