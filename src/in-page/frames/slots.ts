import { areaOf, boundsOf, centreOf, cornersOf, overlap } from '../../geometry/rects.ts';
import type { FrameSlot, Point, Rect } from '../../protocol/page-tree.ts';
import { rectOf, viewport } from '../dom/geometry.ts';
import { styleOf } from '../dom/style.ts';
import { eachElement, selfAndAncestors } from '../dom/tree.ts';
import { isRendered } from '../rendering/visibility.ts';
import { isFrame } from '../semantics/embedded.ts';
import { doc } from '../state/document-state.ts';

/** Where a frame sits in this one, once the engine has told its id. `view` is what is on screen around it. */
export function slotOf(owner: Element, view: Rect): FrameSlot | undefined {
  const key = doc.keys.of(owner);
  const seenAt = doc.frameOwners.note(key, owner, doc.changes.count);
  const id = doc.probes.frameIdOf(owner, seenAt === undefined || doc.changes.wasAddedSince(owner, seenAt));
  if (!id) return undefined;
  const matrix = matrixOf(owner);
  const onScreen = overlap(rectOf(owner), view);
  const inner = transformedRect(areaOf(onScreen) > 0 ? onScreen : rectOf(owner), matrix.inverse());
  return { id, owner: key, view: inner, origin: { x: matrix.e, y: matrix.f }, scale: Math.hypot(matrix.a, matrix.b) };
}

/** The frames that are rendered. On its way it has every shadow root looked for. */
export function framesInDocument(): FrameSlot[] {
  const frames: Element[] = [];
  eachElement(document, (element) => {
    doc.lookForShadowRoot(element);
    if (isFrame(element) && isRendered(element)) frames.push(element);
  });
  return frames.flatMap((frame) => slotOf(frame, viewport()) ?? []);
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

/** The transform from a frame's viewport to this one's. However a box is turned, its centre is that of its bounds. */
function matrixOf(owner: Element): DOMMatrix {
  const turn = selfAndAncestors(owner).reduce(
    (inner, element) => ownTransformOf(element).multiply(inner),
    new DOMMatrix(),
  );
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
