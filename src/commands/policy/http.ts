import { z } from 'zod';
import { type CommandSet, defineCommand } from '../define.ts';
import { managing } from './common.ts';

const common = { ...managing, topic: 'Runtime', readOnly: false };

const start = defineCommand({
  ...common,
  name: 'http start',
  summary: 'Serve the commands as JSON, and MCP, on a loopback port',
  details: 'It prints the address and the token, which both stay until http stop. Callers work in this folder.',
  examples: ['http start', 'http start --port 8931'],
  args: z.object({ port: z.number().int().min(0).max(65_535).optional().describe('Default: the last one, or any') }),
  runs: 'at once',
  result: z.object({ url: z.string(), token: z.string() }),
  async run({ op, runtime: { endpoint, cwd, wishes } }, { port }) {
    const value = await op.race(endpoint.open({ port, cwd, wishes }));
    const lines = [`MCP: ${value.url}/mcp`, `JSON: POST ${value.url}/v1/call`, `Authorization: Bearer ${value.token}`];
    return { text: lines.join('\n'), value };
  },
});

const stop = defineCommand({
  ...common,
  name: 'http stop',
  summary: 'Close the HTTP endpoint, and forget its token',
  examples: ['http stop'],
  args: z.object({}),
  async run({ op, runtime }) {
    await op.race(runtime.endpoint.close());
    return { text: 'the HTTP endpoint is closed' };
  },
});

export default { commands: [start, stop], tools: [] } satisfies CommandSet;
