import type { OwnedTab } from '../sessions/session.ts';
import type { Tabs } from '../sessions/tabs.ts';

/** The pages for the person. It listens from the first time that an address is asked for. */
export interface Dashboard {
  /** The address that opens every session. */
  open(options?: DashboardOptions): Promise<string>;
  linkTo(owned: OwnedTab, minutes: number): Promise<TabLink>;
  /** Whether an open page has a hand in the tab of this key. */
  attends(key: string): boolean;
  /** Has the open pages show what has been decided. */
  redraw(): void;
  /** Makes the dashboard the first tab of a headed browser's window, in the background. */
  openAsFirstTab(tabs: Tabs): void;
}

export interface DashboardOptions {
  port?: number;
  /** Withdraws every token given so far. */
  reset?: boolean;
}

export interface TabLink {
  url: string;
  expires: number;
}
