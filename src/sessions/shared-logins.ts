// Sessions share the profile's cookies and localStorage, so one that changes them can change who another is logged in as.
import { hostOf } from '../parsers/origin-pattern.ts';
import { Refusal } from '../protocol/refusal.ts';
import { plain, quoted } from '../view/line.ts';
import { jarOf, type Session } from './session.ts';
import type { Tabs } from './tabs.ts';

/** What is about to be changed in the profile's own cookie jar. */
export interface LoginChange {
  cookies?: { domain: string }[];
  /** The origins whose localStorage changes. */
  origins?: string[];
}

export function isSentTo({ domain }: { domain: string }, host: string): boolean {
  return domain.startsWith('.') ? `.${host}`.endsWith(domain) : domain === host;
}

interface Cookie {
  name: string;
  value: string;
  domain: string;
  path?: string;
  expires?: number;
}

/** Those of `cookies` that setting them would add, replace or delete. */
export function changedBy<Given extends Cookie>(cookies: Given[], present: Cookie[]): Given[] {
  const keyOf = ({ name, value, domain, path = '/' }: Cookie): string => JSON.stringify([name, value, domain, path]);
  const known = new Set(present.map(keyOf));
  const deletes = ({ expires = -1 }: Cookie): boolean => expires >= 0 && expires * 1000 < Date.now();
  return cookies.filter((cookie) => known.has(keyOf(cookie)) === deletes(cookie));
}

/** Refuses a change to a site that another session is using. With `force` it goes ahead, and that session is told. */
export function clearWithOthers(
  tabs: Tabs,
  session: Session,
  { cookies = [], origins = [] }: LoginChange,
  force: boolean | undefined,
): void {
  const isChanged = (origin: string): boolean =>
    origins.includes(origin) || cookies.some((cookie) => isSentTo(cookie, hostOf(origin)));
  const users = new Map<Session, string>();
  for (const owned of tabs.pages.owned) {
    const origin = owned.session === session ? undefined : [...owned.tab.origins].findLast(isChanged);
    if (origin && jarOf(owned) === undefined) users.set(owned.session, plain(origin));
  }
  for (const [user, origin] of users) {
    if (!force) {
      const cause = `Session ${quoted(user.name)} is using ${origin}, and this could change who it is logged in as.`;
      const next = 'work in a new session with --isolated; or change it for both, with a command’s --force';
      throw new Refusal('denied', `${cause} Nothing was changed.`, next);
    }
    user.notify(
      `Session ${quoted(session.name)} has changed the cookies or storage of ${origin}: check who you are logged in as.`,
    );
  }
}
