// From the person's events on the live picture to gestures in the page.
import type { Gesture } from '../protocol/dashboard.ts';

const BUTTONS = ['left', 'middle', 'right'] as const;
const NAMED_KEY = /^(Enter|Tab|Backspace|Delete|Escape|Home|End|Page(Up|Down)|Arrow\w+)$/;
/** Pixels for each unit of a wheel event: by `deltaMode`, a pixel, a line or a page. */
const WHEEL_UNITS = [1, 40, 800];

export interface Size {
  width: number;
  height: number;
}

export function pointIn({ clientX, clientY }: MouseEvent, box: DOMRect, page: Size): { x: number; y: number } {
  return { x: ((clientX - box.left) * page.width) / box.width, y: ((clientY - box.top) * page.height) / box.height };
}

export function mouseGesture(
  action: 'move' | 'down' | 'up',
  event: MouseEvent,
  point: { x: number; y: number },
): Gesture {
  const { buttons, altKey, ctrlKey, metaKey, shiftKey, detail } = event;
  const dragged = buttons & 1 ? 'left' : 'none';
  const button = action === 'move' ? dragged : (BUTTONS[event.button] ?? 'none');
  const modifiers = [altKey, ctrlKey, metaKey, shiftKey].reduce((bits, held, bit) => bits | (Number(held) << bit), 0);
  return { kind: 'mouse', action, ...point, button, buttons: buttons & 7, clicks: Math.min(detail, 3), modifiers };
}

export function wheelGesture({ deltaX, deltaY, deltaMode }: WheelEvent, point: { x: number; y: number }): Gesture {
  const unit = WHEEL_UNITS[deltaMode] ?? 1;
  return { kind: 'wheel', ...point, deltaX: deltaX * unit, deltaY: deltaY * unit };
}

/** Nothing for a key that makes text or pastes. Those are left to the person's own layout, input method and clipboard. */
export function keyGesture(event: KeyboardEvent): Gesture | undefined {
  const { key, code, altKey, ctrlKey, metaKey, shiftKey, isComposing } = event;
  // Windows reports AltGr as Control and Alt.
  const isShortcut = (ctrlKey || metaKey) && !altKey;
  // On a layout of another script, a shortcut goes by the key's place.
  const letter = /^[a-z]$/i.test(key) ? key.toLowerCase() : /^Key(\w)$/.exec(code)?.[1]?.toLowerCase();
  const name = NAMED_KEY.test(key) ? key : isShortcut && letter !== 'v' && letter;
  if (!name || isComposing) return undefined;
  const held = [(ctrlKey || metaKey) && 'ControlOrMeta', altKey && 'Alt', shiftKey && 'Shift'];
  return { kind: 'key', chord: [...held, name].filter(Boolean).join('+') };
}
