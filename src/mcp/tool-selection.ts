import catalogue from 'tabyard:catalogue';
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import { quoted } from '../parsers/argument-values.ts';
import type { ToolEntry } from '../protocol/catalogue.ts';
import { nearest } from '../text/nearest.ts';

/** Which tools a server lists. It is fixed when the server starts. */
export interface ToolSelection {
  lean?: boolean;
  caps?: string[];
}

/** Most tasks need no more than these. */
const LEAN = /^browser_(navigate|snapshot|find|read|click|type|select_option|press_key|handle_dialog|tabs)$/;

/** Names from earlier versions of Playwright MCP, which are answered and not listed. */
const FORMER_NAMES = new Map([['browser_run_code', 'browser_run_code_unsafe']]);

export function toolsIn({ lean, caps = [] }: ToolSelection): ToolEntry[] {
  return catalogue.tools.filter(({ name, capability }) =>
    capability ? caps.includes(capability) : !lean || LEAN.test(name),
  );
}

/** The daemon would also run a command by its own name, such as `stop`, which no tool offers. */
export function toolNamed(offered: ToolEntry[], given: string): ToolEntry {
  const name = FORMER_NAMES.get(given) ?? given;
  const tool = offered.find((entry) => entry.name === name);
  if (tool) return tool;
  const unlisted = catalogue.tools.find((entry) => entry.name === name);
  const flag = unlisted?.capability ? `with --caps ${unlisted.capability}` : 'without --tools lean';
  const close = nearest(
    name,
    offered.map((entry) => entry.name),
  );
  const advice = unlisted
    ? ` The server offers it when it is started ${flag}.`
    : close
      ? ` Did you mean ${close}?`
      : '';
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${quoted(name)}.${advice}`);
}
