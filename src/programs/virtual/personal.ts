import { Refusal } from '../../protocol/refusal.ts';

/** What Playwright needs to see and drive pages. The usual checks on addresses, files and cookies come on top. */
const METHODS: Record<string, string> = {
  Browser: 'cancelDownload getVersion',
  DOM: 'describeNode getBoxModel getContentQuads getDocument getFrameOwner resolveNode scrollIntoViewIfNeeded setFileInputFiles',
  Emulation:
    'clearDeviceMetricsOverride setDefaultBackgroundColorOverride setDeviceMetricsOverride setEmulatedMedia setFocusEmulationEnabled',
  Fetch: 'continueRequest continueWithAuth disable enable failRequest fulfillRequest',
  IO: 'close read',
  Input: 'dispatchDragEvent dispatchKeyEvent dispatchMouseEvent dispatchTouchEvent insertText setInterceptDrags',
  Log: 'enable',
  Network:
    'disable emulateNetworkConditions enable getRequestPostData getResponseBody setCacheDisabled setExtraHTTPHeaders',
  Page:
    'addScriptToEvaluateOnNewDocument bringToFront captureScreenshot close createIsolatedWorld enable getFrameTree ' +
    'getLayoutMetrics getNavigationHistory handleJavaScriptDialog navigate navigateToHistoryEntry printToPDF reload ' +
    'removeScriptToEvaluateOnNewDocument setInterceptFileChooserDialog setLifecycleEventsEnabled stopLoading',
  Runtime:
    'addBinding callFunctionOn enable evaluate getProperties releaseObject removeBinding runIfWaitingForDebugger',
  Storage: 'getCookies',
  Target:
    'attachToBrowserTarget attachToTarget closeTarget createTarget detachFromTarget getTargetInfo getTargets setAutoAttach',
};

const ALLOWED: ReadonlySet<string> = new Set(
  Object.entries(METHODS).flatMap(([domain, names]) => names.split(' ').map((name) => `${domain}.${name}`)),
);

/** In a person's own browser, a method is refused unless it is listed, whatever the policy says. */
export function checkPersonalCall(method: string): void {
  if (ALLOWED.has(method)) return;
  throw new Refusal(
    'denied',
    `${method} is not among the DevTools methods that programs may use in a person’s browser.`,
  );
}
