import { isStillRunning, type Lineage } from '../platform/lineage.ts';

const MOST_PROCESSES = 1000;

/** What a call has before it: the session's current tab, and the page of the tab that it is about. */
export interface View {
  currentTab: string | undefined;
  tab: string;
}

/** What one process, or any that it started, saw last. */
interface Seen {
  currentTab: string | undefined;
  /** For each tab, the number of its page. */
  pages: Map<string, number>;
}

/**
 * Tells apart the callers that share a session because they name none. A caller is the nearest process around its call
 * that has called before: a shell that stays, or the agent that starts a new shell for each call. Folders play no part.
 */
export class Callers {
  /** The least recently used comes first. */
  private readonly seen = new Map<string, Seen>();
  /** For each tab, how many pages callers have put there. */
  private readonly pages = new Map<string, number>();
  private readonly actors = new Map<string, Lineage>();

  /** Whether another caller has changed the page, or the current tab unless the call `namesTab`, since this one looked. */
  isBehind(lineage: Lineage, { currentTab, tab }: View, namesTab: boolean): boolean {
    const seen = lineage.map((process) => this.seen.get(process)).find(Boolean);
    return (
      seen !== undefined &&
      (seen.pages.get(tab) !== this.pages.get(tab) || (!namesTab && seen.currentTab !== currentTab))
    );
  }

  /** Whether the last to act in a tab was a caller that is still there, and is not this one. */
  isAnothers(lineage: Lineage, tab: string): boolean {
    return this.actors.get(tab)?.some((process) => !lineage.includes(process) && isStillRunning(process)) ?? false;
  }

  noteAction(lineage: Lineage, tab: string, hasMoved: boolean): void {
    this.actors.set(tab, lineage);
    if (hasMoved) this.pages.set(tab, (this.pages.get(tab) ?? 0) + 1);
  }

  noteLook(lineage: Lineage, { currentTab, tab }: View): void {
    for (const process of lineage) {
      const pages = this.seen.get(process)?.pages ?? new Map();
      this.seen.delete(process);
      const [oldest = process] = this.seen
        .set(process, { currentTab, pages: pages.set(tab, this.pages.get(tab)) })
        .keys();
      if (this.seen.size > MOST_PROCESSES) this.seen.delete(oldest);
    }
  }

  /** Drops what is known of tabs that have closed. */
  keepOnly(open: ReadonlyMap<string, unknown>): void {
    for (const tab of this.actors.keys()) {
      if (open.has(tab)) continue;
      for (const known of [this.actors, this.pages, ...[...this.seen.values()].map(({ pages }) => pages)])
        known.delete(tab);
    }
  }
}
