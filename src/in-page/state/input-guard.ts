import type { Verdict } from '../../protocol/page-api.ts';
import { runsCallbacks } from './clock.ts';

const EVENTS = {
  pointer: ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick', 'auxclick', 'contextmenu'],
  text: ['keydown', 'beforeinput'],
};
/** How long a guard holds. One that a dead daemon never lifts must not go on swallowing the person's clicks. */
const LIFETIME_MS = 10_000;

/** What to guard, and how. */
export interface GuardRule {
  input: keyof typeof EVENTS;
  /** The event that ends the gesture, or `first` for whichever comes first. */
  until: string;
  /** Gives the verdict after this event. `before` is `unseen` for the gesture's first. */
  judge(event: Event, before: Verdict): Verdict;
}

const swallows = (verdict: Verdict): boolean => verdict === 'blocked' || verdict === 'stopped';

/** The last check of a gesture, as its events arrive. If the page has shifted since aiming, it never hears of them. */
export class InputGuard {
  private armed: (GuardRule & { expires: number; verdict: Verdict; ended: boolean }) | undefined;

  constructor(private readonly beforeJudging: () => void) {}

  listen(): void {
    for (const type of Object.values(EVENTS).flat()) addEventListener(type, this.onEvent, true);
  }

  arm(rule: GuardRule): void {
    this.armed = { ...rule, verdict: 'unseen', ended: false, expires: performance.now() + LIFETIME_MS };
  }

  /** Ends the guard, and says what it saw. */
  lift(): Verdict {
    const lifted = this.armed;
    this.armed = undefined;
    if (!runsCallbacks()) return 'unguarded';
    // An element that is replaced between press and release gets no click at all.
    const lostClick = lifted?.verdict === 'delivered' && !lifted.ended && lifted.until === 'click';
    return lostClick ? 'split' : (lifted?.verdict ?? 'unseen');
  }

  private readonly onEvent = (event: Event): void => {
    const guard = this.armed;
    if (!guard || guard.ended || performance.now() > guard.expires) return;
    if (!event.isTrusted || !EVENTS[guard.input].includes(event.type)) return;
    this.beforeJudging();
    if (!swallows(guard.verdict)) guard.verdict = guard.judge(event, guard.verdict);
    if (swallows(guard.verdict)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (event.type === guard.until || guard.until === 'first') guard.ended = true;
  };
}
