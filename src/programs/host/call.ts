import type { CallPolicy } from '../../enforcement/call-policy.ts';
import type { Enforcement } from '../../enforcement/enforcement.ts';
import type { Operation } from '../../protocol/operation.ts';
import type { Reply } from '../../protocol/receipt.ts';
import type { Invocation } from '../../protocol/request.ts';
import type { SafetyClass } from '../../protocol/safety.ts';
import type { Outcome } from '../../render/outcome.ts';
import type { Profile } from '../../sessions/profile.ts';
import type { OwnedTab, Session } from '../../sessions/session.ts';
import type { Tabs } from '../../sessions/tabs.ts';

/** What the pipeline lends to a program's host. Unlike a command's handler, the host applies the policy itself. */
export interface ProgramCall {
  op: Operation;
  budget: number;
  policy: CallPolicy;
  /** Refuses unless the policy allows a class on the site of the call's tab. */
  permit(safety: SafetyClass): Promise<void>;
  newFile(name: string): Promise<string>;
  outputs: { write(file: string, write: () => Promise<void>): Promise<void> };
  invoke(invocation: Invocation, budget?: number): Promise<Reply>;
  /** Masks and renders an outcome that goes to the program, and not into the receipt. */
  render(outcome: Outcome, budget: number): Promise<Reply>;
  progress(message: string): void;
  runtime: {
    profile: Profile;
    enforcement: Enforcement;
    readonly session: Session;
    tabs(): Promise<Tabs>;
    owned(id?: string): Promise<OwnedTab>;
    turnTo(id: string): void;
  };
}
