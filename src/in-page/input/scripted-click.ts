import { centreOf } from '../../geometry/rects.ts';
import type { PageApi } from '../../protocol/page-api.ts';
import { rectOf } from '../dom/geometry.ts';
import { unchangedElement } from '../refs/resolve.ts';
import { isReaderSwitch } from '../semantics/reader-switch.ts';
import { roleOf } from '../semantics/roles.ts';
import { isDisabled } from '../semantics/states.ts';

const BUTTONS = ['left', 'middle', 'right'];

/** The events of a click, made by script. They reach an element that no pointer can, and the page can tell. */
export const clickByScript: PageApi['clickByScript'] = (handle, { count, button, modifiers }) => {
  const element = unchangedElement(handle);
  if (!element) return { obstacle: 'stale' };
  if (isDisabled(element)) return { obstacle: 'disabled' };
  const { x, y } = centreOf(rectOf(element));
  const send = (type: string, detail: number): void => {
    const init = {
      ...{ bubbles: true, cancelable: true, composed: true, clientX: x, clientY: y, detail, pointerType: 'mouse' },
      button: BUTTONS.indexOf(button),
      altKey: modifiers.includes('Alt'),
      ctrlKey: modifiers.includes('Control'),
      metaKey: modifiers.includes('Meta'),
      shiftKey: modifiers.includes('Shift'),
    };
    element.dispatchEvent(type.startsWith('pointer') ? new PointerEvent(type, init) : new MouseEvent(type, init));
  };
  // Some such switches turn on as the focus reaches them.
  if (element instanceof HTMLElement && isReaderSwitch(element, roleOf(element)))
    element.focus({ preventScroll: true });
  const last = { left: 'click', right: 'contextmenu' }[button] ?? 'auxclick';
  for (let detail = 1; detail <= count; detail++) {
    for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', last]) send(type, detail);
  }
  if (count === 2 && button === 'left') send('dblclick', 2);
  return undefined;
};
