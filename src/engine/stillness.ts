// Telling for certain that a walk would give the same tree again, which costs a tenth of walking.
import type { Operation } from '../protocol/operation.ts';
import { syncListeners } from './hidden-parts.ts';
import type { Reading } from './reading.ts';

export async function stillHolds(op: Operation, { world, walks, counts }: Reading): Promise<boolean> {
  const walk = walks.get(world);
  if (!walk || counts === undefined || world.gone || !(await world.call(op, 'standsAsAt', walk.id))) return false;
  return (await world.renderCounts(op)) === counts && !(await syncListeners(op, world, walk.progress.changes));
}
