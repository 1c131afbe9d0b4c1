// Cookies, the throw-away jars that hold them, and what sites are permitted.
import type { Protocol } from 'devtools-protocol';
import type { Cookie, CookieJars, NewCookie, SitePermissions } from '../../../driver/browser.ts';
import { standardName } from '../../../protocol/hooks.ts';
import type { Operation } from '../../../protocol/operation.ts';
import { CdpError, type CdpSession } from '../cdp/session.ts';

/** Each keeps the fields that only this driver knows, so that setting it again loses none. */
export async function cookiesIn(op: Operation, root: CdpSession, browserContextId?: string): Promise<Cookie[]> {
  const { cookies } = await root.send(op, 'Storage.getCookies', { browserContextId });
  return cookies.map((cookie) => ({ ...cookie, source: sourceOf(cookie) }));
}

export function setCookies(
  op: Operation,
  root: CdpSession,
  given: NewCookie[],
  browserContextId?: string,
): Promise<void> {
  const cookies = given.map(({ expires = -1, ...cookie }) => (expires < 0 ? cookie : { ...cookie, expires }));
  return root.send(op, 'Storage.setCookies', { cookies, browserContextId });
}

/** `prepare` is given each new jar before any page is in it. */
export function jarsOf(root: CdpSession, prepare: (op: Operation, jarId: string) => Promise<void>): CookieJars {
  return {
    async create(op) {
      const { browserContextId } = await root.send(op, 'Target.createBrowserContext', {});
      await prepare(op, browserContextId);
      return browserContextId;
    },
    async list(op) {
      try {
        return (await root.send(op, 'Target.getBrowserContexts')).browserContextIds;
      } catch (error) {
        // An app that embeds a browser may know of none.
        if (error instanceof CdpError) return [];
        throw error;
      }
    },
    remove: (browserContextId) => root.post('Target.disposeBrowserContext', { browserContextId }),
  };
}

export function permissionsOf(root: CdpSession): SitePermissions {
  return {
    set: (op, { origin, name, state: setting, jarId: browserContextId }) =>
      root.send(op, 'Browser.setPermission', {
        origin,
        permission: { name: standardName(name) },
        setting,
        browserContextId,
      }),
    reset: (op) => root.send(op, 'Browser.resetPermissions', {}),
  };
}

function sourceOf({ domain, sourceScheme, sourcePort }: Protocol.Network.Cookie): string {
  const port = sourcePort > 0 ? `:${sourcePort}` : '';
  return `${sourceScheme === 'NonSecure' ? 'http' : 'https'}://${domain.replace(/^\./, '')}${port}`;
}
