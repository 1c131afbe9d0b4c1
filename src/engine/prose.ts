import type { Operation } from '../protocol/operation.ts';
import type { Prose } from '../protocol/reading-api.ts';
import { shortened } from '../text/shorten.ts';
import { probed } from './hidden-parts.ts';
import type { Located } from './locate.ts';
import type { Tab } from './tab.ts';
import type { World } from './world.ts';

/** The page, or an element, as a tree of prose, with its frames in their places. */
export async function proseOf(op: Operation, tab: Tab, scope: Located | undefined, urls?: boolean) {
  const read = async (
    world: World,
    options: { scope?: number; whole?: boolean },
  ): Promise<{ content: Prose[]; mainOnly: boolean; title: string }> => {
    const part = await probed(op, world, () => world.call(op, 'prose', { ...options, urls }));
    const inner = await Promise.all(
      part.frames.map((slot) => tab.frames.inChild(op, world, slot, (child) => read(child, { whole: true }))),
    );
    if (inner.length > 0) fillFrames(part.content, (index) => inner[index]?.content ?? ['(unreadable frame)']);
    return part;
  };
  const { content, mainOnly, title } = await (scope
    ? read(scope.world, { scope: scope.handle })
    : tab.frames.inMain(op, (world) => read(world, {})));
  if (!scope) tab.state.title = shortened(title, 500);
  return { content, mainOnly };
}

function fillFrames(content: Prose[], contentAt: (index: number) => Prose[]): void {
  for (const part of content) {
    if (typeof part === 'string') continue;
    if (part.kind === 'frame') part.content = contentAt(part.index);
    else if (part.kind === 'table') fillFrames(part.rows.flat(2), contentAt);
    else if ('content' in part) fillFrames(part.content, contentAt);
  }
}
