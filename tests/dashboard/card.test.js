import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, onTestFinished, test } from 'vitest';
import { cliPath } from '../support/home.js';
import { connectMcp } from '../support/mcp.js';
import { useYard } from '../support/yard.js';

const yard = useYard();
const handoffOf = async (client) => (await client.listTools()).tools.find(({ name }) => name === 'browser_handoff');

test('a host without MCP Apps gets a short listing, and no card', async () => {
  const tool = await handoffOf((await connectMcp(yard.home)).client);
  expect(tool).not.toHaveProperty('_meta');
  expect(countTokens(JSON.stringify(tool))).toBeLessThan(70);
});

test('a host with MCP Apps gets a card that opens the link', async () => {
  const capabilities = { extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } } };
  const client = new Client({ name: 'tests', version: '1' }, { capabilities });
  onTestFinished(() => client.close());
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [cliPath, 'mcp'], env: yard.home.env }),
  );
  const { contents } = await client.readResource({ uri: (await handoffOf(client))._meta.ui.resourceUri });
  await yard.open('<h1>Sign in</h1>');
  const input = { arguments: { message: '<i>Please</i> sign in', session: yard.session } };
  const result = await client.callTool({ name: 'browser_handoff', ...input });

  await yard.open(`<iframe id="card" sandbox="allow-scripts" width="600"></iframe><script>
    const tell = (message) => card.contentWindow.postMessage({ jsonrpc: '2.0', ...message }, '*');
    onmessage = ({ data: { id, method, params } }) => {
      if (method === 'ui/initialize') tell({ id, result: { hostCapabilities: { openLinks: {} } } });
      if (method === 'ui/open-link') log(params.url);
      if (method !== 'ui/notifications/initialized') return;
      tell({ method: 'ui/notifications/tool-input', params: ${JSON.stringify(input)} });
      tell({ method: 'ui/notifications/tool-result', params: ${JSON.stringify(result)} });
    };
    card.srcdoc = ${JSON.stringify(contents[0].text).replaceAll('<', '\\u003c')};
  </script>`);
  await yard.must('click', { target: 'button "Open the tab"' }, { timeout: 20_000 });
  expect(await yard.site.logged()).toEqual(result.content[0].text.match(/http:\S+/g));
  expect((await yard.must('snapshot')).text).toContain('<i>Please</i> sign in');
});
