import type { Page } from '../driver/page.ts';
import { inBackground, type Operation } from '../protocol/operation.ts';
import type { CursorLook } from '../protocol/page-api.ts';
import type { Point } from '../protocol/page-tree.ts';
import type { Frames } from './frames.ts';
import type { SharedScreencast } from './screencast.ts';

const DRAW_LIMIT_MS = 2000;
/** A page that comes this soon after a click was opened by it, and has taken the pulse away unseen. */
const CARRY_OVER_MS = 1000;

/** Whose cursor it is. */
export interface CursorOwner {
  color: string;
  label: string;
  /** Only for a tab in a window: whether a person is looking at it. */
  isSeen?(op: Operation): Promise<boolean>;
}

type Move = { to: Point | ((op: Operation) => Promise<Point | undefined>); pulses: boolean };

/** Shows whoever watches a tab where its agent points. Nothing waits for it, so watching changes no action. */
export class VisibleCursor {
  owner: CursorOwner | undefined;
  private at: Point = { x: 0, y: 0 };
  /** The latest move that has not been drawn. A drag makes more of them than are worth drawing. */
  private next: Move | undefined;
  private drawing: Promise<void> | undefined;
  private drawn: { pulses: boolean; when: number } | undefined;

  constructor(
    page: Page,
    private readonly screencast: SharedScreencast,
    private readonly frames: Frames,
  ) {
    page.on('parsed', () => {
      if (this.drawn && performance.now() - this.drawn.when < CARRY_OVER_MS) this.moveTo(this.at, this.drawn.pulses);
    });
  }

  /** A function for `to` is called only if somebody watches. */
  moveTo(to: Move['to'], pulses = false): void {
    if (!this.owner?.isSeen && !this.screencast.isWatched) return;
    this.next = { to, pulses: pulses || this.next?.pulses === true };
    this.drawing ??= this.drawAll();
  }

  /** Takes it out of the page, until the next move. */
  async hide(op: Operation): Promise<void> {
    this.next = undefined;
    if (this.drawing) await op.race(this.drawing);
    if (!this.drawn) return;
    this.drawn.when = Number.NEGATIVE_INFINITY;
    await op.race(
      quietly(async (own) => {
        await this.show(own);
        // Not before: a page that a dialog holds still has it, and is asked again next time.
        this.drawn = undefined;
      }),
    );
  }

  private async drawAll(): Promise<void> {
    // The input that is being shown goes out first.
    await new Promise(setImmediate);
    while (this.next) {
      const move = this.next;
      this.next = undefined;
      await quietly((op) => this.draw(op, move));
    }
    this.drawing = undefined;
  }

  private async draw(op: Operation, { to: target, pulses }: Move): Promise<void> {
    const { owner, at: from } = this;
    if (!owner || !(this.screencast.isWatched || (await owner.isSeen?.(op)))) return;
    const to = typeof target === 'function' ? await target(op) : target;
    if (!to) return;
    this.at = to;
    this.drawn = { pulses, when: performance.now() };
    await this.show(op, { from, to, pulses, color: owner.color, label: owner.label });
  }

  private async show(op: Operation, look?: CursorLook): Promise<void> {
    await (await this.frames.main(op)).call(op, 'showCursor', look);
  }
}

/** A page that is leaving, hung or held by a dialog goes without a cursor. */
function quietly(work: (op: Operation) => Promise<void>): Promise<void> {
  return inBackground(DRAW_LIMIT_MS, work);
}
