import { areaOf, boundsOf, cornersOf, encloses, heightOf, showsIn, widthOf } from '../geometry/rects.ts';
import type { Operation } from '../protocol/operation.ts';
import type { Point, Rect } from '../protocol/page-tree.ts';
import { Refusal } from '../protocol/refusal.ts';
import { mention } from '../view/line.ts';
import type { Located } from './locate.ts';
import { askAll } from './reading.ts';
import type { Tab } from './tab.ts';
import type { World } from './world.ts';

export interface CaptureOptions {
  format: 'png' | 'jpeg' | 'webp';
  element?: Located;
  fullPage?: boolean;
  /** One image pixel for each of the screen's, in place of one for each CSS pixel. */
  deviceScale?: boolean;
}

interface Picture {
  data: Buffer;
  width: number;
  height: number;
  /** CSS pixels for each of its own. */
  scale: number;
}

export interface Capture {
  original: Picture;
  /** The original, or a smaller copy where that is too large for a model. */
  forModel: Picture;
  /** Its top left corner in the viewport. */
  origin: Point;
  /** The page was longer than a picture can be. */
  cut: boolean;
  /** How many frames may be blank in it. */
  doubtfulFrames: number;
}

/** Model APIs reject larger images, some of them for the rest of the conversation. */
const MODEL_SIDE = 2000;
/** The largest texture that browsers draw. */
const LARGEST_SIDE = 16_000;
const CAPTURE_LIMIT_MS = 20_000;

export async function capture(op: Operation, tab: Tab, options: CaptureOptions): Promise<Capture> {
  const { state } = tab;
  const hasFrames = tab.frames.worlds.length > 1;
  op.waitingFor('the page to be drawn');
  if (hasFrames) await askAll(op, tab.frames, (world) => world.call(op, 'drawn'));
  const box = options.element && (await visibleBoxOf(op, options.element));
  const [{ scrollX, scrollY, content, zoom }, { pixelRatio, ...screen }] = await Promise.all([
    state.answer(op, (inner) => tab.page.layout(inner)),
    screenOf(op, tab),
  ]);
  const page = {
    left: -scrollX,
    top: -scrollY,
    right: content.width - scrollX,
    bottom: content.height - scrollY,
  };
  const area = box ?? (options.fullPage ? page : screen);
  const beyondViewport = !encloses(screen, area);
  const fullScale = options.deviceScale ? 1 / pixelRatio : 1;
  const side = (length: number): number => Math.max(1, Math.min(Math.round(length), LARGEST_SIDE * fullScale));
  const size = { width: side(widthOf(area)), height: side(heightOf(area)) };

  const take = async (scale: number): Promise<Picture> => {
    const corner = { x: area.left + scrollX, y: area.top + scrollY };
    const clip = { ...corner, ...size, scale: 1 / (scale * pixelRatio), zoom, beyondViewport };
    const { format } = options;
    return {
      data: await state.answer(op, (inner) => tab.page.screenshot(inner, { format, clip }), CAPTURE_LIMIT_MS),
      width: Math.round(size.width / scale),
      height: Math.round(size.height / scale),
      scale,
    };
  };
  const doubtfulFrames = hasFrames && beyondViewport ? await foreignFramesIn(op, tab, area) : 0;
  const original = await take(fullScale);
  const modelScale = Math.max(size.width, size.height) / MODEL_SIDE;
  const forModel = modelScale > fullScale ? await take(modelScale) : original;
  const cut = heightOf(area) > size.height + 1;
  return { original, forModel, origin: { x: area.left, y: area.top }, cut, doubtfulFrames };
}

/** Scrolls to an element that is to be pictured. */
export async function bringIntoView(op: Operation, tab: Tab, element: Located): Promise<void> {
  const [box, screen] = await Promise.all([visibleBoxOf(op, element), screenOf(op, tab)]);
  // The least scroll would leave an element in a frame short of the viewport by the width of the frame's border.
  await element.world.call(op, 'scrollIntoView', element.handle, encloses(screen, box));
}

async function screenOf(op: Operation, tab: Tab): Promise<Rect & { pixelRatio: number }> {
  const { width, height, pixelRatio } = await tab.frames.inMain(op, (world) => world.call(op, 'viewport'));
  return { left: 0, top: 0, right: width, bottom: height, pixelRatio };
}

async function visibleBoxOf(op: Operation, element: Located): Promise<Rect> {
  const box = await boxOf(op, element);
  if (!box || areaOf(box) === 0) throw new Refusal('not_visible', `${mention(element.node)} is not visible.`);
  return box;
}

/** The browser does not reliably draw these into a picture that reaches beyond the viewport. */
async function foreignFramesIn(op: Operation, tab: Tab, area: Rect): Promise<number> {
  const [main, ...children] = await askAll(op, tab.frames, (world) => world.call(op, 'extent'));
  const foreign = children.filter(({ answer }) => answer.origin !== main?.answer.origin);
  // A frame that leaves meanwhile is not in the picture either.
  const boxes = await Promise.allSettled(foreign.map(({ world, answer }) => inTab(op, world, answer.rect)));
  return boxes.filter((box) => box.status === 'fulfilled' && showsIn(box.value, area)).length;
}

/** The element's box in the tab's viewport. */
export async function boxOf(op: Operation, { world, handle }: Located): Promise<Rect | undefined> {
  const box = await world.call(op, 'boxOf', handle);
  return box && inTab(op, world, box);
}

async function inTab(op: Operation, world: World, box: Rect): Promise<Rect> {
  let corners = cornersOf(box);
  for (let { owner } = world; owner; owner = owner.world.owner) {
    const projected = await owner.world.call(op, 'project', owner.key, corners, { hitTest: false });
    if (!projected.obstacle) corners = projected.points;
  }
  return boundsOf(corners);
}
