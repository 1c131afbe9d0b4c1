import type { Tab } from '../engine/tab.ts';
import type { Operation } from '../protocol/operation.ts';
import type { Outcome } from '../protocol/receipt.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { Request } from '../protocol/request.ts';
import type { LaunchWishes } from '../protocol/wire.ts';
import type { Profile } from '../sessions/profile.ts';
import type { OwnedTab, Session } from '../sessions/session.ts';
import type { Tabs } from '../sessions/tabs.ts';
import { quoted, shortened } from '../view/line.ts';
import type { Call, Command, Runtime } from './define.ts';
import { resolve, type Step, withPaths } from './resolve.ts';

const MAX_NESTING = 4;

/** One request as its handlers see it, through all the commands that it invokes. */
export class RunningCall implements Runtime {
  /** The browser in which a handler was given a tab, after which something may have been sent. */
  reached: Tabs | undefined;
  private ownSession: Session | undefined;
  private browser: Tabs | undefined;
  private namedTab: string | undefined;

  constructor(
    private readonly op: Operation,
    readonly profile: Profile,
    readonly wishes: LaunchWishes,
    private readonly request: Request,
  ) {
    this.namedTab = request.tab;
  }

  get session(): Session {
    this.ownSession ??= this.profile.sessions.named(this.request.session);
    return this.ownSession;
  }

  /** The tab that the call is about, if the session has it. */
  get subject(): OwnedTab | undefined {
    const id = this.namedTab ?? this.session.currentTab;
    return id === undefined ? undefined : this.session.tabs.get(id);
  }

  async tabs(): Promise<Tabs> {
    if (!this.browser || this.browser.pages.root.closed) {
      this.browser = await this.profile.tabs(this.op, this.wishes, this.session);
    }
    return this.browser;
  }

  async owned(id = this.namedTab): Promise<OwnedTab> {
    const tabs = await this.tabs();
    return this.reach(tabs, this.session.tab(id));
  }

  turnTo(id: string): void {
    if (this.namedTab !== undefined) this.namedTab = id;
  }

  /** Runs one command under the checks that its declaration asks for. */
  async run(step: Step, budget: number, depth = 0): Promise<Outcome> {
    const { command } = step;
    const args = withPaths(step, this.request.cwd);
    const call: Call = {
      op: this.op,
      budget,
      timeout: this.request.timeout,
      runtime: this,
      tab: async () => unlessHeld(command, await this.owned()),
      tabOrNew: async () => unlessHeld(command, await this.ownedOrNew()),
      renewTab: async () => (await (await this.tabs()).renew(this.op, await this.owned())).tab,
      newFile: async (name) => this.session.newFile(name),
      invoke: async (invocation, share = budget) => this.run(nested(resolve(invocation), depth), share, depth + 1),
    };
    return command.run(call, args);
  }

  private async ownedOrNew(): Promise<OwnedTab> {
    const tabs = await this.tabs();
    if (this.subject || this.namedTab !== undefined) return this.owned();
    return this.reach(tabs, await tabs.open(this.op, this.session));
  }

  private reach(tabs: Tabs, owned: OwnedTab): OwnedTab {
    this.reached = tabs;
    owned.lastUsed = Date.now();
    return owned;
  }
}

function unlessHeld({ blockedByDialog }: Command, { tab }: OwnedTab): Tab {
  if (!blockedByDialog || !tab.dialog) return tab;
  const { kind, message } = tab.dialog;
  const cause = `Tab ${tab.id} is held by the ${kind} dialog ${quoted(shortened(message, 200))}. Nothing was sent.`;
  throw new Refusal('dialog_open', cause, 'dialog accept, or dialog dismiss');
}

function nested(step: Step, depth: number): Step {
  const { name, runs } = step.command;
  if (runs) throw new Refusal('invalid_arguments', `${name} cannot be part of another command.`, 'run it by itself');
  if (depth >= MAX_NESTING) throw new Refusal('too_large', `Commands may be nested ${MAX_NESTING} deep.`);
  return step;
}
