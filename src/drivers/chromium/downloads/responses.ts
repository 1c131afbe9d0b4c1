import { unescape as decode } from 'node:querystring';
import type { Protocol } from 'devtools-protocol';

/** What a browser shows in a tab. It saves any other type, and finds out for itself where none is named. */
const SHOWN =
  /^(text\/(?!csv|tab-separated-values|calendar|(x-)?vcard|rtf)|image\/(?!tiff)|audio\/|video\/|multipart\/x-mixed|application\/(pdf|(x-)?(java|ecma)script|([\w.-]+\+)?(json|xml))$|$)/;

type Paused = Pick<Protocol.Fetch.RequestPausedEvent, 'responseHeaders' | 'responseStatusCode'> & {
  request: { url: string };
};

/** Whether the response has a body, as a redirect or an error page that replaces a download has not. */
export function hasContent({ responseStatusCode: status = 0 }: Paused): boolean {
  return status >= 200 && status < 300 && status !== 204 && status !== 205;
}

export function isRedirect({ responseStatusCode: status = 0 }: Paused): boolean {
  return status >= 300 && status < 400;
}

/** Whether a browser would save this response to a navigation, in place of showing it. */
export function isForSaving(paused: Paused): boolean {
  const disposition = headerOf(paused, 'content-disposition');
  if (disposition && !/^\s*(inline|(file)?name\*?\s*=)/i.test(disposition)) return true;
  return !SHOWN.test(headerOf(paused, 'content-type').replace(/;.*/s, '').trim().toLowerCase());
}

/** The size that the body must have, where the server names one. That of a compressed body is not the file's. */
export function lengthOf(paused: Paused): number | undefined {
  const isPlain = /^(identity)?$/i.test(headerOf(paused, 'content-encoding')) && !headerOf(paused, 'transfer-encoding');
  const length = headerOf(paused, 'content-length').trim();
  return isPlain && /^\d+$/.test(length) ? Number(length) : undefined;
}

/** The server's word beats the link's, which beats the address. */
export function nameOf(paused: Paused, wanted = ''): string {
  const disposition = headerOf(paused, 'content-disposition');
  const encoded = /filename\*\s*=\s*utf-8'[^']*'([^;\s]+)/i.exec(disposition)?.[1];
  const [, quoted, bare] = /filename\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;]+))/i.exec(disposition) ?? [];
  const named = encoded ? decode(encoded) : (quoted?.replace(/\\(.)/g, '$1') ?? bare?.trim());
  return (
    named ||
    wanted ||
    decode(
      paused.request.url
        .replace(/^\w+:\/\/[^/]*|[?#].*/gs, '')
        .split('/')
        .at(-1) ?? '',
    ) ||
    'download'
  );
}

function headerOf({ responseHeaders = [] }: Paused, wanted: string): string {
  return responseHeaders.find(({ name }) => name.toLowerCase() === wanted)?.value ?? '';
}
