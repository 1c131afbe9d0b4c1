import type { Protocol } from 'devtools-protocol';
import type { Emulation, EmulationSettings } from '../../../driver/capabilities.ts';
import type { Screen } from '../../../driver/screen.ts';
import { inBackground } from '../../../protocol/operation.ts';
import type { CdpSession } from '../cdp/session.ts';
import type { FrameSessions } from './sessions.ts';

const CHANGE_LIMIT_MS = 60_000;

/** What a page is told about its device. A frame in another process has to be told by itself. */
export class ChromiumEmulation implements Emulation {
  readonly settings: EmulationSettings = {};

  constructor(private readonly sessions: FrameSessions) {
    sessions.onEach((cdp) => tell(cdp, this.settings));
  }

  async change(changes: EmulationSettings): Promise<void> {
    const { sessions } = this;
    Object.assign(this.settings, changes);
    if (!sessions.isStarted) return;
    void sessions.everywhere(async (_, cdp) => tell(cdp, changes));
    // Calls are answered in order. A frame that hangs alone is not waited for.
    await inBackground(CHANGE_LIMIT_MS, (op) => sessions.main.send(op, 'Page.getLayoutMetrics'));
  }
}

/** The browser applies its zoom on top of these, except on a mobile screen. */
export function metricsOf(
  { scale = 1, mobile = false, ...css }: Screen,
  browserZoom: number,
): Protocol.Emulation.SetDeviceMetricsOverrideRequest {
  const zoom = mobile ? 1 : browserZoom;
  const [width, height] = [Math.round(css.width * zoom), Math.round(css.height * zoom)];
  return { width, height, screenWidth: width, screenHeight: height, deviceScaleFactor: scale / zoom, mobile };
}

function tell(cdp: CdpSession, { media, userAgent, touch, geolocation }: EmulationSettings): void {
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
