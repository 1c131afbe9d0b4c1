import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';
import { cliPath } from './home.js';

/** Starts `tabyard mcp` for the running test, with the official client of the `new` or the `old` protocol revisions. */
export async function connectMcp(home, { generation = 'new', args = [], env } = {}) {
  const isNew = generation === 'new';
  const info = { name: 'tests', version: '1' };
  const server = {
    command: process.execPath,
    args: [cliPath, 'mcp', ...args],
    env: { ...home.env, ...env },
    cwd: home.dir,
  };
  const client = isNew ? new Client(info, { versionNegotiation: { mode: 'auto' } }) : new OldClient(info);
  onTestFinished(() => client.close());
  await client.connect(isNew ? new StdioClientTransport(server) : new OldTransport(server));
  return {
    client,
    /** Resolves to the tool's result, with `ok` and its `text` added. */
    async call(name, toolArgs = {}, { meta, signal } = {}) {
      const params = { name, arguments: toolArgs, _meta: meta };
      const result = await (isNew
        ? client.callTool(params, { signal })
        : client.callTool(params, undefined, { signal }));
      const texts = result.content.filter(({ type }) => type === 'text').map(({ text }) => text);
      return { ...result, ok: !result.isError, text: texts.join('\n') };
    },
  };
}
