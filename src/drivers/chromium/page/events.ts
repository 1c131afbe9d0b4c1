// Turns the DevTools events of a page into those of the driver.
import type { Protocol } from 'devtools-protocol';
import type { Emitter } from '../../../driver/emitter.ts';
import type { Dialog, PageEvents } from '../../../driver/page.ts';
import type { CdpSession } from '../cdp/session.ts';
import type { FrameSessions } from './sessions.ts';

export function reportEvents(sessions: FrameSessions, page: Emitter<PageEvents>): void {
  sessions.onMain((cdp) => {
    reportNavigations(cdp, sessions.mainFrameId, page);
    cdp.on('Page.javascriptDialogOpening', (event) => page.emit('dialog', dialogOf(event)));
    cdp.on('Page.javascriptDialogClosed', () => page.emit('dialogClosed'));
    cdp.on('Inspector.targetCrashed', () => page.emit('crash'));
    cdp.on('Inspector.targetReloadedAfterCrash', () => page.emit('recovered'));
    // It is deprecated for the `Browser` event, which an extension's debugger is never sent.
    cdp.on('Page.downloadWillBegin', () => page.emit('download'));
    cdp.on('Page.windowOpen', ({ url, windowFeatures: features }) =>
      page.emit('windowOpening', { url, features, anonymous: false }),
    );
    // The browser names no opener for a link that is opened with a modifier key or the middle button.
    cdp.on('Page.frameRequestedNavigation', ({ url, disposition }) => {
      if (disposition === 'newTab' || disposition === 'newWindow')
        page.emit('windowOpening', { url, features: [], anonymous: true });
    });
  });
  sessions.onEach((cdp) => {
    reportFrames(cdp, sessions.mainFrameId, page);
    reportFileChoosers(cdp, page);
  });
}

export function dialogOf({ type, message, defaultPrompt }: Protocol.Page.JavascriptDialogOpeningEvent): Dialog {
  return { kind: type, message, defaultText: defaultPrompt || undefined };
}

function reportNavigations(cdp: CdpSession, mainFrameId: string, page: Emitter<PageEvents>): void {
  let pending: { id: string; method: string; status?: number; failure?: string } | undefined;
  let isParsed = true;
  const parsed = (): void => {
    isParsed = true;
    page.emit('parsed');
  };

  cdp.on('Network.requestWillBeSent', ({ requestId, loaderId, frameId, request }) => {
    if (frameId !== mainFrameId || requestId !== loaderId) return;
    pending = { id: requestId, method: request.method };
    page.emit('navigationStarted', request.url);
  });
  cdp.on('Network.responseReceived', ({ requestId, response: { status, statusText } }) => {
    if (requestId !== pending?.id) return;
    pending.status = status;
    if (status >= 400) pending.failure = `HTTP ${status} ${statusText}`.trim();
  });
  cdp.on('Network.loadingFailed', ({ requestId, errorText, canceled }) => {
    if (requestId !== pending?.id) return;
    // Any other failure commits an error page.
    if (canceled || errorText === 'net::ERR_ABORTED') {
      pending = undefined;
      page.emit('navigationAborted');
    } else pending.failure ??= errorText;
  });
  cdp.on('Page.frameNavigated', ({ frame, type }) => {
    if (frame.id !== mainFrameId) return;
    const request = frame.loaderId === pending?.id ? pending : undefined;
    pending = undefined;
    isParsed = type === 'BackForwardCacheRestore';
    page.emit('navigated', {
      id: frame.loaderId,
      url: frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? ''),
      isErrorPage: frame.unreachableUrl !== undefined,
      status: request?.status,
      failure: request?.failure,
      wasPosted: request && request.method === 'POST',
      isRestored: isParsed,
    });
  });
  cdp.on('Page.navigatedWithinDocument', ({ frameId, url }) => {
    if (frameId === mainFrameId) page.emit('navigatedWithinDocument', url);
  });
  cdp.on('Page.domContentEventFired', parsed);
  // A load that is stopped never gets that far.
  cdp.on('Page.frameStoppedLoading', ({ frameId }) => frameId === mainFrameId && !isParsed && parsed());
}

function reportFrames(cdp: CdpSession, mainFrameId: string, page: Emitter<PageEvents>): void {
  cdp.on('Page.frameRequestedNavigation', ({ frameId, disposition }) => {
    if (frameId === mainFrameId && disposition === 'currentTab') page.emit('navigationRequested');
  });
  cdp.on('Page.frameStartedLoading', ({ frameId }) => frameId !== mainFrameId && page.emit('frameLoading', frameId));
  cdp.on('Page.frameStoppedLoading', ({ frameId }) => page.emit('frameLoaded', frameId));
  cdp.on('Page.frameDetached', ({ frameId, reason }) => reason === 'remove' && page.emit('frameLoaded', frameId));
}

function reportFileChoosers(cdp: CdpSession, page: Emitter<PageEvents>): void {
  cdp.on('Page.fileChooserOpened', ({ backendNodeId, mode }) => {
    if (backendNodeId === undefined) return page.emit('fileChooser', undefined);
    page.emit('fileChooser', {
      multiple: mode === 'selectMultiple',
      setFiles: (op, files) => cdp.send(op, 'DOM.setFileInputFiles', { files, backendNodeId }),
    });
  });
  cdp.post('Page.setInterceptFileChooserDialog', { enabled: true });
}
