import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { ENDPOINT_HOSTS } from '../../policy/policy.ts';
import { Refusal } from '../../protocol/refusal.ts';

/** A refusal that is told by an HTTP status too. */
export class HttpRefusal extends Refusal {
  constructor(
    readonly status: number,
    ...refusal: ConstructorParameters<typeof Refusal>
  ) {
    super(...refusal);
  }
}

/**
 * The address asked for, unless a web page is asking. Any page can make a browser call a loopback port: under the
 * page's own host name (DNS rebinding), which Host shows, or across origins, which Origin shows.
 */
export function localAddressOf({ headers, url = '', socket }: IncomingMessage, furtherOrigins: string[]): URL {
  const further = furtherOrigins.map((origin) => new URL(origin));
  const own = [...ENDPOINT_HOSTS.map((name) => new URL(`http://${name}:${socket.localPort}`)), ...further];
  const base = own.find(({ host }) => host === headers.host?.toLowerCase());
  if (!base) throw new HttpRefusal(403, 'denied', `The Host must be ${own.map(({ host }) => host).join(' or ')}.`);
  // A proxy may rewrite the Host, and leave the Origin as it is.
  if (headers.origin !== undefined && ![base, ...further].some(({ origin }) => origin === headers.origin)) {
    throw new HttpRefusal(403, 'denied', 'Pages of other origins may not call tabyard.');
  }
  if (!url.startsWith('/')) throw new HttpRefusal(400, 'invalid_arguments', 'This is no proxy.');
  return new URL(base.origin + url);
}

/** Checks a server's tokens. `Access` says what a token opens. */
export interface Authenticator<Access> {
  accessFor(token: string): Access | undefined;
  /** How to get a token. */
  advice: string;
}

/** The token is taken from the address too, since a link, a WebSocket and some MCP clients cannot set a header. */
export function authenticate<Access>(
  { headers }: IncomingMessage,
  address: URL,
  authenticator: Authenticator<Access>,
): Access {
  const given = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? address.searchParams.get('token') ?? '';
  const access = authenticator.accessFor(given);
  if (access !== undefined) return access;
  const message = given
    ? 'The token is wrong, or has expired.'
    : 'A token is needed, as "Authorization: Bearer TOKEN".';
  throw new HttpRefusal(401, 'denied', message, authenticator.advice);
}

export function isSameToken(given: string, token: string): boolean {
  return timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', token, 'buffer'));
}
