/** The DevTools binding through which a page's hooks send a `HookQuestion`, as JSON. They take it from the page. */
export const HOOK_BINDING = '__tabyardAsk';

/** The event on `window` that brings back a `HookReply`. */
export const HOOK_REPLY_EVENT = 'tabyard:reply';

/** The event on `window` that says that the tab has been given back, so that no reply will come any more. */
export const HOOK_RELEASE_EVENT = 'tabyard:release';

export const PERMISSION_NAMES = ['camera', 'microphone', 'location', 'notifications'] as const;
export type PermissionName = (typeof PERMISSION_NAMES)[number];

/** A yes to these ends with the session that gave it. */
export const SESSION_PERMISSIONS: PermissionName[] = ['camera', 'microphone', 'location'];

/** What the Permissions API calls it. */
export function standardName(name: PermissionName): string {
  return name === 'location' ? 'geolocation' : name;
}

/** What a page is about to do that would put something on the screen. */
export type Intent =
  | { kind: 'permission'; names: PermissionName[] }
  | { kind: 'passkey' | 'print' }
  /** A new tab that will have no handle on its opener. */
  | { kind: 'link'; url: string; referrerPolicy: string };

export interface HookQuestion {
  id: number;
  intent: Intent;
}

export interface HookReply {
  id: number;
  /** Whether the daemon sees to it. If not, a person is watching, and the browser does as it always does. */
  taken: boolean;
}

/** The event on a custom element that asks what it has declared through `ElementInternals`, and the one that answers. */
export const INTERNALS_QUESTION_EVENT = 'tabyard:internals?';
export const INTERNALS_ANSWER_EVENT = 'tabyard:internals';
