import { useEffect, useRef, useState } from 'preact/hooks';
import type { Gesture, TabView } from '../protocol/dashboard.ts';
import type { Size } from './gestures.ts';
import { type Line, useNews } from './line.ts';
import { hasPrompt, Prompt } from './prompts.tsx';
import { isTouch, Touchpad } from './touchpad.tsx';

/** Below this width a desktop's page is too small to read. */
const PHONE_WIDTH = 700;
const REFIT_MS = 1500;

interface Props {
  line: Line;
  tab: TabView;
  isInHand: boolean;
  /** The person has handed it back, and the page is getting its own size again. */
  isDone: boolean;
  send(gesture: Gesture): void;
}

/** A tab's live picture, and the person's way into it. */
export function Screen({ line, tab, isInHand, isDone, send }: Props) {
  const [picture, setPicture] = useState<Size & { jpeg: string }>();
  useNews(line, (news) => news.type === 'picture' && news.tab === tab.key && setPicture(news));
  const isOpen = tab.takenOver || tab.request !== undefined;
  const { width = 1280, height = 800 } = picture ?? {};

  const frame = useRef<HTMLDivElement>(null);
  const [isFitted, setFitted] = useState(true);
  const isSmall = innerWidth < PHONE_WIDTH;
  // Not on each change of height, which the keyboard brings. A new daemon gives the page its old size again.
  const fits = isSmall && isOpen && !isDone && isFitted && picture !== undefined && !tab.dialog;
  useEffect(() => {
    const askForSize = (): void => {
      const { clientWidth = 0, clientHeight = 0 } = frame.current ?? {};
      if (fits && width !== clientWidth) send({ kind: 'fit', size: { width: clientWidth, height: clientHeight } });
    };
    askForSize();
    // A wish is lost while the daemon is down.
    const timer = setInterval(askForSize, REFIT_MS);
    return () => clearInterval(timer);
  }, [fits, width, innerWidth]);
  const switchFit = (): void => {
    if (isFitted) send({ kind: 'fit' });
    setFitted(!isFitted);
  };

  return (
    <>
      <div class="screen" ref={frame} style={{ '--ratio': width / height }}>
        <div class="picture">
          {picture ? (
            <img src={`data:image/jpeg;base64,${picture.jpeg}`} alt={`Live view of tab ${tab.id}`} />
          ) : (
            <p class="nothing">Waiting for a picture</p>
          )}
          {picture && isOpen && (
            <Touchpad
              page={picture}
              takenOver={tab.takenOver || isInHand}
              wantsKeys={isInHand && !hasPrompt(tab)}
              send={send}
            />
          )}
        </div>
        <Prompt {...{ line, tab, isInHand, send }} />
      </div>
      {isOpen && (
        <div class="hint">
          <p id="hint">
            {isTouch() ? (
              'Tap, swipe to scroll, or hold to drag.'
            ) : (
              <>
                Click, type, paste and scroll in the picture. <kbd>Esc</kbd> twice leaves it.
              </>
            )}
          </p>
          {isSmall && (
            <button type="button" onClick={switchFit}>
              {isFitted ? 'Whole page' : 'Fit'}
            </button>
          )}
          {isTouch() && <Typing send={send} />}
        </div>
      )}
    </>
  );
}

/** A finger has neither keys nor a shortcut for pasting. */
function Typing({ send }: Pick<Props, 'send'>) {
  const paste = async (): Promise<void> => {
    const text = await navigator.clipboard.readText().catch(() => '');
    if (text) send({ kind: 'text', text });
  };
  return (
    <>
      {navigator.clipboard && (
        <button type="button" onClick={paste}>
          Paste
        </button>
      )}
      <button type="button" onClick={() => document.getElementById('touchpad')?.focus()}>
        Keyboard
      </button>
    </>
  );
}
