import { Refusal } from '../../protocol/refusal.ts';
import type { CdpCall } from '../messages.ts';

/** The profile's policy, as far as it bears on DevTools calls. Each method throws a refusal, or lets the call go on. */
export interface Guard {
  allowUrl(url: string): void;
  /** Gives the path that the browser is to read. */
  allowUpload(file: string): Promise<string>;
  allowCookies(): Promise<void>;
}

const words = (list: string): ReadonlySet<string> => new Set(list.split(' '));

/** The domains whose commands stay within one tab. Any other, including those that Chrome adds later, is refused. */
const TAB_DOMAINS = words(
  'Accessibility Animation Audits CSS Console DOM DOMDebugger DOMSnapshot Debugger DeviceOrientation Emulation ' +
    'EventBreakpoints Fetch HeapProfiler IO Input Inspector LayerTree Log Media Network Overlay Page Performance ' +
    'PerformanceTimeline Profiler Runtime Schema WebAudio WebAuthn WebMCP',
);

/** The commands of those domains that reach further. A crash takes along every tab in the same process. */
const BROWSER_WIDE = words(
  'Emulation.addScreen Emulation.removeScreen Emulation.setPrimaryScreen Emulation.updateScreen ' +
    'Network.clearBrowserCache Network.clearBrowserCookies Network.deleteDeviceBoundSession ' +
    'Page.crash Page.setDownloadBehavior Page.setRPHRegistrationMode',
);

const COOKIE_COMMANDS = words(
  'Network.getAllCookies Network.getCookies Network.setCookie Network.setCookies Network.deleteCookies Page.deleteCookie',
);
const URL_COMMANDS = words('Page.navigate Network.loadNetworkResource Fetch.continueRequest');

/**
 * The browser keeps one viewport for a tab, but has each DevTools session restore its own idea of it when it has taken
 * a screenshot, and when it detaches. So these go through the session that set the viewport in the first place.
 */
export const VIEWPORT_COMMANDS = words(
  'Emulation.setDeviceMetricsOverride Emulation.clearDeviceMetricsOverride Page.captureScreenshot',
);

export function browserWide(method: string): Refusal {
  return new Refusal('denied', `${method} reaches beyond this session’s tabs, in a browser that others share.`);
}

/** Refuses what a program may not send to a tab. Returns a promise only where the call must wait for it. */
export function checkTabCall({ method, params = {} }: CdpCall, guard: Guard): Promise<void> | undefined {
  if (!TAB_DOMAINS.has(method.replace(/\..*/s, '')) || BROWSER_WIDE.has(method)) throw browserWide(method);
  if (URL_COMMANDS.has(method) && params.url !== undefined) guard.allowUrl(String(params.url));
  if (COOKIE_COMMANDS.has(method)) return guard.allowCookies();
  if (method === 'DOM.setFileInputFiles') return allowFiles(params, guard);
  const dragged = method === 'Input.dispatchDragEvent' ? (params.data as Carrier | undefined) : undefined;
  return dragged?.files?.length ? allowFiles(dragged, guard) : undefined;
}

interface Carrier {
  files?: string[];
}

async function allowFiles(carrier: Carrier, guard: Guard): Promise<void> {
  carrier.files = await Promise.all((carrier.files ?? []).map((file) => guard.allowUpload(file)));
}
