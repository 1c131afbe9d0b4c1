import { nextTask } from './clock.ts';

/** What the page makes of a native drag, which the browser does not tell. */
export class NativeDrag {
  private start: Event | undefined;
  private over: Event | undefined;
  private isOverField = false;

  listen(): void {
    addEventListener('dragstart', this.onDragStart, true);
    addEventListener('dragover', this.onDragOver, true);
  }

  async hasStarted(): Promise<boolean> {
    await nextTask();
    const started = this.start !== undefined && !this.start.defaultPrevented;
    this.start = this.over = undefined;
    return started;
  }

  async takesDrop(): Promise<boolean> {
    await nextTask();
    const takes = this.over !== undefined && (this.over.defaultPrevented || this.isOverField);
    this.over = undefined;
    return takes;
  }

  private readonly onDragStart = (event: Event): void => {
    this.start = event;
  };

  private readonly onDragOver = (event: Event): void => {
    const [target] = event.composedPath();
    this.over = event;
    this.isOverField = target instanceof Element && target.matches(':read-write, input[type=file]');
  };
}
