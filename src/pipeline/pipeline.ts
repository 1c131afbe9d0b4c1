// The one way from a request to its receipt, whichever front end it comes by. The stages, in their order:
//
//   parse    find the command, and check its arguments
//   recall   answer from the journal, if this call has been made before
//   queue    wait for the session's turn
//   pause    give way to a person who has paused the session or taken over the tab
//   policy   refuse what the command's declaration needs and the policy does not allow
//   journal  note that the call begins, so that it never runs twice
//   run      call the handler
//   mask     take the secrets out of the outcome's data
//   render   put that data into words
//
// Policy comes after the queue, since it must judge the page that the call will really meet.
import type { Invocation } from '../commands/define.ts';
import { Operation } from '../protocol/operation.ts';
import { type Receipt, type Reply, refusedReceipt } from '../protocol/receipt.ts';
import { DEFAULT_TIMEOUT_MS, type Request } from '../protocol/request.ts';
import { maskedOutcome } from '../render/mask.ts';
import { render } from '../render/render.ts';
import { type Caller, RunningCall, type Services } from './call.ts';
import { namingRequest, refusalOf } from './failure.ts';
import { Outputs } from './outputs.ts';
import { commandNamed, parse, parseNested, type Step } from './parse.ts';
import { policy } from './policy.ts';
import { ReceiptDraft } from './receipt.ts';
import { run } from './run.ts';
import { pause, queue, recall } from './turn.ts';

/** Answers a request. It never rejects. */
export async function dispatch(services: Services, request: Request, caller: Caller): Promise<Receipt> {
  const began = performance.now();
  const id = request.requestId ?? caller.spareId;
  const receipt = await passRequest(services, request, caller).catch((error) => refused(services, request, id, error));
  const { command } = request;
  if (command === 'approve' && receipt.ok) services.oversight.noteGrants();
  // The person's own commands are no part of any agent's work, and can print a token or a secret.
  if (typeof command === 'string' && commandNamed(command)?.safety !== 'manage') {
    services.oversight.record(command.slice(0, 100), performance.now() - began, receipt);
  }
  return receipt;
}

async function passRequest(services: Services, request: Request, caller: Caller): Promise<Receipt> {
  const step = parse(request, caller.isAgent);
  const timeoutMs = request.timeout ?? step.command.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  return Operation.run({ timeoutMs, signal: caller.control.signal }, (op) => {
    const call = new RunningCall(op, services, caller, request);
    return recall(call, step, async (journal) => {
      const draft = new ReceiptDraft(call, step, journal);
      try {
        return await queue(call, step, async () => draft.finish(await passStep(call, step, () => draft.begin())));
      } catch (error) {
        if (draft.hasBegun) throw error;
        return refused(services, request, call.id, error, false);
      }
    });
  });
}

function refused({ profile }: Services, { session }: Request, id: string, error: unknown, sent?: boolean): Receipt {
  return refusedReceipt(id, session, namingRequest(refusalOf(error, profile, session), id), sent);
}

/** A command that another one invokes, such as a step of a batch. It shares its call's turn and journal entry. */
async function passNested(call: RunningCall, parent: Step, invocation: Invocation, budget: number): Promise<Reply> {
  try {
    return await passStep(call, parseNested(invocation, parent), async () => budget);
  } catch (error) {
    return call.refusedReply(error);
  }
}

/** `journal` gives the step's budget. A refusal before it is thrown, and leaves the request's id free for another try. */
async function passStep(call: RunningCall, parsed: Step, journal: () => Promise<number>): Promise<Reply> {
  await pause(call, parsed);
  const step = await policy(call, parsed);
  const budget = await journal();

  const outputs = new Outputs(call);
  const invoke = (invocation: Invocation, share = budget) => passNested(call, step, invocation, share);
  const reply = outputs.around(step.writes, async () => {
    const outcome = await run(call, step, { budget, outputs, invoke });
    const { mask } = call.policy;
    const masked = maskedOutcome(mask, outcome, step.command.result);
    return render(masked, { budget, mask, writer: outputs });
  });
  return reply.catch((error) => call.refusedReply(error));
}
