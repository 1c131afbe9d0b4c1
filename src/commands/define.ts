import type { z } from 'zod';
import type { Enforcement } from '../enforcement/enforcement.ts';
import type { Tab } from '../engine/tab.ts';
import type { Dashboard } from '../oversight/dashboard.ts';
import type { Lineage } from '../platform/lineage.ts';
import type { FileUse } from '../policy/file-access.ts';
import type { Capability, Syntax } from '../protocol/catalogue.ts';
import type { Operation } from '../protocol/operation.ts';
import type { Outcome } from '../protocol/receipt.ts';
import type { SafetyClass } from '../protocol/safety.ts';
import type { LaunchWishes } from '../protocol/wire.ts';
import type { Profile } from '../sessions/profile.ts';
import type { OwnedTab, Session } from '../sessions/session.ts';
import type { Tabs } from '../sessions/tabs.ts';

/** A command by name, with its arguments still unchecked. */
export interface Invocation {
  command: string;
  args: Record<string, unknown>;
}

/** What a handler works with. */
export interface Call {
  op: Operation;
  /** The most tokens that the outcome's text may take; infinite when the caller asked for no limit. */
  budget: number;
  /** The time-out that the caller named, if any. Waits that have a shorter default of their own give way to it. */
  timeout: number | undefined;
  /** The tab that the call names, or else the session's current one. Refuses if there is none. */
  tab(): Promise<Tab>;
  /** The same, but opens a blank tab where `tab` would find none. */
  tabOrNew(): Promise<Tab>;
  /** Closes the tab that `tab` would give, hung or crashed as it may be, and gives a blank one under the same id. */
  renewTab(): Promise<Tab>;
  /** An unused absolute path in the session's own folder, made from `name`. Clean-up may remove the file. */
  newFile(name: string): Promise<string>;
  /** For writing a file that neither `paths` nor `newFile` gave. */
  outputs: {
    write(file: string, write: () => Promise<void>): Promise<void>;
    refresh(file: string): Promise<void>;
    record(file: string, kind: 'scratch' | 'output'): Promise<void>;
  };
  /** Runs another command as part of this call, under the same checks. */
  invoke(invocation: Invocation, budget?: number): Promise<Outcome>;
  /** Tells a caller who listens how far the work has come. */
  progress(message: string): void;
  /** Refuses unless the policy allows a class that the command needs beside its own, with these arguments. */
  permit(safety: SafetyClass): Promise<void>;
  /** Refuses an absolute address that the policy closes. */
  allowUrl(url: string): void;
  /** Refuses a tab that shows such an address. `tab` has done so for the one that it gives. */
  allowTab(tab: Tab): void;
  /** Refuses a file that may not or cannot be used, and otherwise gives its absolute path. */
  allowFile(file: string, use: FileUse): string;
  /** Where files may be, the working folder first. They can hold tabyard's state, which `allowFile` refuses. */
  folders(): string[];
  /** A stored value, or its current one-time code, for a field in a frame of `origin`. */
  secret(name: string, origin: string): Promise<string>;
  /** Masks a typed password in all that the session is told from now on. */
  conceal(text: string): void;
  /** For text that the handler writes to a file. Receipts are masked without it. */
  mask(text: string): string;
  /** What lies around the tab, for the commands that manage tabs, sessions and profiles. */
  runtime: Runtime;
}

/** The daemon's HTTP endpoint. */
export interface Endpoint {
  dashboard: Dashboard;
  open(options: EndpointOptions): Promise<OpenEndpoint>;
  close(): Promise<void>;
}

/** HTTP callers have no folder and no screen of their own, so they get those of whoever opened the endpoint. */
export interface EndpointOptions {
  port?: number;
  cwd: string;
  wishes: LaunchWishes;
}

export interface OpenEndpoint {
  url: string;
  token: string;
}

export interface Runtime {
  profile: Profile;
  enforcement: Enforcement;
  endpoint: Endpoint;
  /** The caller's working folder. */
  cwd: string;
  /** The caller's session. */
  readonly session: Session;
  wishes: LaunchWishes;
  /** Set for a caller that names no session. */
  lineage?: Lineage;
  /** The browser's tabs, after starting it if need be. */
  tabs(): Promise<Tabs>;
  /** The session's tab of this id, or else the one that `Call.tab` would give. */
  owned(id?: string): Promise<OwnedTab>;
  /** Makes the rest of the call, and its receipt, about this tab in place of one that the request named. */
  turnTo(id: string): void;
}

type ArgName<Args extends z.ZodObject> = keyof z.output<Args> & string;

/** The one declaration from which a command's CLI form, help, tool and reference entry are made. */
export interface Command<Args extends z.ZodObject = z.ZodObject> extends Syntax<ArgName<Args>> {
  name: string;
  topic: string;
  summary: string;
  details?: string;
  examples: string[];
  args: Args;
  /**
   * The kind of power that it uses. `manage` is for the person's own commands: no policy refuses them, no tool,
   * batch or program reaches them, and an HTTP call reaches only those that read.
   */
  safety: SafetyClass | 'manage';
  /** False if running it twice could do something twice. */
  readOnly: boolean;
  /** Whether it is refused while a JavaScript dialog holds the tab. */
  blockedByDialog: boolean;
  /** Set for those that call a person to a tab, and so are not held back by a pause or a take-over. */
  awaitsPerson?: boolean;
  /**
   * Arguments that name files. The handler gets them as absolute paths. Those to read are known to exist, and what
   * those to write hold has been backed up.
   */
  paths: Partial<Record<ArgName<Args>, FileUse>>;
  /** The deadline where the caller names none, if it is not the usual one. */
  timeoutMs?: number;
  /**
   * Most commands take their turn in the session's queue. One that runs `at once` does not, and is no part of a batch.
   * A `standalone` one also starts no daemon: where there is none, a process answers it and exits.
   */
  runs?: 'at once' | 'standalone';
  run(call: Call, args: z.output<Args>): Promise<Outcome>;
}

/** An MCP tool: a name and a shape of arguments, mapped onto a command. */
export interface Tool<Args extends z.ZodObject = z.ZodObject> {
  name: `browser_${string}`;
  description: string;
  args: Args;
  readOnly: boolean;
  /** Without one, it is in the default list. */
  capability?: Capability;
  invocation(args: z.output<Args>): Invocation;
}

/** The default export of a file that declares several commands, or whose tools need a shape of their own. */
export interface CommandSet {
  commands: Command[];
  tools: Tool[];
}

export function defineCommand<Args extends z.ZodObject>(command: Command<Args>): Command {
  return command as unknown as Command;
}

export function defineTool<Args extends z.ZodObject>(tool: Tool<Args>): Tool {
  return tool as unknown as Tool;
}

/** The tool for a command whose arguments need no mapping. */
export function toolFor(command: Command, name: Tool['name']): Tool {
  const { summary: description, args, readOnly } = command;
  return { name, description, args, readOnly, invocation: (given) => ({ command: command.name, args: given }) };
}
