// Waiting for what an action started in this frame, and for nothing else.

import type { Progress, Quiet, QuietOptions } from '../../protocol/page-api.ts';
import { isElement, isRendered } from '../dom/tree.ts';
import { watch } from '../state/change-log.ts';
import { later, nextFrame, nextTask, pageAskedForFrames, pageSetTimers, runsCallbacks } from '../state/clock.ts';

const BUSY =
  '[aria-busy=true], [role=progressbar]:not([aria-valuenow]), [class*=spinner i], [class~=loading], [class*=skeleton i]';
export const BUSY_WORDS = /^(?:(?:\p{L}+ing(?: \p{L}+){0,3}|please wait) ?(?:\.\.\.|…)|loading)$/iu;
/** Colours and shadows fade on every hover, and change nothing that a receipt tells. */
const TELLING_PROPERTY =
  /opacity|visibility|transform|translate|scale|height|width|top|left|right|bottom|margin|inset|display|grid|flex|clip/i;

/** A node that keeps changing, with no long pause. */
interface Streak {
  /** Of the changes that came while no action ran. */
  count: number;
  first: number;
  last: number;
}

const LONGEST_PAUSE_MS = 1200;
const streaks = new WeakMap<Node, Streak>();
const styledAt = new WeakMap<Node, number>();
const waiters = new Set<() => void>();
/** Until the first action, the page is loading, and no beginning parts what went before. */
let action: { changes: number; animations: WeakSet<Animation> } | undefined;
let isActing = false;
let changes = 0;
let changesTold = 0;

watch.subscribe((records) => {
  const now = performance.now();
  let isNews = false;
  for (const { target, attributeName } of records) {
    if (attributeName === 'style') styledAt.set(target, now);
    if (!isBackground(target, now)) isNews = true;
  }
  if (!isNews) return;
  changes++;
  for (const waiter of waiters) waiter();
});

function isBackground(node: Node, now: number): boolean {
  let streak = streaks.get(node);
  if (!streak || now - streak.last > LONGEST_PAUSE_MS) {
    streak = { count: 0, first: now, last: 0 };
    streaks.set(node, streak);
  }
  if (streak.last !== now && !isActing) streak.count++;
  streak.last = now;
  return isRestless(node, now);
}

/** Whether a node keeps changing, and did so before the action. */
export function isRestless(node: Node, now: number): boolean {
  const streak = streaks.get(node);
  if (!streak || now - streak.last > LONGEST_PAUSE_MS) return false;
  return streak.count >= 3 && (isActing || now - streak.first > 600);
}

/** Whether a script may be moving the element, frame by frame. */
export function wasJustStyled(element: Element): boolean {
  return performance.now() - (styledAt.get(element) ?? Number.NEGATIVE_INFINITY) < 100;
}

export function begin(): Progress {
  action = { changes: watch.changes, animations: new WeakSet(document.getAnimations()) };
  isActing = true;
  changesTold = changes;
  pageSetTimers();
  pageAskedForFrames();
  return watch.progress;
}

export function end(): void {
  isActing = false;
}

/** Resolves at the next change that is not background, or after `maxMs`. */
export function nextChange(maxMs: number): Promise<void> {
  if (!runsCallbacks()) return Promise.resolve();
  return new Promise((resolve) => {
    const done = (): void => {
      cancel();
      waiters.delete(done);
      resolve();
    };
    const cancel = later(maxMs, done);
    waiters.add(done);
  });
}

export async function quiet({ maxMs, lingerMs, expectChange }: QuietOptions): Promise<Quiet> {
  if (!runsCallbacks()) return { settled: true, changed: false };
  const began = performance.now();
  const deadline = began + maxMs;
  const before = changesTold;
  let lingerUntil = 0;
  for (let round = 0; performance.now() < deadline; round++) {
    const seen = changes;
    await nextTask();
    if (pageAskedForFrames()) await nextFrame();
    const now = performance.now();
    // Timers that come with no change are some loop that was running before.
    if (pageSetTimers() && (round === 0 || changes !== changesTold)) lingerUntil = now + lingerMs;
    changesTold = changes;
    if (changes !== seen) continue;
    const expectUntil = expectChange && changes === before ? began + lingerMs : 0;
    const waitMs = isBusy() ? 100 : Math.max(lingerUntil - now, expectUntil - now, animationMs(deadline - now));
    if (waitMs <= 0) return { settled: true, changed: changes !== before };
    await nextChange(Math.min(waitMs, deadline - now));
  }
  return { settled: false, changed: changes !== before };
}

export function movesOrFades(animation: Animation): boolean {
  if (animation instanceof CSSTransition)
    return TELLING_PROPERTY.test(animation.transitionProperty) && !animation.transitionProperty.includes('color');
  const keyframes = animation.effect instanceof KeyframeEffect ? animation.effect.getKeyframes() : [];
  return keyframes.some((keyframe) => Object.keys(keyframe).some((property) => TELLING_PROPERTY.test(property)));
}

export function remainingMsOf(animation: Animation): number {
  if (animation.playState !== 'running' || animation.timeline !== document.timeline) return 0;
  const { endTime, localTime } = animation.effect?.getComputedTiming() ?? {};
  return (Number(endTime) - Number(localTime)) / Math.abs(animation.playbackRate);
}

/** Until the action's animations end. One that would outlast the wait, as a toast's countdown does, is not waited for. */
function animationMs(limitMs: number): number {
  const started = document
    .getAnimations()
    .filter((animation) => !action?.animations.has(animation) && movesOrFades(animation));
  const longest = Math.max(0, ...started.map(remainingMsOf).filter((ms) => ms < limitMs));
  return longest > 0 ? longest + 20 : 0;
}

/** The bar of a toast runs down once, where a sign of work goes round and round. */
function isCountdown(sign: Element): boolean {
  const runsOnce = (animation: Animation): boolean =>
    animation instanceof CSSAnimation && Number.isFinite(remainingMsOf(animation)) && remainingMsOf(animation) > 1000;
  return sign.role === 'progressbar' && sign.getAnimations().some(runsOnce);
}

/** Whether the page has put up a sign that it is at work. */
function isBusy(): boolean {
  const body = document.body;
  if (!action && body && document.readyState !== 'complete' && !body.innerText.trim() && document.scripts.length > 0)
    return true;
  const isSmallPage = !action && body && body.getElementsByTagName('*').length < 50;
  const suspects = isSmallPage
    ? [...body.querySelectorAll(':not(script, style)')]
    : watch.touchedSince(action?.changes ?? 0).slice(-30);
  return suspects.some((node) => {
    const element = isElement(node) ? node : node.parentElement;
    if (!element) return false;
    const saysSo = element.childElementCount < 3 && BUSY_WORDS.test(element.textContent?.trim() ?? '');
    const sign = saysSo || element.matches(BUSY) ? element : element.querySelector(BUSY);
    return sign !== null && !isCountdown(sign) && isRendered(sign) && sign.checkVisibility({ opacityProperty: true });
  });
}
