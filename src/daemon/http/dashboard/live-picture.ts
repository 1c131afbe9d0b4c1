import type { ScreencastFrame } from '../../../driver/capabilities.ts';
import type { Tab } from '../../../engine/tab.ts';
import { Operation } from '../../../protocol/operation.ts';

/** At most about 25 pictures a second. */
const GAP_MS = 40;
const STILL_LIMIT_MS = 10_000;

/** One tab's pictures for one viewer. A viewer who is slow gets the latest, and never a queue. */
export class LivePicture {
  private readonly stopWatching: () => void;
  private latest: ScreencastFrame | undefined;
  /** The last frame that was offered, whether or not it has been sent. */
  private shown: ScreencastFrame | undefined;
  private state: 'idle' | 'sending' | 'stopped' = 'idle';

  constructor(
    readonly tab: Tab,
    private readonly send: (frame: ScreencastFrame) => Promise<void>,
  ) {
    this.stopWatching = tab.screencast.watch((frame) => void this.offer(frame));
    this.refresh();
  }

  /** A page that stands still sends no frame, and the one for a new size may be dropped. */
  refresh(): void {
    Operation.run({ timeoutMs: STILL_LIMIT_MS }, (op) => this.still(op)).catch(() => {});
  }

  stop(): void {
    this.state = 'stopped';
    this.stopWatching();
  }

  private async still(op: Operation): Promise<void> {
    const { shown } = this;
    const { width, height } = await this.tab.frames.inMain(op, (world) => world.call(op, 'viewport'));
    const isOvertaken = (): boolean => this.shown !== shown && this.shown?.width === width;
    if (isOvertaken()) return;
    const jpeg = (await this.tab.page.screenshot(op, { format: 'jpeg' })).toString('base64');
    if (!isOvertaken()) await this.offer({ jpeg, width, height });
  }

  private async offer(frame: ScreencastFrame): Promise<void> {
    this.latest = this.shown = frame;
    if (this.state === 'sending' || this.state === 'stopped') return;
    this.state = 'sending';
    while (this.latest && this.state === 'sending') {
      const next = this.latest;
      this.latest = undefined;
      await Promise.all([this.send(next), new Promise((resolve) => setTimeout(resolve, GAP_MS))]);
    }
    if (this.state === 'sending') this.state = 'idle';
  }
}
