import http from 'node:http';
import type { Daemon } from './daemon.ts';

/** Documented, but missing from Node's types. */
interface Agent {
  addRequest(request: Request, ...rest: unknown[]): void;
}
type Request = Omit<http.ClientRequest, 'onSocket'> & { onSocket(socket: undefined, error: unknown): void };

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
    const url = input instanceof Request ? input.url : String(input);
    if (/^\s*https?:/i.test(url)) await daemon.ask('allowUrl', url);
    return fetch(input, init);
  };
}
