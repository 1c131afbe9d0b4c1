import http from 'node:http';
import type { Daemon } from './daemon.ts';

const MAX_REDIRECTS = 20;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const CREDENTIALS = ['authorization', 'proxy-authorization', 'cookie'];

/** What Node's types leave out of an agent. */
interface Agent {
  addRequest(request: QueuedRequest, ...rest: unknown[]): void;
}
type QueuedRequest = Omit<http.ClientRequest, 'onSocket'> & { onSocket(socket: undefined, error: unknown): void };

/**
 * Holds to the profile's origin rules the requests that do not go through the browser. Playwright's (`page.request`,
 * `route.fetch`) all pass through an HTTP agent, once for each redirect.
 */
export function guardRequests(daemon: Daemon): void {
  const agent = http.Agent.prototype as unknown as Agent;
  const { addRequest } = agent;
  agent.addRequest = function (request, ...rest) {
    const url = `${request.protocol}//${request.getHeader('host')}${request.path}`;
    daemon
      .ask('allowUrl', url)
      .then(() => addRequest.call(this, request, ...rest))
      .catch((error) => request.onSocket(undefined, error));
  };

  const { fetch } = globalThis;
  globalThis.fetch = async (input, init) => {
    let request = new Request(input, init);
    // `fetch` would follow a redirect without a word.
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      if (request.url.startsWith('http')) await daemon.ask('allowUrl', request.url);
      if (request.redirect !== 'follow') return fetch(request);
      const response = await fetch(request.clone(), { redirect: 'manual' });
      const location = REDIRECTS.has(response.status) ? response.headers.get('location') : null;
      if (location === null) return response;
      await response.body?.cancel();
      request = await redirected(request, response.status, new URL(location, request.url));
    }
    throw new TypeError(`fetch was redirected more than ${MAX_REDIRECTS} times.`);
  };
}

/** The next request, by the rules of the Fetch standard. */
async function redirected(request: Request, status: number, url: URL): Promise<Request> {
  if (!url.protocol.startsWith('http')) throw new TypeError(`fetch was redirected to a ${url.protocol} address.`);
  const { method, signal } = request;
  const headers = new Headers(request.headers);
  if (url.origin !== new URL(request.url).origin) for (const name of CREDENTIALS) headers.delete(name);
  const becomesGet = status === 303 ? method !== 'HEAD' : status < 303 && method === 'POST';
  if (!becomesGet) return new Request(url, { method, headers, signal, body: request.body && (await request.blob()) });
  for (const name of [...headers.keys()]) if (name.startsWith('content-')) headers.delete(name);
  return new Request(url, { headers, signal });
}
