// The flags of `tabyard mcp`: its own, and those of Playwright MCP, so that one can stand in for the other.
import type { JsonSchema } from '../../protocol/catalogue.ts';

const text = (description: string): JsonSchema => ({ type: 'string', description });
const integer = (description: string): JsonSchema => ({ type: 'integer', description });
const texts = (description: string): JsonSchema => ({ type: 'array', items: { type: 'string' }, description });

export const MCP_FLAGS = {
  http: { type: 'boolean', description: 'Have the daemon serve them on loopback, and print the address and token' },
  port: integer('The port for --http, which it implies'),
  tools: { type: 'string', enum: ['default', 'lean'], description: 'lean lists only the ten that most tasks need' },
  caps: texts('Further tools, with commas: vision, pdf, network, storage, devtools, testing, agent'),
  config: text('A Playwright MCP configuration file'),
  executablePath: text('The same as --browser'),
  cdpEndpoint: text('The same as --cdp'),
  viewportSize: text('WIDTHxHEIGHT for each new tab'),
  device: text('A device for each new tab, such as "iPhone 15"'),
  userAgent: text('The user agent of each new tab'),
  storageState: text('A Playwright storage state file, loaded when a session begins'),
  initScript: texts('A JavaScript file to run first in every page; may be repeated'),
  testIdAttribute: text('What getByTestId targets look at (default: data-testid)'),
  timeoutAction: integer('Milliseconds that an action waits for its element'),
  timeoutNavigation: integer('Milliseconds that a navigation may take'),
  allowedOrigins: text('Checks that the profile allows just these, which are parted by ";"'),
  blockedOrigins: text('Checks that the profile blocks these'),
  outputDir: text('Checks that the profile keeps its files there'),
  proxyServer: text('Checks that the profile has this proxy'),
} satisfies Record<string, JsonSchema>;
