import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from '../../drivers/chromium/cdp/session.ts';
import type { Operation } from '../../protocol/operation.ts';
import type { TabState } from '../state.ts';

export interface Screen {
  /** In CSS pixels, whatever the browser's zoom. */
  width: number;
  height: number;
  scale?: number;
  mobile?: boolean;
}

export interface Pretence {
  /** `media` is the type, and every other key a media feature. */
  media?: Record<string, string>;
  userAgent?: string;
  touch?: boolean;
  geolocation?: Protocol.Emulation.SetGeolocationOverrideRequest;
}

/** What one tab pretends about its device. */
export class Emulation {
  private readonly sessions = new Set<CdpSession>();

  constructor(
    private readonly state: TabState,
    readonly pretence: Pretence,
    screen: Screen | undefined,
  ) {
    if (screen) state.cdp.post('Emulation.setDeviceMetricsOverride', metricsOf(screen, 1));
  }

  /** A frame in another process has to be told by itself. */
  follow(cdp: CdpSession): void {
    this.sessions.add(cdp);
    cdp.onClose(() => this.sessions.delete(cdp));
    tell(cdp, this.pretence);
  }

  async change(op: Operation, changes: Pretence): Promise<void> {
    Object.assign(this.pretence, changes);
    for (const cdp of this.sessions) tell(cdp, changes);
    // Calls are answered in order.
    await this.state.answer(op, (inner) => this.state.cdp.send(inner, 'Page.getLayoutMetrics'));
  }

  async setScreen(op: Operation, screen: Screen): Promise<void> {
    const { state } = this;
    const { cssVisualViewport } = await state.answer(op, (inner) => state.cdp.send(inner, 'Page.getLayoutMetrics'));
    const metrics = metricsOf(screen, cssVisualViewport.zoom ?? 1);
    await state.answer(op, (inner) => state.cdp.send(inner, 'Emulation.setDeviceMetricsOverride', metrics));
  }
}

/** The browser applies its zoom on top of these, except on a mobile screen. */
function metricsOf(
  { scale = 1, mobile = false, ...css }: Screen,
  browserZoom: number,
): Protocol.Emulation.SetDeviceMetricsOverrideRequest {
  const zoom = mobile ? 1 : browserZoom;
  const [width, height] = [Math.round(css.width * zoom), Math.round(css.height * zoom)];
  return { width, height, screenWidth: width, screenHeight: height, deviceScaleFactor: scale / zoom, mobile };
}

function tell(cdp: CdpSession, { media, userAgent, touch, geolocation }: Pretence): void {
  if (media) {
    const features = Object.entries(media).flatMap(([name, value]) => (name === 'media' ? [] : { name, value }));
    cdp.post('Emulation.setEmulatedMedia', { media: media.media ?? '', features });
  }
  if (userAgent !== undefined) {
    cdp.post('Emulation.setUserAgentOverride', {
      userAgent,
      userAgentMetadata: userAgent ? hintsOf(userAgent) : undefined,
    });
  }
  if (touch !== undefined) cdp.post('Emulation.setTouchEmulationEnabled', { enabled: touch });
  if (geolocation?.latitude !== undefined) cdp.post('Emulation.setGeolocationOverride', geolocation);
  else if (geolocation) cdp.post('Emulation.clearGeolocationOverride');
}

const PLATFORMS = Object.entries({
  Android: /Android/,
  iOS: /iPhone|iPad/,
  Windows: /Windows/,
  macOS: /Macintosh/,
  Linux: /Linux/,
});

/** Sites also choose their mobile pages by client hints, which an overridden user agent would leave empty. */
function hintsOf(userAgent: string): Protocol.Emulation.UserAgentMetadata {
  const platform = PLATFORMS.find(([, sign]) => sign.test(userAgent))?.[0] ?? '';
  return { platform, mobile: userAgent.includes('Mobile'), platformVersion: '', architecture: '', model: '' };
}
