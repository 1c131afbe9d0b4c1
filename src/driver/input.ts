// Trusted input, in the words of DOM events.
import type { Point } from '../protocol/page-tree.ts';

export type Button = 'left' | 'right' | 'middle';

/** The bits of an event's `modifiers`, in the order in which a chord names them. */
export const MODIFIER_BITS = { Shift: 8, Control: 2, Alt: 1, Meta: 4 };

export interface MouseEvent extends Point {
  type: 'move' | 'down' | 'up';
  /** For a move, the last of those that are held. */
  button: Button | 'none';
  /** Those that are held after the event, as the DOM counts them. */
  buttons: number;
  clickCount?: number;
  modifiers: number;
}

export interface WheelEvent extends Point {
  type: 'wheel';
  deltaX: number;
  deltaY: number;
  modifiers?: number;
}

/** An event of one finger. */
export interface TouchEvent extends Point {
  type: 'touchStart' | 'touchMove' | 'touchEnd';
  modifiers: number;
}

export type PointerEvent = MouseEvent | WheelEvent | TouchEvent;

export interface KeyEvent {
  type: 'keyDown' | 'keyUp';
  key?: string;
  code?: string;
  keyCode?: number;
  location?: number;
  modifiers?: number;
  /** What the press types. */
  text?: string;
  repeat?: boolean;
  /** The editing commands that the press stands for, such as `selectAll`, where the system would supply them. */
  commands?: string[];
}
