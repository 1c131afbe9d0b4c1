import type { Operation } from '../protocol/operation.ts';
import type { Point, Rect } from '../protocol/page-tree.ts';
import { Refusal } from '../protocol/refusal.ts';
import { mention } from '../view/line.ts';
import type { Located } from './locate.ts';
import type { Tab } from './tab.ts';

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
}

/** Model APIs reject larger images, some of them for the rest of the conversation. */
const MODEL_SIDE = 2000;
/** The largest texture that browsers draw. */
const LARGEST_SIDE = 16_000;
const CAPTURE_LIMIT_MS = 20_000;

export async function capture(op: Operation, tab: Tab, options: CaptureOptions): Promise<Capture> {
  const { cdp, state } = tab;
  const box = options.element && (await boxInViewport(op, options.element));
  const [{ cssVisualViewport: view, cssContentSize: content }, { pixelRatio, width, height }] = await Promise.all([
    state.answer(op, (inner) => cdp.send(inner, 'Page.getLayoutMetrics')),
    tab.frames.inMain(op, (world) => world.call(op, 'viewport')),
  ]);
  const page = {
    left: -view.pageX,
    top: -view.pageY,
    right: content.width - view.pageX,
    bottom: content.height - view.pageY,
  };
  const area = box ?? (options.fullPage ? page : { left: 0, top: 0, right: width, bottom: height });
  const fullScale = options.deviceScale ? 1 / pixelRatio : 1;
  const side = (length: number): number => Math.max(1, Math.min(Math.round(length), LARGEST_SIDE * fullScale));
  const size = { width: side(area.right - area.left), height: side(area.bottom - area.top) };
  const zoom = view.zoom ?? 1;

  const take = async (scale: number): Promise<Picture> => {
    // The browser takes the clip in pixels that its zoom has not touched, and draws it at the screen's density.
    const clip = {
      x: (area.left + view.pageX) * zoom,
      y: (area.top + view.pageY) * zoom,
      width: size.width * zoom,
      height: size.height * zoom,
      scale: 1 / (scale * pixelRatio),
    };
    const captureBeyondViewport = area.left < 0 || area.top < 0 || area.right > width || area.bottom > height;
    const request = {
      format: options.format,
      quality: options.format === 'png' ? undefined : 80,
      clip,
      captureBeyondViewport,
    };
    const { data } = await state.answer(
      op,
      (inner) => cdp.send(inner, 'Page.captureScreenshot', request),
      CAPTURE_LIMIT_MS,
    );
    return {
      data: Buffer.from(data, 'base64'),
      width: Math.round(size.width / scale),
      height: Math.round(size.height / scale),
      scale,
    };
  };
  op.waitingFor('the page to be drawn');
  const original = await take(fullScale);
  const modelScale = Math.max(size.width, size.height) / MODEL_SIDE;
  const forModel = modelScale > fullScale ? await take(modelScale) : original;
  return { original, forModel, origin: { x: area.left, y: area.top }, cut: area.bottom - area.top > size.height + 1 };
}

/** The element's box in the tab's viewport, after scrolling to it. */
async function boxInViewport(op: Operation, element: Located): Promise<Rect> {
  const { world, handle, node } = element;
  const hidden = new Refusal('not_visible', `${mention(node)} is not visible.`);
  if (!(await world.call(op, 'scrollIntoView', handle, true))) throw hidden;
  const box = await boxOf(op, element);
  if (!box || box.right <= box.left || box.bottom <= box.top) throw hidden;
  return box;
}

export async function boxOf(op: Operation, { world, handle }: Located): Promise<Rect | undefined> {
  const box = await world.call(op, 'boxOf', handle);
  if (!box) return undefined;
  let corners = [box.left, box.right].flatMap((x) => [box.top, box.bottom].map((y) => ({ x, y })));
  for (let { owner } = world; owner; owner = owner.world.owner) {
    const projected = await owner.world.call(op, 'project', owner.key, corners, { hitTest: false });
    if (!projected.obstacle) corners = projected.points;
  }
  const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}
