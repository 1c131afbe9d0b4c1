import { Conditions } from '../engine/conditions.ts';
import { Operation } from '../protocol/operation.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { SafetyClass } from '../protocol/safety.ts';
import type { OwnedTab, Session } from '../sessions/session.ts';
import { quoted } from '../view/line.ts';
import type { TabLink } from './dashboard.ts';
import { Takeover } from './takeover.ts';
import { Timeline } from './timeline.ts';

/** How long a call waits for a pause to end, so that a short one goes unnoticed. */
const PAUSE_PATIENCE_MS = 20_000;
/** How long the agent's running call may go on in a tab that a person wants. */
const GRACE_MS = 2000;
const REPLY_MARGIN_MS = 500;
const WAIT_ADVICE = 'handoff, with no message, which waits for them';

/** What supervision needs to know of a command. */
interface Command {
  name: string;
  safety: SafetyClass | 'manage';
  blockedByDialog: boolean;
  awaitsPerson?: boolean;
}

/** The call that has its turn in a session. */
export interface Turn {
  command: Command;
  control: AbortController;
  call: { subject: OwnedTab | undefined };
}

/** An agent's request for a person's help. */
export interface Handoff {
  owned: OwnedTab;
  message: string;
  link: TabLink;
  state: 'waiting' | 'done' | 'tab closed';
}

/** What stands between one session and the people who watch it. */
export class Supervision extends Conditions {
  readonly timeline = new Timeline();
  readonly takeovers = new Map<OwnedTab, Takeover>();
  /** The tabs that have come back since the last receipt, each with what the agent is to be told. */
  readonly returned = new Map<OwnedTab, string>();
  handoff: Handoff | undefined;
  turn: Turn | undefined;
  paused = false;

  constructor(
    private readonly session: Session,
    private readonly conceal: (text: string) => void,
  ) {
    super();
  }

  get isFree(): boolean {
    return !this.paused && this.takeovers.size === 0 && this.handoff?.state !== 'waiting';
  }

  /** Lets a call have its turn, or refuses it while nothing has been done or journaled. */
  async begin(op: Operation, turn: Turn): Promise<void> {
    const { command, call } = turn;
    if (!command.awaitsPerson && !this.isFree) {
      const patienceMs = Math.min(PAUSE_PATIENCE_MS, op.remainingMs - Math.min(REPLY_MARGIN_MS, op.remainingMs / 2));
      if (this.paused && !(await this.within(op, patienceMs, () => !this.paused))) {
        throw new Refusal('paused', 'A person has paused this session. Nothing was sent.', WAIT_ADVICE);
      }
      if (command.blockedByDialog && call.subject) this.assertFree(call.subject);
      this.admit(command);
    }
    // An agent that has gone on to other work has heard the answer.
    if (!command.awaitsPerson && this.handoff?.state === 'done') this.handoff = undefined;
    this.turn = turn;
  }

  end(): void {
    this.turn = undefined;
    if (this.takeovers.size > 0) this.recheck();
  }

  /** A program can reach each of the session's tabs. */
  admit({ safety }: Command): void {
    if (safety === 'program') for (const owned of this.takeovers.keys()) this.assertFree(owned);
  }

  assertFree(owned: OwnedTab): void {
    if (!this.takeovers.has(owned)) return;
    throw new Refusal('paused', `A person has taken over tab ${owned.tab.id}. Nothing was sent.`, WAIT_ADVICE);
  }

  concealTyped(): void {
    for (const { typed } of this.takeovers.values()) typed.concealRun();
  }

  setPaused(paused: boolean): void {
    if (paused === this.paused) return;
    this.paused = paused;
    this.timeline.addDeed(paused ? 'You paused the session' : 'You resumed the session');
    this.recheck();
  }

  ask(owned: OwnedTab, message: string, link: TabLink): void {
    this.follow(owned);
    this.handoff = { owned, message, link, state: 'waiting' };
  }

  requestFor(owned: OwnedTab): Handoff | undefined {
    return this.handoff?.owned === owned && this.handoff.state === 'waiting' ? this.handoff : undefined;
  }

  takeOver(owned: OwnedTab): Takeover {
    let takeover = this.takeovers.get(owned);
    if (!takeover) {
      this.follow(owned);
      takeover = new Takeover(owned, this.clear(owned), this.conceal);
      this.takeovers.set(owned, takeover);
      this.timeline.addDeed(`You took over ${owned.tab.id}`);
    }
    return takeover;
  }

  /** The person's Done. It also answers a request for which they have not touched the tab, or did so in its window. */
  async handBack(owned: OwnedTab, note?: string): Promise<void> {
    const request = this.requestFor(owned);
    const wasHeld = await this.release(owned);
    if (!wasHeld && request?.state !== 'waiting') return;
    const { id } = owned.tab;
    const news = request ? `The person is done in tab ${id}.` : `A person took over tab ${id}, and has handed it back.`;
    if (request) request.state = 'done';
    this.returned.set(owned, note ? `${news} They say: ${quoted(note)}` : news);
    this.timeline.addDeed(`You handed back ${id}${note ? `: ${note}` : ''}`);
    this.recheck();
  }

  /** For when the person has closed the page without a word. A request for help stays open. */
  async abandon(owned: OwnedTab): Promise<void> {
    if (!(await this.release(owned))) return;
    this.returned.set(owned, `A person took over tab ${owned.tab.id}, and left without saying that they were done.`);
    this.timeline.addDeed(`${owned.tab.id} went back to the agent, since its live view was closed`);
    this.recheck();
  }

  /** Nobody waits for a tab that has closed, as a sign-in popup does by itself. */
  private follow(owned: OwnedTab): void {
    if (owned.awaitsPerson) return;
    owned.awaitsPerson = () => this.takeovers.has(owned) || this.requestFor(owned) !== undefined;
    owned.tab.page.on('close', () => {
      const request = this.requestFor(owned);
      if (request) request.state = 'tab closed';
      this.takeovers.get(owned)?.typed.concealRun();
      if (this.takeovers.delete(owned)) this.session.notify(`A person had taken over tab ${owned.tab.id}.`);
      this.returned.delete(owned);
      this.recheck();
    });
  }

  private async release(owned: OwnedTab): Promise<boolean> {
    await this.takeovers.get(owned)?.finish();
    return this.takeovers.delete(owned);
  }

  /** Lets the agent's running call in a tab end, and stops it if it takes long. */
  private async clear(owned: OwnedTab): Promise<void> {
    const { turn } = this;
    if (!turn || turn.command.awaitsPerson) return;
    const isOver = (): boolean => this.turn !== turn;
    if (await Operation.run({ timeoutMs: 2 * GRACE_MS }, (op) => this.within(op, GRACE_MS, isOver)).catch(isOver))
      return;
    // A batch may have a program in it.
    if (turn.call.subject !== owned && turn.command.safety !== 'program' && turn.command.name !== 'batch') return;
    this.session.notify(`The call was stopped, since a person has taken over tab ${owned.tab.id}.`);
    turn.control.abort(new Refusal('cancelled', `A person has taken over tab ${owned.tab.id}.`, WAIT_ADVICE));
  }
}
