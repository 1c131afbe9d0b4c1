import { hash } from 'node:crypto';
import path from 'node:path';
import { z } from 'zod';
import { CdpClosed } from '../cdp/session.ts';
import { Operation } from '../protocol/operation.ts';
import { type Event, type Outcome, type Receipt, refusedReceipt } from '../protocol/receipt.ts';
import { Refusal, type RefusalDetails } from '../protocol/refusal.ts';
import { DEFAULT_BUDGET_TOKENS, DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS, type Request } from '../protocol/request.ts';
import type { LaunchWishes } from '../protocol/wire.ts';
import { type Attempt, unknownOutcome } from '../sessions/at-most-once.ts';
import type { Profile } from '../sessions/profile.ts';
import type { Session } from '../sessions/session.ts';
import { RunningCall } from './call.ts';
import { ReceiptText } from './receipt-text.ts';
import { isArgs, resolve, type Step } from './resolve.ts';

/** Who is asking, as the front end knows it. */
export interface Caller {
  wishes: LaunchWishes;
  /** The request's id, unless it names one itself. */
  spareId: string;
  /** Aborted, with a refusal as its reason, to stop the work. */
  control: AbortController;
  /** Whether the reply would reach nobody. The work goes on regardless. */
  gone(): boolean;
}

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
});

/** The one way from a request, by whichever front end, to its receipt. It never rejects. */
export async function dispatch(profile: Profile, request: Request, caller: Caller): Promise<Receipt> {
  const id = request.requestId ?? caller.spareId;
  try {
    const fault = requestSchema.safeParse(request).error?.issues[0];
    if (fault) throw new Refusal('invalid_arguments', `${fault.path.join('.')}: ${fault.message}.`);
    const step = resolve(request);
    const limits = { timeoutMs: request.timeout ?? DEFAULT_TIMEOUT_MS, signal: caller.control.signal };
    return await Operation.run(limits, (op) => new Dispatch(op, profile, request, caller, id, step).receipt());
  } catch (error) {
    return refusedReceipt(id, request.session, namingRequest(refusalOf(error, profile), id));
  }
}

class Dispatch {
  private readonly call: RunningCall;
  private readonly budget: number;

  constructor(
    private readonly op: Operation,
    private readonly profile: Profile,
    private readonly request: Request,
    private readonly caller: Caller,
    private readonly id: string,
    private readonly step: Step,
  ) {
    this.call = new RunningCall(op, profile, caller.wishes, request);
    this.budget = (request.budget ?? DEFAULT_BUDGET_TOKENS) || Number.POSITIVE_INFINITY;
  }

  async receipt(): Promise<Receipt> {
    if (this.step.command.runs) return this.atOnce();
    const { session } = this.call;
    session.calls.add(this.caller.control);
    try {
      return await (this.step.command.readOnly ? this.reading(session) : this.changing(session));
    } finally {
      session.calls.delete(this.caller.control);
    }
  }

  private async atOnce(): Promise<Receipt> {
    const outcome = await this.call.run(this.step, this.budget);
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
      if (this.request.isolated) isolate(session);
      session.touch();
      if (begin) await begin();
      const earlier = session.events.take();
      const text = new ReceiptText(this.budget, earlier);
      const outcome = await this.outcome(text.outcomeBudget(command.readOnly));
      const own = session.events.take();
      session.touch();
      const receipt = this.assemble(outcome, text.of(outcome, own), [...earlier, ...own]);
      return { ...receipt, tab: this.call.subject?.tab.info };
    });
  }

  private async outcome(budget: number): Promise<Outcome> {
    const { command } = this.step;
    const outcome: Outcome = await this.call
      .run(this.step, budget)
      .catch((error) => ({ text: '', refusal: refusalOf(error, this.profile).details() }));
    const { reached } = this.call;
    if (reached && !command.readOnly) {
      const unknown = (cause: string) => unknownOutcome(`${cause} during ${command.name}`, this.id).details();
      // Even after a success: what the page was sending may have died with the browser.
      if (reached.pages.root.closed) return { text: '', refusal: unknown('The browser went away') };
      if (outcome.refusal?.code === 'cancelled') return { ...outcome, refusal: unknown('The call was cancelled') };
    }
    return outcome.refusal ? { ...outcome, refusal: namingRequest(outcome.refusal, this.id) } : outcome;
  }

  private assemble({ value, files = [], refusal }: Outcome, text: string, events: Event[]): Receipt {
    const downloads = events.flatMap((event) =>
      event.type === 'download' && event.state === 'saved' ? event.path : [],
    );
    const { session } = this.request;
    return { ok: !refusal, requestId: this.id, session, text, value, events, files: [...files, ...downloads], refusal };
  }

  private attempt(): Attempt {
    const { id, caller, request, step } = this;
    return {
      id,
      command: step.command.name,
      digest: hash('sha256', JSON.stringify([step.command.name, step.args, request.tab]), 'base64url').slice(0, 22),
      named: request.requestId !== undefined,
      abandoned: () => caller.gone() || caller.control.signal.aborted,
    };
  }
}

function isolate(session: Session): void {
  if (!session.isolated && session.tabs.size > 0) {
    const message = 'This session already has tabs with the profile’s cookies, so it cannot be isolated.';
    throw new Refusal('invalid_arguments', message, 'use a new session, or session end first');
  }
  session.isolated = true;
}

function namingRequest({ code, message, next }: RefusalDetails, id: string): RefusalDetails {
  return { code, message: code === 'timeout' ? `${message} This was request ${id}.` : message, next };
}

function refusalOf(error: unknown, profile: Profile): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof CdpClosed) {
    if (profile.running) return new Refusal('tab_gone', 'The tab closed during this call.', 'tabs');
    return new Refusal(
      'browser_unavailable',
      'The browser went away during this call.',
      'open URL, which starts a new one',
    );
  }
  profile.logFault(error);
  return Refusal.from(error);
}
