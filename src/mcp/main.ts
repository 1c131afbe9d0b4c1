import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { type ConnectOptions, connect } from '../client/index.ts';
import { newSessionName, sessionOfHost, sessionOfRequest } from '../protocol/identity.ts';
import type { CallOptions } from '../protocol/request.ts';
import { createServer } from './server.ts';

export { type HttpHandler, httpHandler } from './http.ts';
export type { Backend } from './server.ts';

/** Serves MCP on standard input and output, until the input ends. */
export function serve(options: ConnectOptions, defaults: CallOptions): void {
  const named = options.session || process.env.TABYARD_SESSION;
  const ofHost = sessionOfHost(process.env);
  const ofProcess = newSessionName('mcp');
  const client = connect({ ...options, bindSession: ofProcess });
  const defaultsFor = (meta?: Record<string, unknown>): CallOptions => ({
    ...defaults,
    session: named || sessionOfRequest(meta) || ofHost || ofProcess,
  });
  serveStdio(() => createServer(client, defaultsFor), {
    onerror: (error) => console.error(`tabyard mcp: ${error.message}`),
  });
}
