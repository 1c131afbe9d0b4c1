// The script of the MCP Apps card, which a chat shows for `browser_handoff`. It talks to nobody but its host.
import { CARD_LINK_KEY } from '../protocol/dashboard.ts';

const APPS_REVISION = '2026-01-26';
const INITIALIZE = 1;
const METHOD_NOT_FOUND = { code: -32601, message: 'Method not found' };

interface HostMessage {
  id?: number | string;
  method?: string;
  params?: { theme?: string; arguments?: { message?: string }; _meta?: Record<string, unknown> };
  result?: { hostContext?: { theme?: string }; hostCapabilities?: { openLinks?: object }; isError?: boolean };
  error?: object;
}

const part = (selector: string): HTMLElement => document.querySelector(selector) as HTMLElement;
const tell = (message: object): void => parent.postMessage({ jsonrpc: '2.0', ...message }, '*');
let lastId = INITIALIZE;

function useTheme(theme: string | undefined): void {
  if (theme) document.documentElement.style.colorScheme = theme;
}

function offer(url: unknown): void {
  part('main').hidden = typeof url !== 'string';
  part('code').textContent = String(url);
  part('button').onclick = () => tell({ id: ++lastId, method: 'ui/open-link', params: { url } });
}

function begin({ hostContext, hostCapabilities }: NonNullable<HostMessage['result']>): void {
  useTheme(hostContext?.theme);
  part(hostCapabilities?.openLinks ? 'button' : 'code').hidden = false;
  tell({ method: 'ui/notifications/initialized' });
  const report = (): void =>
    tell({ method: 'ui/notifications/size-changed', params: { height: document.body.offsetHeight } });
  new ResizeObserver(report).observe(document.body);
}

addEventListener('message', ({ source, data }: MessageEvent<HostMessage>) => {
  if (source !== parent) return;
  const { id, method, params, result, error } = data;
  if (id === INITIALIZE && result) begin(result);
  // Only the link is asked for after that, and a host may decline to open one on loopback.
  else if (error || result?.isError) part('code').hidden = false;
  else if (method === 'ui/notifications/tool-input' && params?.arguments?.message)
    part('p').textContent = params.arguments.message;
  else if (method === 'ui/notifications/tool-result') offer(params?._meta?.[CARD_LINK_KEY]);
  else if (method === 'ui/notifications/host-context-changed') useTheme(params?.theme);
  else if (method === 'ui/resource-teardown' || method === 'ping') tell({ id, result: {} });
  else if (method && id !== undefined) tell({ id, error: METHOD_NOT_FOUND });
});

tell({
  id: INITIALIZE,
  method: 'ui/initialize',
  params: {
    appInfo: { name: 'tabyard', version: VERSION },
    appCapabilities: { availableDisplayModes: ['inline'] },
    protocolVersion: APPS_REVISION,
  },
});
