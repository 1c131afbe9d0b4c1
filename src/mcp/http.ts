import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  isLegacyRequest,
  type Server,
  WebStandardStreamableHTTPServerTransport as Transport,
} from '@modelcontextprotocol/server';
import { optionsInQuery } from '../protocol/endpoint-query.ts';
import { sessionFor, sessionOfRequest } from '../protocol/identity.ts';
import { LIMITS } from '../protocol/limits.ts';
import { type Backend, createServer } from './server.ts';

const SESSION_NOT_FOUND = { jsonrpc: '2.0', id: null, error: { code: -32001, message: 'Session not found' } };

/** Takes a request that has passed the guard, with its body read. */
export type HttpHandler = (request: IncomingMessage, response: ServerResponse, body: unknown) => Promise<void>;

/** Serves both generations of Streamable HTTP at one address. */
export function httpHandler(backend: Backend): HttpHandler {
  const modern = createMcpHandler(({ requestInfo }) => serverFor(backend, requestInfo), { legacy: 'reject' });
  const legacy = new LegacySessions(backend);
  return toNodeHandler({
    async fetch(request, options) {
      const isLegacy = await isLegacyRequest(request, options?.parsedBody);
      return isLegacy ? legacy.serve(request, options?.parsedBody) : modern.fetch(request, options);
    },
  });
}

function serverFor(backend: Backend, request: Request | undefined, ofConnection?: string): Server {
  const query = request ? new URL(request.url).searchParams : new URLSearchParams();
  const defaults = optionsInQuery(query);
  const selection = { lean: query.get('tools') === 'lean', caps: query.get('caps')?.split(',') };
  return createServer(backend, selection, (_, meta) => ({
    ...defaults,
    session: defaults.session || sessionOfRequest(meta) || ofConnection,
  }));
}

/** Before the 2026 revision, cancelling and asking the person both need a session of the transport. */
class LegacySessions {
  /** The least recently used comes first. */
  private readonly transports = new Map<string, Transport>();

  constructor(private readonly backend: Backend) {}

  async serve(request: Request, parsedBody: unknown): Promise<Response> {
    const id = request.headers.get('mcp-session-id');
    const transport = id === null ? await this.begin(request) : this.transports.get(id);
    if (!transport) return Response.json(SESSION_NOT_FOUND, { status: 404 });
    if (id !== null) this.remember(id, transport);
    return transport.handleRequest(request, { parsedBody });
  }

  private async begin(request: Request): Promise<Transport> {
    const id = randomUUID();
    const session = sessionFor('http', id);
    const transport: Transport = new Transport({
      sessionIdGenerator: () => id,
      onsessioninitialized: () => this.remember(id, transport),
      onsessionclosed: async () => {
        this.transports.delete(id);
        await this.backend.call({ command: 'session end', args: { name: session }, session });
      },
    });
    await serverFor(this.backend, request, session).connect(transport);
    return transport;
  }

  /** Most clients leave without a word. One that is forgotten here begins again, as the protocol has it. */
  private remember(id: string, transport: Transport): void {
    this.transports.delete(id);
    const [oldest] = this.transports.set(id, transport);
    if (!oldest || this.transports.size <= LIMITS.sessions) return;
    this.transports.delete(oldest[0]);
    void oldest[1].close();
  }
}
