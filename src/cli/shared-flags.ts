import type { ConnectOptions } from '../client/index.ts';
import type { JsonSchema } from '../protocol/catalogue.ts';
import { Refusal } from '../protocol/refusal.ts';
import { type CallOptions, DEFAULT_BUDGET_TOKENS, DEFAULT_TIMEOUT_MS } from '../protocol/request.ts';

export interface SharedOptions extends CallOptions {
  profile?: string;
  json?: boolean;
  browser?: string;
  headed?: boolean;
  headless?: boolean;
  cdp?: string;
  cdpHeader?: string[];
  grid?: string;
  stdin?: boolean;
  file?: string;
}

/** The flags that every command takes. */
export const SHARED_FLAGS: Record<keyof SharedOptions, JsonSchema> = {
  session: { type: 'string', description: "Whose tabs to use (default: TABYARD_SESSION, or the calling chat's own)" },
  profile: { type: 'string', description: 'Which browser and logins to use (default: TABYARD_PROFILE, or "default")' },
  tab: { type: 'string', description: "The tab to act on, in place of the session's current one" },
  json: { type: 'boolean', description: 'Print the whole receipt as JSON' },
  timeout: { type: 'integer', description: 'Milliseconds that the call may take', default: DEFAULT_TIMEOUT_MS },
  budget: {
    type: 'integer',
    description: 'Tokens that the reply may take, or 0 for no limit',
    default: DEFAULT_BUDGET_TOKENS,
  },
  requestId: { type: 'string', description: 'A call in a session that is repeated under one id runs only once' },
  once: { type: 'string', description: 'A call that is repeated under one key, in any session, runs only once' },
  browser: { type: 'string', description: 'The name or executable of the browser, should one have to be started' },
  headed: { type: 'boolean', description: 'Start the browser with a window' },
  headless: { type: 'boolean', description: 'Start the browser without a window' },
  cdp: { type: 'string', description: 'Attach to the browser at this DevTools port or URL (default: TABYARD_CDP)' },
  cdpHeader: { type: 'array', items: { type: 'string' }, description: 'A header for that endpoint, as "Name: value"' },
  grid: { type: 'string', description: 'Give each session a browser from this Selenium Grid (default: TABYARD_GRID)' },
  isolated: { type: 'boolean', description: 'Give a new session throw-away cookies of its own' },
  stdin: { type: 'boolean', description: "Take the command's text from standard input" },
  file: { type: 'string', description: "Take the command's text from a file" },
};

export function connectOptions({
  profile,
  browser,
  headed,
  headless,
  isolated,
  session,
  cdp,
  cdpHeader,
  grid,
}: SharedOptions): ConnectOptions {
  if (headed !== undefined && headed === headless) {
    throw new Refusal('invalid_arguments', '--headed and --headless contradict each other.');
  }
  return {
    profile,
    browser,
    isolated,
    session,
    cdp,
    cdpHeader,
    grid,
    headless: headed === undefined ? headless : !headed,
  };
}
