// Trusted input, as DevTools takes it.
import type { Protocol } from 'devtools-protocol';
import type { DragData, DragEvent, NativeDrag } from '../../../driver/capabilities.ts';
import { Emitter } from '../../../driver/emitter.ts';
import type { KeyEvent, PointerEvent } from '../../../driver/input.ts';
import type { Operation } from '../../../protocol/operation.ts';
import type { CdpSession } from '../cdp/session.ts';

const MOUSE_TYPES = { move: 'mouseMoved', down: 'mousePressed', up: 'mouseReleased' } as const;
const NUMPAD = 3;
const ANY_OPERATION = -1;

export function sendPointerEvent(op: Operation, cdp: CdpSession, event: PointerEvent): Promise<void> {
  const { x, y, modifiers } = event;
  switch (event.type) {
    case 'wheel':
      return cdp.send(op, 'Input.dispatchMouseEvent', { ...event, type: 'mouseWheel' });
    case 'touchStart':
    case 'touchMove':
    case 'touchEnd': {
      const touchPoints = event.type === 'touchEnd' ? [] : [{ x, y }];
      return cdp.send(op, 'Input.dispatchTouchEvent', { type: event.type, touchPoints, modifiers });
    }
    default: {
      const force = event.buttons ? 0.5 : 0;
      return cdp.send(op, 'Input.dispatchMouseEvent', { ...event, type: MOUSE_TYPES[event.type], force });
    }
  }
}

export function keyRequestOf({ type, keyCode, repeat, ...event }: KeyEvent): Protocol.Input.DispatchKeyEventRequest {
  return {
    ...event,
    type: type === 'keyDown' && !event.text ? 'rawKeyDown' : type,
    windowsVirtualKeyCode: keyCode,
    isKeypad: event.location === NUMPAD,
    unmodifiedText: event.text,
    autoRepeat: repeat,
  };
}

export class ChromiumDrag extends Emitter<{ start: [data: DragData] }> implements NativeDrag {
  constructor(private readonly cdp: CdpSession) {
    super();
    cdp.on('Input.dragIntercepted', ({ data }) => this.emit('start', data));
  }

  intercept(enabled: boolean): void {
    this.cdp.post('Input.setInterceptDrags', { enabled });
  }

  /** Data that came from the page names its own operations. */
  send(op: Operation, { data, ...event }: DragEvent): Promise<void> {
    const request = { ...event, data: { dragOperationsMask: ANY_OPERATION, ...data } };
    return this.cdp.send(op, 'Input.dispatchDragEvent', request);
  }
}
