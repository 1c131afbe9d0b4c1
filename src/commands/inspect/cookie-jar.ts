import { z } from 'zod';
import type { Cookie, NewCookie } from '../../driver/browser.ts';
import { BrowserError } from '../../driver/errors.ts';
import { hostOf } from '../../parsers/origin-pattern.ts';
import type { Operation } from '../../protocol/operation.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Session } from '../../sessions/session.ts';
import { clearWithOthers, isSentTo, type LoginChange } from '../../sessions/shared-logins.ts';
import type { Tabs } from '../../sessions/tabs.ts';
import type { Surroundings } from './common.ts';

export const force = z.boolean().optional().describe('Go ahead while another session is using the site, and tell it');

/** The cookies that a call's tab uses: the profile's, or its session's own. */
export class CookieJar {
  private constructor(
    private readonly op: Operation,
    private readonly tabs: Tabs,
    private readonly session: Session,
    private readonly jarId: string | undefined,
    /** The hosts of the open sites that the session's tabs are on, or have been on. */
    private readonly hosts: string[],
    private readonly sites: Surroundings['runtime']['sites'],
  ) {}

  static async of({ op, runtime }: Surroundings): Promise<CookieJar> {
    const { session, sites } = runtime;
    const tabs = await runtime.tabs();
    const owned = session.tabs.has(session.currentTab ?? '') ? await runtime.owned() : undefined;
    const hosts = originsOf(session.tabs.values())
      .filter((origin) => sites.isOpen(origin))
      .map((origin) => hostOf(origin));
    return new CookieJar(op, tabs, session, await tabs.contextOf(op, session, owned), hosts, sites);
  }

  /** Other sessions share the profile's cookies, so only those of this session's sites are meant unless it asks for all. */
  async list({
    all,
    domain,
    path,
    name,
  }: {
    all?: boolean;
    domain?: string;
    path?: string;
    name?: string;
  }): Promise<Cookie[]> {
    const cookies = await this.tabs.browser.cookies(this.op, this.jarId);
    const isMeant = (cookie: Cookie): boolean => {
      if (domain) return `.${cookie.domain}`.endsWith(`.${domain.replace(/^\./, '')}`);
      return all === true || this.jarId !== undefined || this.hosts.some((host) => isSentTo(cookie, host));
    };
    return cookies.filter(
      (cookie) =>
        isMeant(cookie) &&
        this.isOpen(cookie) &&
        (!path || cookie.path.startsWith(path)) &&
        (name === undefined || cookie.name === name),
    );
  }

  /** Whether a cookie belongs to a site that the policy opens. `list` gives no others. */
  isOpen(cookie: { domain: string }): boolean {
    return this.hosts.some((host) => isSentTo(cookie, host)) || this.sites.opensCookiesOf(cookie.domain);
  }

  /** Whether the profile's other sessions have these cookies too. */
  get isShared(): boolean {
    return this.jarId === undefined;
  }

  /** To be called before anything in the jar is replaced or deleted. */
  clearWithOthers(change: LoginChange, force: boolean | undefined): void {
    if (this.isShared) clearWithOthers(this.tabs, this.session, change, force);
  }

  async set(cookies: NewCookie[]): Promise<void> {
    await this.tabs.browser.setCookies(this.op, cookies, this.jarId).catch((error) => {
      throw error instanceof BrowserError
        ? new Refusal('invalid_arguments', `The browser refuses the cookie: ${error.reason}.`)
        : error;
    });
  }

  remove(cookies: Cookie[]): Promise<void> {
    return this.set(
      cookies.map(({ name, domain, path, secure, partitionKey }) => ({
        name,
        domain,
        path,
        secure,
        partitionKey,
        value: 'gone',
        expires: 1,
      })),
    );
  }
}

export function originsOf(tabs: Iterable<{ tab: { origins: ReadonlySet<string> } }>): string[] {
  return [...new Set([...tabs].flatMap(({ tab }) => [...tab.origins]))];
}
