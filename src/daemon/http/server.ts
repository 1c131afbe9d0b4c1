import { once } from 'node:events';
import http, { IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { refusedReceipt } from '../../protocol/receipt.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { assertToken, HttpRefusal, localAddressOf } from './guard.ts';
import { sendJson } from './json.ts';

const MAX_CONNECTIONS = 2000;
const DEADLINES = { headersTimeout: 10_000, requestTimeout: 60_000 };
const SAFE_HEADERS = new Map([
  ['cache-control', 'no-store'],
  ['referrer-policy', 'no-referrer'],
  ['x-content-type-options', 'nosniff'],
  ['x-frame-options', 'DENY'],
  ['cross-origin-resource-policy', 'same-origin'],
]);

/** What is served under one first path segment. It is reached only by requests that have passed the guard. */
export interface Route {
  /** Each route names its own, so that one which is for the person need not open to an agent's token. */
  token: string;
  serve(request: IncomingMessage, response: ServerResponse, address: URL): Promise<void>;
  upgrade?(request: IncomingMessage, socket: Duplex, head: Buffer): void;
}

/** Java's client offers HTTP/2 on every request, and Node would hand each of those to the `upgrade` listener. */
class WebSocketsOnly extends IncomingMessage {
  get upgrade(): boolean {
    return this.headers.upgrade?.toLowerCase() === 'websocket';
  }

  set upgrade(_offered: boolean) {}
}

/** An HTTP server on loopback, with no way to a route but through the checks of Host, Origin and token. */
export class GuardedServer {
  readonly routes = new Map<string, Route>();
  private readonly server = http.createServer({ ...DEADLINES, IncomingMessage: WebSocketsOnly });

  constructor(private readonly onFault: (error: unknown) => void) {
    this.server.maxConnections = MAX_CONNECTIONS;
    this.server.on('request', (request, response) => void this.serve(request, response));
    this.server.on('upgrade', (request, socket, head) => this.upgrade(request, socket, head));
  }

  /** Returns the port. For 0 the system chooses it. */
  async listen(port: number): Promise<number> {
    await once(this.server.listen(port, '127.0.0.1'), 'listening');
    return (this.server.address() as AddressInfo).port;
  }

  close(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private admit(request: IncomingMessage): { route: Route; address: URL } {
    const address = localAddressOf(request);
    const route = this.routes.get(address.pathname.split('/', 2).join('/'));
    if (!route) throw new HttpRefusal(404, 'not_found', `The paths here are ${[...this.routes.keys()].join(' and ')}.`);
    assertToken(request, address, route.token);
    return { route, address };
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      response.setHeaders(SAFE_HEADERS);
      const { route, address } = this.admit(request);
      await route.serve(request, response, address);
    } catch (error) {
      if (!(error instanceof Refusal) && !request.socket.destroyed) this.onFault(error);
      if (response.headersSent) response.destroy();
      else sendJson(response, statusOf(error), refusedReceipt('', '', Refusal.from(error)));
    }
  }

  private upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    socket.on('error', () => {});
    try {
      const { route } = this.admit(request);
      if (!route.upgrade) throw new HttpRefusal(404, 'not_found', 'There is no WebSocket here.');
      route.upgrade(request, socket, head);
    } catch (error) {
      const status = statusOf(error);
      const reply = `HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\nconnection: close\r\n\r\n`;
      socket.end(reply, () => socket.destroy());
    }
  }
}

function statusOf(error: unknown): number {
  if (error instanceof HttpRefusal) return error.status;
  return error instanceof Refusal ? 400 : 500;
}
