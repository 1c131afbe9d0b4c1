import type { CdpSession } from '../drivers/chromium/cdp/session.ts';

export interface Frame {
  /** Base64. */
  jpeg: string;
  /** The part of the page that it shows, in CSS pixels. */
  width: number;
  height: number;
}

type Viewer = (frame: Frame) => void;

/** Without `sendLastFrame`, a busy browser can drop the very frame on which the page comes to rest. */
const SETTINGS = { format: 'jpeg', quality: 80, maxWidth: 2560, maxHeight: 2560, sendLastFrame: true } as const;

/** A DevTools session has one screencast, which films and live views share. */
const audiences = new WeakMap<CdpSession, { viewers: Set<Viewer>; stopListening(): void }>();

export function isScreencast(cdp: CdpSession): boolean {
  return audiences.has(cdp);
}

/** Gives `viewer` each new picture of a tab. Returns the way to stop; the last viewer's ends the screencast. */
export function watchScreen(cdp: CdpSession, viewer: Viewer): () => void {
  const audience = audiences.get(cdp) ?? start(cdp);
  audience.viewers.add(viewer);
  return () => {
    if (!audience.viewers.delete(viewer) || audience.viewers.size > 0) return;
    audiences.delete(cdp);
    audience.stopListening();
    cdp.post('Page.stopScreencast');
  };
}

function start(cdp: CdpSession) {
  const viewers = new Set<Viewer>();
  const stopListening = cdp.on('Page.screencastFrame', ({ data, metadata, sessionId }) => {
    cdp.post('Page.screencastFrameAck', { sessionId });
    const scale = metadata.pageScaleFactor || 1;
    const frame = { jpeg: data, width: metadata.deviceWidth / scale, height: metadata.deviceHeight / scale };
    for (const viewer of viewers) viewer(frame);
  });
  const audience = { viewers, stopListening };
  audiences.set(cdp, audience);
  cdp.post('Page.startScreencast', SETTINGS);
  return audience;
}
