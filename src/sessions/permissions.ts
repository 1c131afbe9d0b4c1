import type { ProfilePaths } from '../platform/paths.ts';
import { readStored, writeStored } from '../platform/stored.ts';
import { type PermissionName, standardName } from '../protocol/hooks.ts';
import type { Operation } from '../protocol/operation.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { Pages } from './pages.ts';
import type { OwnedTab, Session } from './session.ts';

const FORMAT = 1;
const SETTINGS = { allow: 'granted', deny: 'denied', ask: 'prompt' } as const;

export type PermissionAnswer = keyof typeof SETTINGS;
/** By origin. What is not there is asked. */
export type Answers = Record<string, Partial<Record<PermissionName, 'allow' | 'deny'>>>;

interface OpenRequest {
  origin: string;
  names: Set<PermissionName>;
}

export function storedAnswers(paths: ProfilePaths): Answers {
  return readStored<{ sites: Answers }>(paths.permissions, FORMAT)?.sites ?? {};
}

/** The browser keeps permissions by the origin of a tab's top page, whichever frame asks. */
export function webOriginOf(url: string): string | undefined {
  return /^https?:/.test(url) && URL.canParse(url) ? new URL(url).origin : undefined;
}

/** What pages are asking for, and what sites have been allowed or denied. */
export class Permissions {
  private readonly requests = new WeakMap<OwnedTab, OpenRequest>();

  constructor(
    private readonly pages: Pages,
    private readonly paths: ProfilePaths,
  ) {}

  /** A browser forgets what DevTools has set when it closes. */
  async restore(op: Operation): Promise<void> {
    if (this.pages.isGuest) return;
    const calls = Object.entries(storedAnswers(this.paths)).flatMap(([origin, answers]) =>
      Object.entries(answers).map(([name, answer]) => this.set(op, origin, name as PermissionName, answer)),
    );
    await Promise.all(calls);
  }

  /** Tells the session of a request, which the page's hook then holds. False for a page that is on no site. */
  hold(owned: OwnedTab, names: PermissionName[]): boolean {
    const origin = webOriginOf(owned.tab.info.url);
    if (!origin) return false;
    this.requests.set(owned, { origin, names: new Set([...this.askedBy(owned), ...names]) });
    owned.session.report({ type: 'permission', origin, names });
    return true;
  }

  /** What the tab's site has asked for there, and has had no answer to. */
  askedBy(owned: OwnedTab): PermissionName[] {
    const request = this.requests.get(owned);
    return request && request.origin === webOriginOf(owned.tab.info.url) ? [...request.names] : [];
  }

  /** An answer for a throw-away cookie jar, named by `contextId`, goes with that jar. */
  async answer(
    op: Operation,
    session: Session,
    { origin, contextId }: { origin: string; contextId: string | undefined },
    names: PermissionName[],
    answer: PermissionAnswer,
  ): Promise<void> {
    if (contextId === undefined && this.pages.isGuest) {
      const cause = 'That would change a setting of a browser that is not tabyard’s own.';
      throw new Refusal('denied', cause, 'ask the person to answer in the browser, or use --isolated');
    }
    if (contextId === undefined) this.store(origin, names, answer);
    await Promise.all(names.map((name) => this.set(op, origin, name, answer, contextId)));
    if (answer === 'ask') return;
    for (const owned of session.tabs.values()) {
      const request = this.requests.get(owned);
      if (request?.origin === origin) for (const name of names) request.names.delete(name);
    }
  }

  private store(origin: string, names: PermissionName[], answer: PermissionAnswer): void {
    const { [origin]: site = {}, ...others } = storedAnswers(this.paths);
    for (const name of names) {
      if (answer === 'ask') delete site[name];
      else site[name] = answer;
    }
    const sites = Object.keys(site).length > 0 ? { ...others, [origin]: site } : others;
    writeStored(this.paths.permissions, FORMAT, { sites });
  }

  private set(op: Operation, origin: string, name: PermissionName, answer: PermissionAnswer, contextId?: string) {
    const wish = { origin, permission: { name: standardName(name) }, setting: SETTINGS[answer] };
    return this.pages.root.send(op, 'Browser.setPermission', { ...wish, browserContextId: contextId });
  }
}
