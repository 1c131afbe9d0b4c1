import type { Protocol } from 'devtools-protocol';
import type { Operation } from '../protocol/operation.ts';
import type { Point } from '../protocol/page-tree.ts';
import type { Frames } from './frames.ts';
import type { Keyboard } from './keyboard.ts';
import type { TabState } from './state.ts';
import { VisibleCursor } from './visible-cursor.ts';

export type Button = 'left' | 'right' | 'middle';
type MouseEvent = Protocol.Input.DispatchMouseEventRequest;
type DragData = Protocol.Input.DragData;

const BUTTON_BITS: Record<Button, number> = { left: 1, right: 2, middle: 4 };
/** How soon the browser follows a page's `dragstart` with the drag's data. */
const DRAG_START_MS = 2000;

/** Trusted pointer input, in the CSS pixels of a tab's viewport. */
export class Mouse {
  position: Point = { x: 0, y: 0 };
  readonly cursor: VisibleCursor;
  /** Set where a press could raise the browser's window. Whoever presses in the tab, by whatever way, waits for it. */
  beforePress: ((op: Operation) => Promise<void>) | undefined;
  private readonly held = new Set<Button>();
  /** A native drag belongs to the system's pointer. We take it over, and carry its data ourselves. */
  private carried: DragData | undefined;

  constructor(
    private readonly state: TabState,
    private readonly keyboard: Keyboard,
    private readonly frames: Frames,
  ) {
    this.cursor = new VisibleCursor(state.cdp, frames);
    state.cdp.on('Input.dragIntercepted', ({ data }) => {
      this.carried = data;
      state.recheck();
    });
  }

  get isDragging(): boolean {
    return this.carried !== undefined;
  }

  /** All events go out together: a move that is followed by a press need not wait for the next frame. */
  click(op: Operation, point: Point, button: Button, count: number): Promise<void> {
    const events = [this.moved(point)];
    for (let clicks = 1; clicks <= count; clicks++) {
      events.push(this.pressed(button, clicks), this.released(button, clicks));
    }
    return this.send(op, events);
  }

  async move(op: Operation, to: Point, steps = 1): Promise<void> {
    const from = this.position;
    for (let step = 1; step <= steps; step++) {
      const share = step / steps;
      await this.moveOnce(op, { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share });
    }
  }

  /** With a point, it moves there first. */
  down(op: Operation, button: Button, point?: Point): Promise<void> {
    if (button === 'left') this.state.cdp.post('Input.setInterceptDrags', { enabled: true });
    return this.send(op, [...(point ? [this.moved(point)] : []), this.pressed(button, 1)]);
  }

  async up(op: Operation, button: Button): Promise<void> {
    if (button === 'left' && this.carried) return this.drop(op, this.carried);
    if (button === 'left') this.state.cdp.post('Input.setInterceptDrags', { enabled: false });
    await this.send(op, [this.released(button, 1)]);
  }

  /** Lets go of whatever a failed gesture has left held, without dropping it anywhere. */
  abandon(at: Point): void {
    const { cdp } = this.state;
    this.position = at;
    if (this.carried) cdp.post('Input.dispatchDragEvent', this.dragged('dragCancel', this.carried));
    else if (this.held.has('left')) {
      for (const event of [this.moved(at), this.released('left', 0)]) cdp.post('Input.dispatchMouseEvent', event);
    }
    this.carried = undefined;
    this.held.delete('left');
    cdp.post('Input.setInterceptDrags', { enabled: false });
  }

  /** Brings in a drag from outside the browser. */
  async carryIn(op: Operation, point: Point, data: DragData): Promise<void> {
    this.position = point;
    this.carried = data;
    await this.sendDrag(op, 'dragEnter', data);
    await this.sendDrag(op, 'dragOver', data);
  }

  wheel(op: Operation, deltaX: number, deltaY: number): Promise<void> {
    return this.send(op, [
      { type: 'mouseWheel', ...this.position, modifiers: this.keyboard.modifiers, deltaX, deltaY },
    ]);
  }

  /** One finger, down at the first point and up at the last. */
  async touch(op: Operation, path: Point[]): Promise<void> {
    const { cdp } = this.state;
    const { modifiers } = this.keyboard;
    const send = (type: Protocol.Input.DispatchTouchEventRequest['type'], touchPoints: Point[]) =>
      this.state.answer(op, (inner) => cdp.send(inner, 'Input.dispatchTouchEvent', { type, touchPoints, modifiers }));
    await this.beforePress?.(op);
    for (const [index, point] of path.entries()) {
      this.cursor.moveTo(point, index === 0);
      await send(index === 0 ? 'touchStart' : 'touchMove', [point]);
    }
    await send('touchEnd', []);
  }

  private async moveOnce(op: Operation, point: Point): Promise<void> {
    if (this.carried) {
      this.position = point;
      return this.sendDrag(op, 'dragOver', this.carried);
    }
    await this.send(op, [this.moved(point)]);
    if (!this.held.has('left')) return;
    const worlds = this.frames.worlds.filter((world) => !world.stalled);
    const started = await Promise.allSettled(worlds.map((world) => world.call(op, 'dragStarted')));
    if (started.some((answer) => answer.status === 'fulfilled' && answer.value)) {
      await this.state.within(op, DRAG_START_MS, () => this.carried);
    }
    if (this.carried) await this.sendDrag(op, 'dragEnter', this.carried);
  }

  private async drop(op: Operation, data: DragData): Promise<void> {
    this.carried = undefined;
    this.held.delete('left');
    this.state.cdp.post('Input.setInterceptDrags', { enabled: false });
    await this.sendDrag(op, 'drop', data);
  }

  private moved(point: Point): MouseEvent {
    this.position = point;
    return this.event('mouseMoved', [...this.held].at(-1) ?? 'none');
  }

  private pressed(button: Button, clickCount: number): MouseEvent {
    this.held.add(button);
    return { ...this.event('mousePressed', button), clickCount };
  }

  private released(button: Button, clickCount: number): MouseEvent {
    this.held.delete(button);
    return { ...this.event('mouseReleased', button), clickCount };
  }

  private event(type: MouseEvent['type'], button: Button | 'none'): MouseEvent {
    const buttons = [...this.held].reduce((mask, name) => mask | BUTTON_BITS[name], 0);
    return { type, ...this.position, button, buttons, modifiers: this.keyboard.modifiers, force: buttons ? 0.5 : 0 };
  }

  private dragged(type: Protocol.Input.DispatchDragEventRequest['type'], data: DragData) {
    return { type, ...this.position, data, modifiers: this.keyboard.modifiers };
  }

  private async sendDrag(op: Operation, type: 'dragEnter' | 'dragOver' | 'drop', data: DragData): Promise<void> {
    const event = this.dragged(type, data);
    this.cursor.moveTo(this.position);
    await this.state.answer(op, (inner) => this.state.cdp.send(inner, 'Input.dispatchDragEvent', event));
  }

  private async send(op: Operation, events: MouseEvent[]): Promise<void> {
    const { state } = this;
    const presses = events.some(({ type }) => type === 'mousePressed');
    if (presses) await this.beforePress?.(op);
    this.cursor.moveTo(this.position, presses);
    await state.answer(op, (inner) =>
      Promise.all(events.map((event) => state.cdp.send(inner, 'Input.dispatchMouseEvent', event))),
    );
  }
}
