import type { Call, Command, Endpoint, Runtime } from '../commands/define.ts';
import type { Enforcement } from '../enforcement/enforcement.ts';
import type { Tab } from '../engine/tab.ts';
import { Oversight } from '../oversight/oversight.ts';
import type { Supervision } from '../oversight/supervision.ts';
import type { Lineage } from '../platform/lineage.ts';
import { keepingSteps } from '../programs/host/steps.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Operation } from '../protocol/operation.ts';
import type { Outcome } from '../protocol/receipt.ts';
import { isRefusal, Refusal } from '../protocol/refusal.ts';
import type { Request } from '../protocol/request.ts';
import type { LaunchWishes } from '../protocol/wire.ts';
import type { Profile } from '../sessions/profile.ts';
import type { OwnedTab, Session } from '../sessions/session.ts';
import type { Tabs } from '../sessions/tabs.ts';
import { quoted, shortened } from '../view/line.ts';
import { Clearance } from './call-policy.ts';
import { Outputs } from './outputs.ts';
import { forAgent, resolve, type Step } from './parse.ts';
import { SharedTurn } from './shared-session.ts';

/** What lasts as long as the daemon. */
export type Services = Pick<Runtime, 'profile' | 'enforcement' | 'endpoint'>;

/** Who is asking, as the front end knows it. */
export interface Caller {
  wishes: LaunchWishes;
  /** The request's id, unless it names one itself. */
  spareId: string;
  /** Aborted, with a refusal as its reason, to stop the work. */
  control: AbortController;
  /** Whether the reply would reach nobody. The work goes on regardless. */
  gone(): boolean;
  progress?(message: string): void;
  /** Set where the way in is not the person's own, and so leads to no `manage` command that changes anything. */
  isAgent?: boolean;
}

/** One request as its handlers see it, through all the commands that it invokes. */
export class RunningCall implements Runtime {
  /** The browser in which a handler was given a tab, after which something may have been sent. */
  reached: Tabs | undefined;
  readonly profile: Profile;
  readonly enforcement: Enforcement;
  readonly endpoint: Endpoint;
  readonly cwd: string;
  readonly wishes: LaunchWishes;
  readonly lineage: Lineage | undefined;
  readonly clearance: Clearance;
  private readonly oversight: Oversight;
  private awaitsPerson = false;
  /** Hears of each tab that the running command is given. */
  private onReach: ((owned: OwnedTab) => void) | undefined;
  private ownSession: Session | undefined;
  private browser: Tabs | undefined;
  private namedTab: string | undefined;

  constructor(
    private readonly op: Operation,
    services: Services,
    private readonly caller: Caller,
    private readonly request: Request,
  ) {
    this.profile = services.profile;
    this.enforcement = services.enforcement;
    this.endpoint = services.endpoint;
    this.oversight = Oversight.of(services);
    this.cwd = request.cwd;
    this.wishes = caller.wishes;
    this.lineage = request.lineage;
    this.clearance = new Clearance(op, this);
    this.namedTab = request.tab;
  }

  get session(): Session {
    this.ownSession ??= this.profile.sessions.named(this.request.session);
    return this.ownSession;
  }

  get supervision(): Supervision {
    return this.oversight.over(this.session);
  }

  /** The tab that the call is about, if the session has it. */
  get subject(): OwnedTab | undefined {
    const id = this.namedTab ?? this.session.currentTab;
    return id === undefined ? undefined : this.session.tabs.get(id);
  }

  async tabs(): Promise<Tabs> {
    if (!this.browser || this.browser.pages.root.closed) {
      const tabs = await this.profile.tabs(this.op, this.wishes, this.session);
      await this.op.race(this.enforcement.guard(tabs.browser));
      this.browser = tabs;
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

  /** Runs a command that has been admitted, under the further checks that its declaration asks for. */
  async run(step: Step, budget: number, depth = 0): Promise<Outcome> {
    const { command } = step;
    const { clearance } = this;
    const args = clearance.withPaths(step);
    const outputs = new Outputs(this);
    const named = Object.entries(command.paths).flatMap(([name, use]) => (use === 'write' ? (args[name] ?? []) : []));
    const handle = () => outputs.around(named as string[], () => command.run(call, args));
    const doings = { navigates: false, hadTab: false };
    const give = (owned: OwnedTab): Tab => {
      doings.hadTab = true;
      return unlessHeld(command, owned);
    };
    const call: Call = {
      op: this.op,
      budget,
      timeout: this.request.timeout,
      runtime: this,
      tab: async () => give(await this.ownedIfOpen()),
      tabOrNew: async () => give(await this.ownedOrNew()),
      renewTab: async () => (await (await this.tabs()).renew(this.op, await this.owned())).tab,
      newFile: async (name) => outputs.newScratchFile(name),
      outputs,
      invoke: async (invocation, share = budget) => this.runNested(resolve(invocation), share, depth),
      progress: (message) => this.progress(message),
      permit: (safety) => clearance.permit(safety, step, false),
      allowUrl: (url) => {
        clearance.allowUrl(url);
        doings.navigates = command.safety === 'act';
      },
      allowTab: (tab) => clearance.allowTab(tab),
      allowFile: (file, use) => clearance.allowFile(file, use),
      folders: () => clearance.files.folders,
      secret: (name, origin) => clearance.secret(name, origin),
      conceal: (text) => this.enforcement.conceal(this.session, text),
      mask: (text) => clearance.mask?.text(text) ?? text,
    };
    if (command.runs) return handle();
    this.awaitsPerson = command.awaitsPerson === true;
    this.supervision.admit(command);
    if (command.safety !== 'act') await this.hideCursors(command);
    clearance.takeBlockedNavigation();
    const turn = this.lineage && new SharedTurn(this.lineage, this.session, this.subject, this.namedTab !== undefined);
    const { onReach } = this;
    this.onReach = (owned) => turn?.reach(owned, command, doings.navigates);
    const handled = keepingSteps(call, () => this.subject?.tab.info, handle).finally(() => {
      turn?.end(this.subject, command);
      this.onReach = onReach;
    });
    const outcome = await handled.catch((error): Outcome => {
      if (isRefusal(error, 'navigation_failed')) return { text: '', refusal: error.details() };
      throw error;
    });
    return command.readOnly ? outcome : clearance.review(outcome, doings);
  }

  private async runNested(step: Step, budget: number, depth: number): Promise<Outcome> {
    const { name, runs } = forAgent(step).command;
    if (runs) throw new Refusal('invalid_arguments', `${name} cannot be part of another command.`, 'run it by itself');
    if (depth >= LIMITS.commandDepth)
      throw new Refusal('too_large', `Commands may be nested ${LIMITS.commandDepth} deep.`);
    await this.clearance.admit(step, false);
    return this.run(step, budget, depth + 1);
  }

  /** The cursor is for people. Whatever may read or picture a page does so without it. */
  private async hideCursors({ safety }: Command): Promise<void> {
    const inReach = safety === 'program' ? [...this.session.tabs.values()] : [this.subject];
    await Promise.all(inReach.map((owned) => owned?.tab.mouse.cursor.hide(this.op)));
  }

  private progress(message: string): void {
    this.caller.progress?.(shortened(this.clearance.mask?.text(message) ?? message, 200));
  }

  private async ownedIfOpen(): Promise<OwnedTab> {
    const owned = await this.owned();
    this.clearance.allowTab(owned.tab);
    return owned;
  }

  private async ownedOrNew(): Promise<OwnedTab> {
    const tabs = await this.tabs();
    if (this.subject || this.namedTab !== undefined) return this.owned();
    return this.reach(tabs, await tabs.open(this.op, this.session));
  }

  private reach(tabs: Tabs, owned: OwnedTab): OwnedTab {
    if (!this.awaitsPerson) this.supervision.assertFree(owned);
    this.onReach?.(owned);
    this.oversight.attend(owned, tabs);
    this.reached = tabs;
    owned.lastUsed = Date.now();
    owned.leftBehind = false;
    return owned;
  }
}

function unlessHeld({ blockedByDialog }: Command, { tab }: OwnedTab): Tab {
  if (!blockedByDialog || !tab.dialog) return tab;
  const { kind, message } = tab.dialog;
  const cause = `Tab ${tab.id} is held by the ${kind} dialog ${quoted(shortened(message, 200))}. Nothing was sent.`;
  throw new Refusal('dialog_open', cause, 'dialog accept, or dialog dismiss');
}
