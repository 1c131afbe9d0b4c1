import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as OldStdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as OldHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { afterEach, beforeAll, expect, onTestFinished } from 'vitest';
import { cliPath } from '../support/home.js';
import { useYard } from '../support/yard.js';

export const profileFile = (home, name) => path.join(home.env.TABYARD_HOME, 'profiles', 'default', name);

/** What a receipt matches if it is refused with this code, for a cause that has these words. */
export const refused = (code, cause = '') => ({
  ok: false,
  refusal: { code, message: expect.stringContaining(cause) },
});

/** A yard whose daemon is up, and whose settings and approvals each test finds untouched. */
export function usePolicyYard() {
  const yard = useYard();
  yard.set = (key, value) =>
    yard.must('config set', { key, value: typeof value === 'string' ? value : JSON.stringify(value) });
  beforeAll(() => yard.must('tabs', {}, { session: 'warm-up' }));
  afterEach(() => {
    for (const name of ['settings.json', 'grants.json']) fs.rmSync(profileFile(yard.home, name), { force: true });
  });
  return yard;
}

/** A server of the running test that stands for another origin, and notes every request that reaches it. */
export async function serveStranger() {
  const seen = [];
  const server = http.createServer((request, response) => {
    seen.push(request.url);
    response
      .writeHead(200, { 'content-type': 'text/html', 'access-control-allow-origin': '*' })
      .end('<h1>Stranger</h1>');
  });
  server.on('upgrade', (request, socket) => {
    seen.push(request.url);
    socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const { port } = server.address();
  return { url: `http://localhost:${port}`, port, seen };
}

/** Resolves to `{ status, headers, body }`. Unlike `fetch`, it sends any header that it is given. */
export function send(url, { method = 'POST', headers, body } = {}) {
  return new Promise((resolve, reject) => {
    const request = http.request(url, { method, headers, agent: false }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      resolve({ status: response.statusCode, headers: response.headers, body: text && JSON.parse(text) });
    });
    request.on('error', reject).end(typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
  });
}

/** The receipt of a call made as JSON over HTTP. */
export async function post({ url, token }, body) {
  return (await send(`${url}/v1/call`, { headers: { authorization: `Bearer ${token}` }, body })).body;
}

/** An official MCP client for the running test. With a `person`, it can put questions to that function. */
export async function connectClient(home, { generation, transport, args = [], person }) {
  const isNew = generation === 'new';
  const info = { name: 'tests', version: '1' };
  const capabilities = person ? { elicitation: {} } : {};
  const client = isNew
    ? new Client(info, { capabilities, versionNegotiation: { mode: 'auto' } })
    : new OldClient(info, { capabilities });
  if (person)
    client.setRequestHandler(isNew ? 'elicitation/create' : ElicitRequestSchema, ({ params }) => person(params));
  onTestFinished(() => client.close());
  const link = await (transport === 'http' ? overHttp : overStdio)(home, isNew, args);
  await client.connect(link);
  return {
    client,
    link,
    async call(name, toolArgs = {}, { meta, ...options } = {}) {
      const params = { name, arguments: toolArgs, _meta: meta };
      const result = await (isNew ? client.callTool(params, options) : client.callTool(params, undefined, options));
      return { ok: !result.isError, text: result.content[0].text };
    },
  };
}

function overStdio({ env, dir }, isNew, args) {
  const server = { command: process.execPath, args: [cliPath, 'mcp', ...args], env, cwd: dir };
  return isNew ? new StdioClientTransport(server) : new OldStdio(server);
}

async function overHttp(home, isNew, args) {
  const { url, token } = (await home.json(['mcp', '--http', ...args])).value;
  const options = { requestInit: { headers: { authorization: `Bearer ${token}` } } };
  return isNew ? new StreamableHTTPClientTransport(new URL(url), options) : new OldHttp(new URL(url), options);
}

export const MCP_CLIENTS = ['old', 'new'].flatMap((generation) =>
  ['stdio', 'http'].map((transport) => ({ generation, transport })),
);
