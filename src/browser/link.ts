import type { Protocol } from 'devtools-protocol';
import type { CdpConnection } from '../cdp/connection.ts';
import type { Operation } from '../protocol/operation.ts';
import type { LaunchWishes } from '../protocol/wire.ts';

/** What is known of a running browser. */
export interface BrowserFacts {
  pid: number;
  /** Such as `Chrome/156.0.8078.159`. */
  product: string;
  headless: boolean;
  sandboxed: boolean;
}

/** A page that an earlier daemon was attached to. Its DevTools session lives on. */
export interface HeldPage {
  attached: Protocol.Target.AttachedToTargetEvent;
  dialog?: Protocol.Page.JavascriptDialogOpeningEvent;
}

export interface Browser extends BrowserFacts {
  cdp: CdpConnection;
  held: HeldPage[];
  /** False as soon as the browser has died, which can be before `cdp` closes. */
  isAlive(): boolean;
}

/** One way to get a DevTools connection to a profile's browser. */
export interface BrowserLink {
  /** Describes the browser if it runs, and disturbs nothing. */
  describe(op: Operation): Promise<BrowserFacts | undefined>;
  /** Connects to the browser if it runs. */
  find(op: Operation): Promise<Browser | undefined>;
  start(op: Operation, wishes: LaunchWishes): Promise<Browser>;
  /** Ends whatever this link started, and returns once it is gone. */
  stop(op: Operation): Promise<void>;
}
