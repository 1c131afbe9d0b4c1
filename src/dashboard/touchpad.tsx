import { useEffect, useRef } from 'preact/hooks';
import { type Gesture, MAX_PASTE_LENGTH } from '../protocol/dashboard.ts';
import { isSecondTap } from './double-press.ts';
import { Finger } from './finger.ts';
import { keyGesture, mouseGesture, pointIn, type Size, wheelGesture } from './gestures.ts';

const DOUBLE_ESCAPE_MS = 600;
const EDITS: Record<string, string> = { deleteContentBackward: 'Backspace', insertLineBreak: 'Enter' };

export const isTouch = (): boolean => matchMedia('(pointer: coarse)').matches;

interface TouchpadProps {
  page: Size;
  takenOver: boolean;
  /** Whether it takes the focus, if nothing else has that. */
  wantsKeys: boolean;
  send(gesture: Gesture): void;
}

/** An unseen text field over the picture, since only a field is given input methods and pastes. */
export function Touchpad({ page, takenOver, wantsKeys, send }: TouchpadProps) {
  const field = useRef<HTMLTextAreaElement>(null);
  const finger = useRef<Finger | undefined>(undefined);
  const escapedAt = useRef(Number.NEGATIVE_INFINITY);
  useEffect(() => {
    if (wantsKeys && document.activeElement === document.body && !isTouch()) field.current?.focus();
  }, [wantsKeys]);

  const at = (event: MouseEvent) => pointIn(event, (event.currentTarget as Element).getBoundingClientRect(), page);
  const sendText = (): void => {
    const text = field.current?.value;
    if (!field.current || !text) return;
    field.current.value = '';
    send({ kind: 'text', text });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    // Until the tab is theirs, Tab must lead a person past the picture.
    const gesture = takenOver || event.key !== 'Tab' ? keyGesture(event) : undefined;
    if (!gesture) return;
    event.preventDefault();
    if (event.key !== 'Escape') send(gesture);
    else if (event.timeStamp - escapedAt.current < DOUBLE_ESCAPE_MS) document.getElementById('hand-back')?.focus();
    else {
      escapedAt.current = event.timeStamp;
      send(gesture);
    }
  };
  const onPointerDown = (event: PointerEvent): void => {
    const pad = event.currentTarget as Element;
    pad.setPointerCapture(event.pointerId);
    if (event.pointerType !== 'touch') return;
    finger.current?.cancel();
    const isOwn = event.isPrimary && !isSecondTap(event);
    finger.current = isOwn ? new Finger(at(event), page.width / pad.clientWidth, send) : undefined;
  };
  const endTouch = (how: 'lift' | 'cancel'): void => {
    finger.current?.[how]();
    finger.current = undefined;
  };
  // An on-screen keyboard names no keys, and tells only what it would edit.
  const onBeforeInput = (event: InputEvent): void => {
    const chord = event.isComposing ? undefined : EDITS[event.inputType];
    if (!chord) return;
    event.preventDefault();
    send({ kind: 'key', chord });
  };
  // Preact knows these only by their lower-case names. A tap must neither click twice nor raise the keyboard.
  const lowerCase = {
    oncompositionend: sendText,
    ontouchend: (event: Event) => event.cancelable && event.preventDefault(),
  };

  return (
    <textarea
      ref={field}
      id="touchpad"
      aria-label="The page"
      aria-describedby="hint"
      autocomplete="off"
      autocapitalize="off"
      spellcheck={false}
      maxLength={MAX_PASTE_LENGTH}
      onPointerDown={onPointerDown}
      onPointerMove={(event) => finger.current?.move(at(event))}
      onPointerUp={() => endTouch('lift')}
      onPointerCancel={() => endTouch('cancel')}
      onBeforeInput={onBeforeInput}
      onMouseDown={(event) => send(mouseGesture('down', event, at(event)))}
      onMouseUp={(event) => send(mouseGesture('up', event, at(event)))}
      onMouseMove={(event) => takenOver && send(mouseGesture('move', event, at(event)))}
      onContextMenu={(event) => event.preventDefault()}
      onWheel={(event) => {
        event.preventDefault();
        send(wheelGesture(event, at(event)));
      }}
      onKeyDown={onKeyDown}
      onInput={(event) => event.isComposing || sendText()}
      {...lowerCase}
    />
  );
}
