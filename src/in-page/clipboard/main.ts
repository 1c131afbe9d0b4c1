// The entry to the code that gives each frame its session's clipboard in place of the system's. It runs in a world of
// its own, so that a page sees what is on that clipboard only when it is pasted there.
import {
  CLIPBOARD_ANSWER_EVENT,
  CLIPBOARD_BINDING,
  CLIPBOARD_CALL_EVENT,
  type ClipboardAnswer,
  type ClipboardCall,
  type ClipboardContent,
  type ClipboardEntry,
  type ClipboardMessage,
  type ClipboardWorld,
} from '../../protocol/clipboard.ts';
import { HOOK_RELEASE_EVENT } from '../../protocol/hooks.ts';
import { transferOf } from './content.ts';
import { copy, focusedTarget, paste } from './editing.ts';

declare const self: { clipboard?: ClipboardWorld } & Record<typeof CLIPBOARD_BINDING, (message: string) => void>;
/** The parameter of the function in which the daemon wraps this script: no person can be at this browser. */
declare const unattended: boolean;

/** The id under which an `execCommand` is told. The main world counts its own from 1. */
const COMMAND_ID = 0;
const MIDDLE_BUTTON = 1;

/** Set while an agent's key is under way. Any other key, or the browser's menu, is a person's. */
let entry: ClipboardEntry | undefined;
let wasWithheld = false;
let isReleased = false;
let isPlainPaste = false;
let isMiddleClick = false;
/** What `execCommand` has copied, and whether that is being written to the system's clipboard after all. */
let commanded: ClipboardContent = {};
let isHandingOver = false;

function tell(message: Omit<ClipboardMessage, 'origin'>): void {
  self[CLIPBOARD_BINDING](JSON.stringify({ ...message, origin }));
}

function onClipboardEvent(event: ClipboardEvent): void {
  if (!event.isTrusted || isReleased) return;
  // On Linux, a middle click pastes whatever was last selected, in any program.
  const isSelectionPaste = isMiddleClick && event.type === 'paste';
  if (!entry && !unattended && !isSelectionPaste && !isHandingOver) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  const [target = document] = event.composedPath();
  if (isHandingOver) transferOf(commanded, event.clipboardData ?? undefined);
  else if (event.type === 'copy' || event.type === 'cut') {
    const content = copy(event.type, target);
    if (content) tell({ content });
  } else if (entry?.origins && !entry.origins.includes(origin)) wasWithheld = true;
  else if (entry) paste(isPlainPaste ? { 'text/plain': entry.content['text/plain'] ?? '' } : entry.content, target);
}

function onInput(event: Event): void {
  if (!event.isTrusted) return;
  isMiddleClick = event instanceof MouseEvent && event.button === MIDDLE_BUTTON;
  isPlainPaste = event instanceof KeyboardEvent && event.shiftKey && event.code === 'KeyV';
}

/** A page can send this event by itself, so it gets no more by it than the browser would allow. */
function onCall(event: Event): void {
  if (isReleased) return;
  event.preventDefault();
  const call: ClipboardCall = JSON.parse((event as CustomEvent<string>).detail);
  const { isActive } = navigator.userActivation;
  if (call.kind === 'read') tell({ id: call.id, mayRead: isActive && isAllowed('clipboard-read') });
  else if (call.kind !== 'write') {
    const content = isActive ? copy(call.kind, focusedTarget()) : undefined;
    if (!content) return;
    commanded = content;
    tell({ id: COMMAND_ID, content });
  } else if (isAllowed('clipboard-write') && navigator.userActivation.hasBeenActive)
    tell({ id: call.id, content: call.content });
  else answer(call.id, 'denied');
}

function isAllowed(feature: string): boolean {
  const { featurePolicy } = document as { featurePolicy?: { allowsFeature(name: string): boolean } };
  return featurePolicy?.allowsFeature(feature) ?? window === top;
}

function answer(id: number, given: ClipboardAnswer): void {
  if (id !== COMMAND_ID)
    dispatchEvent(new CustomEvent(CLIPBOARD_ANSWER_EVENT, { detail: JSON.stringify([id, given]) }));
  else if (given === 'native') {
    isHandingOver = true;
    document.execCommand('copy');
    isHandingOver = false;
  }
}

function release(): void {
  isReleased = true;
}

/** It may be repeated, and has to be, since `document.open` removes all listeners. */
function listen(): void {
  for (const type of ['copy', 'cut', 'paste'] as const) addEventListener(type, onClipboardEvent, true);
  for (const type of ['keydown', 'mousedown', 'mouseup']) addEventListener(type, onInput, true);
  addEventListener(CLIPBOARD_CALL_EVENT, onCall, true);
  addEventListener(HOOK_RELEASE_EVENT, release);
}

// A document that has this code from an earlier daemon or claim goes on with that.
if (!self.clipboard) {
  self.clipboard = {
    beginKey(given) {
      entry = given;
      wasWithheld = false;
    },
    endKey() {
      entry = undefined;
      return wasWithheld;
    },
    answer,
    resume() {
      isReleased = false;
      entry = undefined;
    },
  };
  listen();
  new MutationObserver(listen).observe(document, { childList: true });
}
self.clipboard.resume();
