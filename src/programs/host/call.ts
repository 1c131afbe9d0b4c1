import type { Enforcement } from '../../enforcement/enforcement.ts';
import type { FileUse } from '../../policy/file-access.ts';
import type { Operation } from '../../protocol/operation.ts';
import type { Outcome } from '../../protocol/receipt.ts';
import type { SafetyClass } from '../../protocol/safety.ts';
import type { Profile } from '../../sessions/profile.ts';
import type { OwnedTab, Session } from '../../sessions/session.ts';
import type { Tabs } from '../../sessions/tabs.ts';

/** A command by name, with its arguments still unchecked. */
export interface Invocation {
  command: string;
  args: Record<string, unknown>;
}

/** What a program's host needs of the call that runs it. */
export interface Call {
  op: Operation;
  budget: number;
  newFile(name: string): Promise<string>;
  outputs: { write(file: string, write: () => Promise<void>): Promise<void> };
  invoke(invocation: Invocation, budget?: number): Promise<Outcome>;
  progress(message: string): void;
  permit(safety: SafetyClass): Promise<void>;
  allowUrl(url: string): void;
  allowFile(file: string, use: FileUse): string;
  conceal(text: string): void;
  mask(text: string): string;
  runtime: {
    profile: Profile;
    enforcement: Enforcement;
    readonly session: Session;
    tabs(): Promise<Tabs>;
    owned(id?: string): Promise<OwnedTab>;
    turnTo(id: string): void;
  };
}
