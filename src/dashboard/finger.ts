// From one finger on the live picture to gestures: a tap clicks, a swipe scrolls, and a long press begins a drag.
import type { Gesture } from '../protocol/dashboard.ts';
import type { Point } from '../protocol/page-tree.ts';

const LONG_PRESS_MS = 400;
const SLOP_PIXELS = 8;

export class Finger {
  private mode: 'resting' | 'scrolling' | 'dragging' = 'resting';
  private last: Point;
  private readonly timer: ReturnType<typeof setTimeout>;

  /** Points are in the page's pixels, of which `scale` make one of the screen's. */
  constructor(
    private readonly start: Point,
    private readonly scale: number,
    private readonly send: (gesture: Gesture) => void,
  ) {
    this.last = start;
    this.timer = setTimeout(() => this.press(), LONG_PRESS_MS);
  }

  move(to: Point): void {
    const { start, last } = this;
    if (this.mode === 'resting' && Math.hypot(to.x - start.x, to.y - start.y) < SLOP_PIXELS * this.scale) return;
    this.last = to;
    if (this.mode === 'dragging') return void this.mouse('move', 1);
    clearTimeout(this.timer);
    this.mode = 'scrolling';
    this.send({ kind: 'wheel', ...start, deltaX: last.x - to.x, deltaY: last.y - to.y });
  }

  lift(): void {
    if (this.mode === 'resting') this.press();
    this.cancel();
  }

  /** Also for when the browser takes the fingers for its own zoom. */
  cancel(): void {
    clearTimeout(this.timer);
    if (this.mode === 'dragging') this.mouse('up', 0);
  }

  private press(): void {
    this.mode = 'dragging';
    this.mouse('move', 0);
    this.mouse('down', 1);
  }

  private mouse(action: 'move' | 'down' | 'up', buttons: number): void {
    const button = action === 'move' && buttons === 0 ? 'none' : 'left';
    this.send({
      kind: 'mouse',
      action,
      ...this.last,
      button,
      buttons,
      clicks: action === 'move' ? 0 : 1,
      modifiers: 0,
    });
  }
}
