import type { Command } from '../commands/define.ts';
import type { Lineage } from '../platform/lineage.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { OwnedTab, Session } from '../sessions/session.ts';

const ADVICE = 'give each caller a --session of its own, or set TABYARD_SESSION';

/** One command in the session `default`, which all callers that name no session share. */
export class SharedTurn {
  private readonly navigations: number | undefined;
  private readonly isBehind: boolean;
  private hasReached = false;

  /** `subject` is the tab that the command is about as it begins. */
  constructor(
    private readonly lineage: Lineage,
    private readonly session: Session,
    private readonly subject: OwnedTab | undefined,
    namesTab: boolean,
  ) {
    const { callers, currentTab, tabs } = session;
    callers.keepOnly(tabs);
    this.navigations = subject?.tab.state.navigations;
    this.isBehind = subject !== undefined && callers.isBehind(lineage, { currentTab, tab: subject.tab.id }, namesTab);
  }

  /** Refuses an action on a page that the caller has not seen, unless it only leaves that page or shares on purpose. */
  reach(owned: OwnedTab, { readOnly }: Command, isExempt: boolean): void {
    if (this.isBehind && owned === this.subject && !isExempt && !this.hasReached) {
      const cause = `Another caller that names no session, or default, has changed what tab ${owned.tab.id} shows since your last call`;
      if (!readOnly)
        throw new Refusal('not_owner', `${cause}. Nothing was sent.`, `snapshot, to go on there; or ${ADVICE}`);
      this.session.notify(`${cause}: ${ADVICE}.`);
    }
    this.hasReached = true;
  }

  /** `now` is the tab that the command has ended on. */
  end(now: OwnedTab | undefined, { readOnly }: Command): void {
    if (!now || (now === this.subject && !this.hasReached)) return;
    const { callers, currentTab } = this.session;
    const { id, state } = now.tab;
    if (!readOnly) callers.noteAction(this.lineage, id, now !== this.subject || state.navigations !== this.navigations);
    callers.noteLook(this.lineage, { currentTab, tab: id });
  }
}
