import { isUtf8 } from 'node:buffer';
import type { Headers } from '../../driver/network.ts';
import type { Exchange } from '../../engine/inspect/requests.ts';
import { credentialsIn, HIDDEN, isCredential, withoutCredentials, withoutKnownForms } from '../../text/credentials.ts';

/** A run of characters that is long enough to be known again as a token, wherever it stands. */
const TOKEN_RUN = /[\w~+-]{16}[\w~+-]*/g;

/** How a tab's requests and messages are shown. */
export interface Redaction {
  text(text: string): string;
  exchange(exchange: Exchange): Exchange;
  body(body: Buffer, exchange: Exchange, of: 'request' | 'response'): Buffer;
}

const REVEALED: Redaction = { text: (text) => text, exchange: (exchange) => exchange, body: (body) => body };

/** What is a credential by its name in one of `exchanges` is also hidden where it has no name, as in a path. */
export function redactionFor(exchanges: Exchange[], reveal = false): Redaction {
  if (reveal) return REVEALED;
  const known = new Set(exchanges.flatMap(credentialsOf).flatMap((value) => value.match(TOKEN_RUN) ?? []));
  const withoutKnown = (given: string) => given.replace(TOKEN_RUN, (run) => (known.has(run) ? HIDDEN : run));
  const text = (given: string) => withoutKnown(withoutCredentials(given));
  const headers = (given: Headers): Headers =>
    Object.fromEntries(
      Object.entries(given).map(([name, value]) => [name, isCredential(name, value) ? HIDDEN : text(value)]),
    );
  return {
    text,
    exchange: (exchange) => ({
      ...exchange,
      url: text(exchange.url),
      requestHeaders: headers(exchange.requestHeaders),
      responseHeaders: exchange.responseHeaders && headers(exchange.responseHeaders),
    }),
    body(body, { type }, of) {
      // A form that carries a file is no text, and still has fields.
      const encoding = isUtf8(body) ? 'utf8' : 'latin1';
      if (of === 'response' && encoding === 'latin1') return body;
      // Code is full of names such as `token`, whose values are more code.
      const isCode = of === 'response' && /^(Script|Stylesheet)$/.test(type);
      const given = body.toString(encoding);
      return Buffer.from(isCode ? withoutKnown(withoutKnownForms(given)) : text(given), encoding);
    },
  };
}

function credentialsOf({ url, requestHeaders, responseHeaders = {} }: Exchange): string[] {
  const inHeaders = [...Object.entries(requestHeaders), ...Object.entries(responseHeaders)].flatMap(([name, value]) => {
    // Most cookies hold settings and ids, which pages also show.
    if (name.endsWith('cookie')) return credentialsIn(value);
    return isCredential(name, value) ? value : [];
  });
  return [...credentialsIn(url), ...inHeaders];
}
