import type { Operation } from '../protocol/operation.ts';
import { Refusal } from '../protocol/refusal.ts';

const MAX_WAITING = 500;

/** Runs one session's calls in the order in which they came. */
export class Queue {
  /** How many calls have had their turn. */
  turns = 0;
  private readonly waiting = new Set<() => void>();
  private running: string | undefined;

  get busy(): boolean {
    return this.running !== undefined;
  }

  /** `label` names this work to those who time out behind it. */
  async run<T>(op: Operation, label: string, work: () => Promise<T>): Promise<T> {
    if (this.busy) await this.turn(op);
    this.running = label;
    this.turns++;
    try {
      return await work();
    } finally {
      this.passOn();
    }
  }

  private turn(op: Operation): Promise<void> {
    if (this.waiting.size >= MAX_WAITING) {
      throw new Refusal('too_large', `${MAX_WAITING} calls are already waiting in this session.`);
    }
    op.waitingFor(`this session’s earlier ${this.running}. Nothing was sent`);
    return new Promise((resolve, reject) => {
      const admit = (): void => {
        withdraw();
        op.waitingFor('');
        resolve();
      };
      this.waiting.add(admit);
      const withdraw = op.onStop((reason) => {
        this.waiting.delete(admit);
        reject(reason);
      });
    });
  }

  /** The queue stays busy until the next in line has taken over, so that a newcomer cannot slip in between. */
  private passOn(): void {
    const [admit] = this.waiting;
    if (admit) this.waiting.delete(admit);
    else this.running = undefined;
    admit?.();
  }
}
