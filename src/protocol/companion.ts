/** The global under which the companion extension's worker offers its `CompanionApi`. */
export const COMPANION_GLOBAL = 'companion';

/** The DevTools binding through which it sends a `CancelledLogin`, as JSON. */
export const COMPANION_BINDING = 'tellDaemon';

export interface ProxyLogin {
  host: string;
  username: string;
  password: string;
}

/** How a session's tab is shown in a window. */
export interface TabLook {
  group: string;
  color: string;
  /** A person's own tab, whose sound, pin and group are theirs. */
  claimed: boolean;
}

/** An HTTP login prompt that nobody would have seen. */
export interface CancelledLogin {
  targetId: string;
  /** The site's origin, or the proxy's host and port. */
  asker: string;
  isProxy: boolean;
}

/**
 * What DevTools cannot do, or not cheaply. Tabs are named by their DevTools target ids. The browser hides the windows
 * of throw-away cookie jars from extensions, and the answer about a tab in one is `undefined`.
 */
export interface CompanionApi {
  useProxyLogin(login: ProxyLogin): void;
  /** A browser without windows needs no `look`. */
  own(targetId: string, look?: TabLook): Promise<void>;
  disown(targetId: string): Promise<void>;
  /** Whether a person is looking at the tab. */
  isSeen(targetId: string): Promise<boolean | undefined>;
  /** Takes the person back to the tab that a popup has pushed aside. False if they were in another program. */
  restoreSight(popupId: string, openerId: string): Promise<boolean | undefined>;
  /** Turns a window that is not in use to another tab, if this one is in front there. False if it has no other. */
  stepAside(targetId: string): Promise<boolean | undefined>;
  /** Copies a tab with its history and sessionStorage, and returns the copy's id. */
  duplicate(targetId: string): Promise<string | undefined>;
}
