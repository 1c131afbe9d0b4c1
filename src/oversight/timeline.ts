import { type Moment, TIMELINE_LENGTH } from '../protocol/dashboard.ts';
import type { Receipt } from '../protocol/receipt.ts';
import { estimateTokens } from '../text/tokens.ts';

const KEPT_TEXT_LENGTH = 12_000;
const WEIGH_DELAY_MS = 1000;

/** A session's latest receipts, in memory alone. It holds no arguments, since those can be passwords. */
export class Timeline {
  calls = 0;
  private readonly moments: Moment[] = [];
  private readonly unweighed = new Set<Moment>();
  private weighedTokens = 0;
  private static lastId = 0;

  /** What all of the session's receipts have cost. */
  get tokens(): number {
    this.weigh();
    return this.weighedTokens;
  }

  addCall(command: string, ms: number, { text, refusal, files }: Receipt): void {
    this.calls++;
    const moment = this.add(text, { command, ms: Math.round(ms), tokens: 0, refusal: refusal?.code, files });
    // Later, so that no reply waits for it.
    if (this.unweighed.add(moment).size === 1) setTimeout(() => this.weigh(), WEIGH_DELAY_MS).unref();
  }

  addDeed(text: string): void {
    this.add(text);
  }

  since(id: number): Moment[] {
    this.weigh();
    return this.moments.filter((moment) => moment.id > id);
  }

  private add(text: string, call?: Moment['call']): Moment {
    const moment = { id: ++Timeline.lastId, at: Date.now(), text, call };
    if (this.moments.push(moment) > TIMELINE_LENGTH) this.moments.shift();
    return moment;
  }

  private weigh(): void {
    for (const moment of this.unweighed) {
      const tokens = estimateTokens(moment.text);
      this.weighedTokens += tokens;
      if (moment.call) moment.call.tokens = tokens;
      // Through a buffer, since a slice would keep the whole string alive.
      if (moment.text.length > KEPT_TEXT_LENGTH)
        moment.text = `${Buffer.from(moment.text.slice(0, KEPT_TEXT_LENGTH))}…`;
    }
    this.unweighed.clear();
  }
}
