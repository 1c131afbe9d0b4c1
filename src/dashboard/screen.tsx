import { useEffect, useRef, useState } from 'preact/hooks';
import { type Gesture, MAX_PASTE_LENGTH, type TabView } from '../protocol/dashboard.ts';
import { keyGesture, mouseGesture, pointIn, type Size, wheelGesture } from './gestures.ts';
import { type Line, useNews } from './line.ts';

const DOUBLE_ESCAPE_MS = 600;

/** A tab's live picture, and the person's way into it. */
export function Screen({ line, tab }: { line: Line; tab: TabView }) {
  const [picture, setPicture] = useState<Size & { jpeg: string }>();
  useNews(line, (news) => news.type === 'picture' && news.tab === tab.key && setPicture(news));

  const send = (gesture: Gesture): void => {
    // Somebody who was asked for help need not say first that they will give it.
    if (!tab.takenOver) line.send({ type: 'take over', tab: tab.key });
    line.send({ type: 'gesture', tab: tab.key, gesture });
  };
  const isOpen = tab.takenOver || tab.request !== undefined;
  const { width = 1280, height = 800 } = picture ?? {};

  return (
    <>
      <div class="screen" style={{ '--ratio': width / height }}>
        <div class="picture">
          {picture ? (
            <img src={`data:image/jpeg;base64,${picture.jpeg}`} alt={`Live view of tab ${tab.id}`} />
          ) : (
            <p class="nothing">Waiting for a picture</p>
          )}
          {picture && isOpen && <Touchpad page={picture} takenOver={tab.takenOver} send={send} />}
        </div>
        {tab.dialog && <PageDialog dialog={tab.dialog} send={send} />}
      </div>
      {isOpen && (
        <p class="hint" id="hint">
          Click, type, paste and scroll in the picture. <kbd>Esc</kbd> twice leaves it.
        </p>
      )}
    </>
  );
}

interface TouchpadProps {
  page: Size;
  takenOver: boolean;
  send(gesture: Gesture): void;
}

/** An unseen text field over the picture, since only a field is given input methods and pastes. */
function Touchpad({ page, takenOver, send }: TouchpadProps) {
  const field = useRef<HTMLTextAreaElement>(null);
  const escapedAt = useRef(Number.NEGATIVE_INFINITY);
  useEffect(() => {
    if (takenOver && document.activeElement === document.body) field.current?.focus();
  }, [takenOver]);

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
  // Preact knows the composition events only by their lower-case names.
  const composition = { oncompositionend: sendText };

  return (
    <textarea
      ref={field}
      aria-label="The page"
      aria-describedby="hint"
      autocomplete="off"
      autocapitalize="off"
      spellcheck={false}
      maxLength={MAX_PASTE_LENGTH}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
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
      {...composition}
    />
  );
}

/** The browser draws a page's dialog outside the picture. */
function PageDialog({ dialog, send }: { dialog: NonNullable<TabView['dialog']>; send(gesture: Gesture): void }) {
  const { kind, message, defaultText = '' } = dialog;
  const [text, setText] = useState(defaultText);
  const accept = (event: Event): void => {
    event.preventDefault();
    send({ kind: 'dialog', accept: true, text: kind === 'prompt' ? text : undefined });
  };
  return (
    <form class="page-dialog" aria-label="The page’s dialog" onSubmit={accept}>
      <small>The page says</small>
      <p>{kind === 'beforeunload' ? 'Leave this page? Changes may be lost.' : message}</p>
      {kind === 'prompt' && (
        <input aria-label="Answer" value={text} onInput={(event) => setText(event.currentTarget.value)} />
      )}
      <div>
        {kind !== 'alert' && (
          <button type="button" onClick={() => send({ kind: 'dialog', accept: false })}>
            Cancel
          </button>
        )}
        <button type="submit" class="primary">
          OK
        </button>
      </div>
    </form>
  );
}
