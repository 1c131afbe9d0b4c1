// Waits for frames to paint, before a screenshot. A frame of another origin draws nothing while it is off screen, and
// hears only later that it has come into view.

import { areaOf, showsIn } from '../../geometry/rects.ts';
import type { PageApi } from '../../protocol/page-api.ts';
import { rectOf, viewport } from '../dom/geometry.ts';
import { isRendered } from '../rendering/visibility.ts';
import { isBusy } from '../settling/quiet.ts';
import { runsCallbacks } from '../state/clock.ts';
import { doc } from '../state/document-state.ts';
import { framesInDocument } from './slots.ts';

const LIMIT_MS = 2000;
/** How many animation frames to wait, since what one has painted is handed to the screen during the next. */
const FRAMES_TO_THE_SCREEN = 3;

export const drawn: PageApi['drawn'] = async () => {
  const frames = framesInDocument();
  if (doc.probes.pending || !runsCallbacks()) return { frames, unprobed: doc.probes.pending };
  const deadline = performance.now() + LIMIT_MS;
  const isShown = await Promise.all(frames.map(({ owner }) => isOnScreen(doc.frameOwners.get(owner))));
  const isInvolved = window.parent !== window || isShown.includes(true);
  for (let frame = 0; isInvolved && frame < FRAMES_TO_THE_SCREEN; frame++)
    await doc.clock.nextFrame(deadline - performance.now());
  return { frames: frames.filter((_, index) => isShown[index]), unprobed: false };
};

export const extent: PageApi['extent'] = () => ({
  origin,
  rect: viewport(),
  frames: framesInDocument(),
  unprobed: doc.probes.pending,
});

export const unloaded: PageApi['unloaded'] = () => {
  // A picture whose size is not known yet has no area.
  const isAwaited = (image: HTMLImageElement): boolean => {
    const { left, top, right, bottom } = rectOf(image);
    const room = { left, top, right: Math.max(right, left + 8), bottom: Math.max(bottom, top + 8) };
    return isRendered(image) && showsIn(room, viewport());
  };
  const signs = {
    document: document.readyState === 'loading',
    pictures: [...document.images].some((image) => !image.complete && isAwaited(image)),
    fonts: document.fonts.status === 'loading',
    content: isBusy(),
  };
  return (['document', 'pictures', 'fonts', 'content'] as const).filter((part) => signs[part]);
};

/** Whether an element is on screen by the browser's own measure, which is the one that lets a frame draw. */
function isOnScreen(element: Element): Promise<boolean> {
  return new Promise((resolve) => {
    const answer = (isShown: boolean): void => {
      cancel();
      observer.disconnect();
      resolve(isShown);
    };
    const cancel = doc.clock.later(LIMIT_MS, () => answer(false));
    const observer = new IntersectionObserver(([entry]) =>
      answer(entry !== undefined && areaOf(entry.intersectionRect) > 0),
    );
    observer.observe(element);
  });
}
