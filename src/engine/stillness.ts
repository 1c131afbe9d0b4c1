// Telling for certain that a walk would give the same tree again, which costs a tenth of walking.
import { CdpError } from '../drivers/chromium/cdp/session.ts';
import type { Operation } from '../protocol/operation.ts';
import { syncListeners } from './hidden-parts.ts';
import type { Reading } from './reading.ts';
import type { World } from './world.ts';

/**
 * How often the page's style and layout have been worked out. Whatever changes its looks adds to these: a style sheet,
 * the pointer, an animation, a font. Nothing if the browser does not say.
 */
export async function renderCounts(op: Operation, world: World): Promise<string | undefined> {
  const answer = await world
    .ask(op, (inner) => world.cdp.send(inner, 'Performance.getMetrics'))
    .catch((error) => {
      if (!(error instanceof CdpError)) throw error;
    });
  const counts = answer?.metrics.filter(({ name }) => name === 'RecalcStyleCount' || name === 'LayoutCount');
  return counts?.length === 2 ? counts.map(({ value }) => value).join() : undefined;
}

export async function stillHolds(op: Operation, { world, walks, counts }: Reading): Promise<boolean> {
  const walk = walks.get(world);
  if (!walk || counts === undefined || world.gone || !(await world.call(op, 'standsAsAt', walk.id))) return false;
  return (await renderCounts(op, world)) === counts && !(await syncListeners(op, world, walk.progress.changes));
}
