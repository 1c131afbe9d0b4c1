import type { Environment } from '../platform/paths.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { Remote } from '../protocol/wire.ts';

export interface RemoteOptions {
  /** A DevTools endpoint to attach to: a port, or an HTTP or WebSocket URL. Default: `TABYARD_CDP`. */
  cdp?: string | number | undefined;
  /** Headers for that endpoint, each as `Name: value`. Default: the lines of `TABYARD_CDP_HEADERS`. */
  cdpHeader?: string[] | undefined;
  /** The URL of a Selenium Grid that gives each session a browser. Default: `TABYARD_GRID`. */
  grid?: string | undefined;
}

const HEADER = /^([\w!#$%&'*+.^`|~-]+):[ \t]*([\t -~]*)$/;

/** Options beat the environment as a whole, so that `--grid` also works where `TABYARD_CDP` is set. */
export function remoteFrom(options: RemoteOptions, env: Environment): Remote | undefined {
  const isChosen = options.cdp !== undefined || options.grid !== undefined;
  const { cdp, grid } = isChosen ? options : { cdp: env.TABYARD_CDP || undefined, grid: env.TABYARD_GRID || undefined };
  if (cdp !== undefined && grid !== undefined) throw invalid('Name a DevTools endpoint or a grid, not both.');
  if (cdp === undefined && options.cdpHeader?.length) throw invalid('--cdp-header needs --cdp.');
  if (grid !== undefined) return { kind: 'grid', url: urlFrom(grid, /^https?:$/, 'A grid is named by an HTTP URL') };
  if (cdp === undefined) return undefined;
  const address = /^\d+$/.test(String(cdp)) ? `127.0.0.1:${cdp}` : String(cdp);
  const url = urlFrom(address, /^(http|ws)s?:$/, 'A DevTools endpoint is a port, or an HTTP or WebSocket URL');
  const lines = options.cdpHeader ?? env.TABYARD_CDP_HEADERS?.split(/\r?\n/).filter(Boolean) ?? [];
  return { kind: 'cdp', url, headers: Object.fromEntries(lines.map(headerFrom)) };
}

/** What was given is not quoted, since it may hold a key. */
function urlFrom(given: string, schemes: RegExp, rule: string): string {
  const text = /^[^/]+:\d+(\/|$)/.test(given) ? `http://${given}` : given;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && schemes.test(url.protocol) && url.port !== '0') return url.href;
  throw invalid(`${rule}, such as http://127.0.0.1:9222.`);
}

function headerFrom(line: string): [string, string] {
  const [, name, value = ''] = HEADER.exec(line.trim()) ?? [];
  if (name) return [name.toLowerCase(), value];
  throw invalid('A header for the endpoint is written "Name: value", in ASCII.');
}

function invalid(message: string): Refusal {
  return new Refusal('invalid_arguments', message);
}
