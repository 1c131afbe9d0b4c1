// Timers and animation frames are numbered in one sequence for all of a document's worlds.
// So the gap between two of our own numbers tells that the page has put work off, without patching the page.

class Tally {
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

const timers = new Tally();
const frames = new Tally();

/** Returns the way to cancel. */
export function later(ms: number, callback: () => void): () => void {
  const id = setTimeout(callback, ms);
  timers.note(id);
  return () => clearTimeout(id);
}

/** Whether the page has set a timer since this was last asked. */
export function pageSetTimers(): boolean {
  later(0, () => {})();
  return timers.take() > 0;
}

export function pageAskedForFrames(): boolean {
  const id = requestAnimationFrame(() => {});
  cancelAnimationFrame(id);
  frames.note(id);
  return frames.take() > 0;
}

/** After the next frame has been drawn. A frame that is off screen draws none, so this gives up soon. */
export async function nextFrame(limitMs = 100): Promise<void> {
  await new Promise<void>((resolve) => {
    const cancel = later(limitMs, resolve);
    frames.note(
      requestAnimationFrame(() => {
        cancel();
        resolve();
      }),
    );
  });
  await nextTask();
}

/** After the tasks that are queued now, such as a framework's render. */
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

/** A sandbox without scripts runs none of our timers and listeners either. */
export function runsCallbacks(): boolean {
  return matchMedia('(scripting: enabled)').matches;
}
