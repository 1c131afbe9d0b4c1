import { Refusal } from '../protocol/refusal.ts';

const SCHEME = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i;
/** Hosts that seldom have a certificate: the machine itself, addresses, and names of a local network. */
const LOCAL_HOST = /^(?:[^.]+|[\d.]+|.+\.(?:localhost|local|test|internal|lan))$/;
const FOR_A_FILE =
  'serve its folder on localhost and open that; a file:// URL opens only if the person has put "file" in policy.allowedSchemes';

/** The URL that a person means by what they would type into an address bar. */
export function addressFrom(typed: string): string {
  const text = typed.trim();
  const isPath = /^(?:\.{0,2}\/(?!\/)|~|[a-z]:[\\/])/i.test(text);
  const url = SCHEME.test(text) ? text : `https://${text.replace(/^\/\//, '')}`;
  if (isPath || !URL.canParse(url)) {
    const next = isPath ? FOR_A_FILE : 'give one such as https://example.com or localhost:3000';
    throw new Refusal('invalid_arguments', `${JSON.stringify(withoutLogin(text).slice(0, 100))} is no address.`, next);
  }
  const { hostname, port, href } = new URL(url);
  const isLocal = url !== text && LOCAL_HOST.test(hostname) && !/:443(?:[/?#]|$)/.test(text);
  return isLocal || (url !== text && port === '80') ? new URL(url.replace('https', 'http')).href : href;
}

/** An address as it may be shown and kept: without the login that it can carry. */
export function withoutLogin(url: string): string {
  return url.replace(/^(\w+:\/\/)[^/?#]*@/, '$1');
}

/** An endpoint as it may be shown. Its login, path and query can each hold a key. */
export function placeOf(url: string | URL): string {
  const { protocol, host } = new URL(url);
  return `${protocol}//${host}`;
}
