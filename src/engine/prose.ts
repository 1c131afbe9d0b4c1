import type { Operation } from '../protocol/operation.ts';
import { shortened } from '../text/shorten.ts';
import { probed } from './hidden-parts.ts';
import type { Located } from './locate.ts';
import type { Tab } from './tab.ts';
import type { World } from './world.ts';

/** The page, or an element, as simplified HTML, with its frames in their places. */
export async function markupOf(op: Operation, tab: Tab, scope: Located | undefined, urls?: boolean) {
  const read = async (
    world: World,
    options: { scope?: number; whole?: boolean },
  ): Promise<{ html: string; mainOnly: boolean; title: string }> => {
    const part = await probed(op, world, () => world.call(op, 'markup', { ...options, urls }));
    const inner = await Promise.all(
      part.frames.map((slot) => tab.frames.inChild(op, world, slot, (child) => read(child, { whole: true }))),
    );
    return {
      ...part,
      html: part.html.replace(/<!--frame (\d+)-->/g, (_, index) => inner[index]?.html ?? '(unreadable frame)'),
    };
  };
  const { html, mainOnly, title } = await (scope
    ? read(scope.world, { scope: scope.handle })
    : tab.frames.inMain(op, (world) => read(world, {})));
  if (!scope) tab.state.title = shortened(title, 500);
  return { html, mainOnly };
}
