import type { Protocol } from 'devtools-protocol';
import type { Operation } from '../../../protocol/operation.ts';
import type { LaunchWishes } from '../../../protocol/wire.ts';
import type { Companion } from '../browser/companion.ts';
import type { CdpConnection } from '../cdp/connection.ts';
import type { TabRequests } from '../cdp/tab-requests.ts';

export type LinkKind = 'launched' | 'cdp' | 'switch' | 'extension' | 'grid';

/** What is known of a running browser. */
export interface BrowserFacts {
  link: LinkKind;
  /** Null where it is not known to be a process of this machine. */
  pid: number | null;
  /** Such as `Chrome/156.0.8078.159`. */
  product: string;
  headless: boolean;
  /** Known only of a browser that tabyard has launched. */
  sandboxed?: boolean;
}

/** A page that an earlier daemon was attached to. Its DevTools session lives on. */
export interface HeldPage {
  attached: Protocol.Target.AttachedToTargetEvent;
  dialog?: Protocol.Page.JavascriptDialogOpeningEvent;
}

export interface Browser extends BrowserFacts {
  cdp: CdpConnection;
  companion: Companion;
  /** Where no keeper holds the connection, DevTools sessions end with it, and this is absent. */
  held?: HeldPage[];
  /** For a browser whose download folder is not ours to set. */
  requests?: TabRequests;
  /** False as soon as the browser is known to have died, which can be before `cdp` closes. */
  isAlive(): boolean;
}

/** One way to get a DevTools connection to a browser. */
export interface BrowserLink {
  readonly kind: LinkKind;
  /** How long `start` may take, and what it waits for meanwhile. */
  readonly wait: { limitMs: number; reason: string };
  /** Describes the browser if that can be done without disturbing anything. */
  describe?(op: Operation): Promise<BrowserFacts | undefined>;
  /** Connects to the browser if it runs, and if that asks nothing of a person. */
  find(op: Operation): Promise<Browser | undefined>;
  start(op: Operation, wishes: LaunchWishes): Promise<Browser>;
  /** Ends whatever this link started, and returns once it is gone. */
  stop?(op: Operation): Promise<void>;
}

/** Whether the browser is somebody else's, so that only the tabs that sessions own may be touched. */
export function isGuest({ link }: Pick<BrowserFacts, 'link'>): boolean {
  return link !== 'launched' && link !== 'grid';
}

/** Whether it holds a person's everyday profile. */
export function isPersonal({ link }: Pick<BrowserFacts, 'link'>): boolean {
  return link === 'switch' || link === 'extension';
}
