// What the page makes of a native drag, which the browser does not tell.
import { nextTask } from './clock.ts';

let start: Event | undefined;
let over: Event | undefined;
let overField = false;

function onDragStart(event: Event): void {
  start = event;
}

function onDragOver(event: Event): void {
  const [target] = event.composedPath();
  over = event;
  overField = target instanceof Element && target.matches(':read-write, input[type=file]');
}

export function followDrags(): void {
  addEventListener('dragstart', onDragStart, true);
  addEventListener('dragover', onDragOver, true);
}

export async function dragStarted(): Promise<boolean> {
  await nextTask();
  const started = start !== undefined && !start.defaultPrevented;
  start = over = undefined;
  return started;
}

export async function takesDrop(): Promise<boolean> {
  await nextTask();
  const takes = over !== undefined && (over.defaultPrevented || overField);
  over = undefined;
  return takes;
}
