/** Counts the numbers of a sequence that others have taken between ours. */
class IdGaps {
  private last = 0;
  private others = 0;

  note(id: number): void {
    this.others += Math.max(0, id - this.last - 1);
    this.last = id;
  }

  take(): number {
    const { others } = this;
    this.others = 0;
    return others;
  }
}

/**
 * Our timers and animation frames. Each kind is numbered in one sequence for all of a document's worlds, so a gap
 * between two of our own numbers tells that the page has put work off, without patching the page.
 */
export class Clock {
  private readonly timers = new IdGaps();
  private readonly frames = new IdGaps();

  /** Sets a timer. Returns the way to cancel it. */
  later(ms: number, callback: () => void): () => void {
    const id = setTimeout(callback, ms);
    this.timers.note(id);
    return () => clearTimeout(id);
  }

  /** Whether the page has set a timer since this was last asked. */
  pageSetTimers(): boolean {
    this.later(0, () => {})();
    return this.timers.take() > 0;
  }

  /** Whether the page has asked for an animation frame since this was last asked. */
  pageAskedForFrames(): boolean {
    const id = requestAnimationFrame(() => {});
    cancelAnimationFrame(id);
    this.frames.note(id);
    return this.frames.take() > 0;
  }

  /** Resolves after the next frame has been drawn. A document that is off screen draws none, so this gives up soon. */
  async nextFrame(limitMs = 100): Promise<void> {
    await new Promise<void>((resolve) => {
      const cancel = this.later(limitMs, resolve);
      this.frames.note(
        requestAnimationFrame(() => {
          cancel();
          resolve();
        }),
      );
    });
    await nextTask();
  }
}

/** Resolves after the tasks that are queued now, such as a framework's render. */
export function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = (): void => {
      port1.close();
      resolve();
    };
    port2.postMessage(0);
  });
}

/** Whether our timers and listeners run. In a sandbox without scripts they do not. */
export function runsCallbacks(): boolean {
  return matchMedia('(scripting: enabled)').matches;
}
