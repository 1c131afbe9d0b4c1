// One tree from all of a tab's documents.
import type { Operation } from '../protocol/operation.ts';
import type { Progress, WalkOptions } from '../protocol/page-api.ts';
import {
  eachNode,
  type FramePart,
  type FrameSlot,
  hasState,
  nodesWhere,
  type PageNode,
} from '../protocol/page-tree.ts';
import { shape } from '../view/passes/shape.ts';
import type { Frames } from './frames.ts';
import { probed, withListeners } from './hidden-parts.ts';
import type { World } from './world.ts';

export interface Reading {
  nodes: PageNode[];
  /** The document at its top. */
  world: World;
  title: string;
  url: string;
  /** The browser's counts from just before it. Only a reading of one document that was remembered has them. */
  counts?: string;
  walks: Map<World, { id: number; progress: Progress }>;
}

export interface ReadOptions extends Omit<WalkOptions, 'scope' | 'since' | 'view'> {
  scope?: { world: World; handle: number };
  /** Covers what this reading covered, and what has changed since. */
  since?: Reading;
}

const MOST_FRAMES = 100;

export function readPage(op: Operation, frames: Frames, { scope, since, ...options }: ReadOptions): Promise<Reading> {
  const readFrom = async (top: World): Promise<Reading> => {
    const reading: Reading = { nodes: [], world: top, title: '', url: '', walks: new Map() };
    const read = async (world: World, own: WalkOptions): Promise<PageNode[]> => {
      const { id, nodes, title, url, progress } = await walk(op, world, {
        ...options,
        ...own,
        since: since?.walks.get(world)?.id,
      });
      reading.walks.set(world, { id, progress });
      if (world === top) Object.assign(reading, { title, url });
      const holders = nodesWhere(nodes, ({ role }) => role === 'iframe');
      await Promise.all(holders.map((holder) => fill(world, holder)));
      return nodes;
    };
    let framesLeft = MOST_FRAMES;
    const fill = async (parent: World, holder: PageNode): Promise<void> => {
      const { frame: slot } = holder;
      if (hasState(holder, 'hidden') && options.allowance !== undefined) return;
      const readChild = (child: World) => read(child, { view: slot?.view });
      const nodes = slot && framesLeft-- > 0 ? await frames.inChild(op, parent, slot, readChild) : undefined;
      if (slot && nodes) holder.children = placedIn(holder, slot, nodes);
      else holder.states = [...(holder.states ?? []), 'unreadable'];
    };
    const [counts, nodes] = await Promise.all([
      options.remember ? top.renderCounts(op) : undefined,
      read(top, { scope: scope?.handle }),
    ]);
    reading.nodes = shape(nodes);
    if (framesLeft === MOST_FRAMES) reading.counts = counts;
    return reading;
  };
  return scope ? readFrom(scope.world) : frames.inMain(op, readFrom);
}

function walk(op: Operation, world: World, options: WalkOptions) {
  return withListeners(op, world, () => probed(op, world, () => world.call(op, 'walk', options)));
}

/** A frame's lines are as far away, and as hidden, as the frame is. */
function placedIn(holder: PageNode, { origin, scale }: FrameSlot, nodes: PageNode[]): PageNode[] {
  const inherited = holder.states?.find((state) => state === 'hidden' || state === 'inert');
  const { distance } = holder;
  eachNode(nodes, (node) => {
    if (inherited && !hasState(node, inherited)) node.states = [...(node.states ?? []), inherited];
    if (distance) node.distance = distance + Math.sign(distance) * Math.abs(node.distance ?? 0);
    if (!node.box) return;
    const { left, top, right, bottom } = node.box;
    const [x, y] = [(at: number) => origin.x + at * scale, (at: number) => origin.y + at * scale];
    node.box = { left: x(left), top: y(top), right: x(right), bottom: y(bottom) };
  });
  return nodes;
}

/** Puts one question to every document that is rendered, outermost first. */
export function askAll<T extends FramePart>(op: Operation, frames: Frames, ask: (world: World) => Promise<T>) {
  const from = async (world: World): Promise<{ world: World; answer: T }[]> => {
    const answer = await probed(op, world, () => ask(world));
    const slots = answer.frames.slice(0, MOST_FRAMES);
    const inner = await Promise.all(slots.map((slot) => frames.inChild(op, world, slot, from)));
    return [{ world, answer }, ...inner.flatMap((answers) => answers ?? [])];
  };
  return frames.inMain(op, from);
}
