import { areaOf, boundsOf, centreOf, cornersOf, overlap } from '../../geometry/rects.ts';
import type { FrameSlot, Point, Rect } from '../../protocol/page-tree.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { rectOf, viewport } from '../dom/geometry.ts';
import { eachElement, elementsWhere, isRendered, keyOf, lineageOf, styleOf } from '../dom/tree.ts';
import { isFrame } from '../semantics/roles.ts';
import { watch } from '../state/change-log.ts';
import { frameIdOf, suspectRoot } from '../state/probes.ts';

const owners = new Map<number, { element: WeakRef<Element>; seenAt: number }>();

export function ownerOf(key: number): Element {
  const element = owners.get(key)?.element.deref();
  if (!element?.isConnected)
    throw new Refusal('ref_stale', 'The frame that held the element has left the page.', 'snapshot');
  return element;
}

/** Where a frame sits in this one, once the engine has told its id. `view` is what is on screen around it. */
export function slotOf(owner: Element, view: Rect): FrameSlot | undefined {
  const key = keyOf(owner);
  const seenAt = owners.get(key)?.seenAt;
  for (const [other, { element }] of owners) if (!element.deref()?.isConnected && other !== key) owners.delete(other);
  owners.set(key, { element: new WeakRef(owner), seenAt: watch.changes });
  const id = frameIdOf(owner, seenAt === undefined || watch.wasAddedSince(owner, seenAt));
  if (!id) return undefined;
  const matrix = matrixOf(owner);
  const onScreen = overlap(rectOf(owner), view);
  const inner = transformedRect(areaOf(onScreen) > 0 ? onScreen : rectOf(owner), matrix.inverse());
  return { id, owner: key, view: inner, origin: { x: matrix.e, y: matrix.f }, scale: Math.hypot(matrix.a, matrix.b) };
}

export function framesInDocument(): FrameSlot[] {
  eachElement(document, suspectRoot);
  return elementsWhere(document, (element) => isFrame(element) && isRendered(element)).flatMap(
    (frame) => slotOf(frame, viewport()) ?? [],
  );
}

function transformedRect(rect: Rect, matrix: DOMMatrix): Rect {
  const corners = cornersOf(rect).map((corner) => matrix.transformPoint(corner));
  return boundsOf(corners.map(({ x, y }) => ({ x: x || 0, y: y || 0 })));
}

export function pointsOutside(owner: Element, points: Point[]): Point[] {
  const matrix = matrixOf(owner);
  return points.map((point) => {
    const { x, y } = matrix.transformPoint(point);
    return { x, y };
  });
}

/** From a frame's viewport to this one's. However a box is turned or scaled, its centre is that of its bounds. */
function matrixOf(owner: Element): DOMMatrix {
  const turn = lineageOf(owner).reduce((inner, element) => ownTransformOf(element).multiply(inner), new DOMMatrix());
  const { paddingLeft, paddingTop } = styleOf(owner);
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = owner as HTMLElement;
  const centre = centreOf(rectOf(owner));
  return new DOMMatrix([turn.a, turn.b, turn.c, turn.d, centre.x, centre.y])
    .scale(owner.currentCSSZoom ?? 1)
    .translate(
      clientLeft + Number.parseFloat(paddingLeft) - offsetWidth / 2,
      clientTop + Number.parseFloat(paddingTop) - offsetHeight / 2,
    );
}

function ownTransformOf(element: Element): DOMMatrix {
  const { rotate, scale, transform } = styleOf(element);
  const [x = 1, y = x] = scale === 'none' ? [] : scale.split(' ').map(Number);
  const degrees = /^-?[\d.]+deg$/.test(rotate) ? Number.parseFloat(rotate) : 0;
  return new DOMMatrix().rotate(degrees).scale(x, y).multiply(new DOMMatrix(transform));
}
