export type Standing =
  | 'driven'
  /** The host runs, and no daemon has connected to it. */
  | 'idle'
  | 'displaced'
  /** The host cannot be started. */
  | 'absent'
  /** By the person's choice. */
  | 'off';

export interface ShownTab {
  targetId: string;
  title: string;
  session?: string;
}

/** What the worker sends its popup, whenever it changes. */
export interface View {
  standing: Standing;
  held: ShownTab[];
  /** The tab in front, if it is one that can be handed over. */
  current: ShownTab | undefined;
  sessions: string[];
}

export type Wish =
  | { type: 'connect' | 'disconnect' }
  | { type: 'takeBack'; targetId: string }
  | { type: 'handOver'; targetId: string; session: string };
