import { once } from 'node:events';
import fs from 'node:fs/promises';
import http, { IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { errorCode, errorMessage } from '../../platform/errors.ts';
import { refusedReceipt } from '../../protocol/receipt.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { type Authenticator, authenticate, HttpRefusal, localAddressOf } from './guard.ts';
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
export interface Route<Access = unknown> {
  serve(request: IncomingMessage, response: ServerResponse, address: URL, access: Access): Promise<void>;
  upgrade?(request: IncomingMessage, socket: Duplex, head: Buffer, access: Access): Promise<void>;
}

/** A file of the package, or a text, which is the same for everybody and so needs no token. */
export type Asset = { type: string } & ({ file: string } | { text: string });

/** Java's client offers HTTP/2 on every request, and Node would hand each of those to the `upgrade` listener. */
class WebSocketsOnly extends IncomingMessage {
  get upgrade(): boolean {
    return this.headers.upgrade?.toLowerCase() === 'websocket';
  }

  set upgrade(_offered: boolean) {}
}

/** An HTTP server with no way to a route but through the checks of Host, Origin and token. */
export class GuardedServer<Access = unknown> {
  readonly routes = new Map<string, Route<Access>>();
  /** The origins under which it may be called, beside its loopback ones. */
  furtherOrigins = (): string[] => [];
  /** The HTML for a person whose browser is refused with this status, if there is one. */
  refusalPage = (_status: number): string | undefined => undefined;
  private readonly server = http.createServer({ ...DEADLINES, IncomingMessage: WebSocketsOnly });

  constructor(
    private readonly authenticator: Authenticator<Access>,
    private readonly onFault: (error: unknown) => void,
    private readonly assets = new Map<string, Asset>(),
  ) {
    this.server.maxConnections = MAX_CONNECTIONS;
    this.server.on('request', (request, response) => void this.serve(request, response));
    this.server.on('upgrade', (request, socket, head) => void this.upgrade(request, socket, head));
  }

  /** Returns the port. For 0 the system chooses it. */
  async listen(port: number, host = '127.0.0.1'): Promise<number> {
    const listen = async () => once(this.server.listen(port, host), 'listening');
    await listen().catch((error) => {
      const cause = errorCode(error) === 'EADDRINUSE' ? 'another program uses it' : errorMessage(error);
      throw new Refusal('unsupported', `Port ${port} cannot be opened: ${cause}.`, 'name another with --port');
    });
    return (this.server.address() as AddressInfo).port;
  }

  close(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  /** The token comes first, so that a stranger does not even learn which paths there are. */
  private add(request: IncomingMessage, address: URL): { route: Route<Access>; access: Access } {
    const access = authenticate(request, address, this.authenticator);
    const route = this.routes.get(address.pathname.split('/', 2).join('/'));
    if (!route) throw new HttpRefusal(404, 'not_found', `The paths here are ${[...this.routes.keys()].join(' and ')}.`);
    return { route, access };
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      response.setHeaders(SAFE_HEADERS);
      const address = localAddressOf(request, this.furtherOrigins());
      const asset = request.method === 'GET' ? this.assets.get(address.pathname) : undefined;
      if (asset) return await sendAsset(response, asset);
      const { route, access } = this.add(request, address);
      await route.serve(request, response, address, access);
    } catch (error) {
      if (!(error instanceof Refusal) && !request.socket.destroyed) this.onFault(error);
      if (response.headersSent) response.destroy();
      else sendRefusal(response, error, this.refusalPage(statusOf(error)));
    }
  }

  private async upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    socket.on('error', () => {});
    try {
      const { route, access } = this.add(request, localAddressOf(request, this.furtherOrigins()));
      if (!route.upgrade) throw new HttpRefusal(404, 'not_found', 'There is no WebSocket here.');
      await route.upgrade(request, socket, head, access);
    } catch (error) {
      if (!(error instanceof Refusal)) this.onFault(error);
      const status = statusOf(error);
      const reply = `HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\nconnection: close\r\n\r\n`;
      socket.end(reply, () => socket.destroy());
    }
  }
}

async function sendAsset(response: ServerResponse, asset: Asset): Promise<void> {
  const content = 'file' in asset ? await fs.readFile(asset.file) : asset.text;
  response.writeHead(200, { 'content-type': asset.type }).end(content);
}

/** A person who follows an old link is told in words, and a program by a receipt. */
function sendRefusal(response: ServerResponse, error: unknown, page: string | undefined): void {
  const receipt = refusedReceipt('', '', Refusal.from(error));
  const type = `${page ? 'text/html' : 'text/plain'}; charset=utf-8`;
  if (!response.req.headers.accept?.startsWith('text/html')) sendJson(response, statusOf(error), receipt);
  else response.writeHead(statusOf(error), { 'content-type': type }).end(page ?? receipt.text);
}

function statusOf(error: unknown): number {
  if (error instanceof HttpRefusal) return error.status;
  return error instanceof Refusal ? 400 : 500;
}
