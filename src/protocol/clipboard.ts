// What the daemon, a frame's clipboard world and the hooks in its main world say to each other.

/** The isolated world in which each frame's copying and pasting is done, and its binding for a `ClipboardMessage`. */
export const CLIPBOARD_WORLD = 'tabyard-clipboard';
export const CLIPBOARD_BINDING = 'tellOfClipboard';

/** The event on `window` by which the main world hands on a `ClipboardCall`, as JSON. It is cancelled if it is taken. */
export const CLIPBOARD_CALL_EVENT = 'tabyard:clipboard-call';
/** The event on `window` that brings back the call's `id` and its `ClipboardAnswer`, as JSON. */
export const CLIPBOARD_ANSWER_EVENT = 'tabyard:clipboard-answer';

export const MAX_CLIPBOARD_LENGTH = 20_000_000;

/** One thing that was copied, in each of its media types. Pictures are in base 64, and all else is text. */
export type ClipboardContent = Record<string, string>;

export function isPicture(type: string): boolean {
  return /^image\/(?!svg)/.test(type);
}

/** A page's own use of the clipboard: `navigator.clipboard`, or `execCommand` with `copy` or `cut`. */
export type ClipboardCall =
  { kind: 'read'; id: number } | { kind: 'write'; id: number; content: ClipboardContent } | { kind: 'copy' | 'cut' };

/** With `content`, the call is about to copy that. Without, it reads. An `id` asks for an answer. */
export interface ClipboardMessage {
  id?: number;
  origin: string;
  content?: ClipboardContent;
  /** Whether the page has had a click or a key, in a frame that may read the clipboard. */
  mayRead?: boolean;
}

/** `native`: a person is at work in the tab, so the call is for the browser and their own clipboard. */
export type ClipboardAnswer = 'native' | 'denied' | { content: ClipboardContent };

/** What a session's clipboard holds. With `origins` it is a secret, which only a frame of one of them may have. */
export interface ClipboardEntry {
  content: ClipboardContent;
  origins?: string[];
}

/** The clipboard world's global `clipboard`, for the daemon. */
export interface ClipboardWorld {
  /** An agent's key is about to come. */
  beginKey(entry: ClipboardEntry): void;
  /** True if the key would have pasted the entry where it may not go. */
  endKey(): boolean;
  answer(id: number, answer: ClipboardAnswer): void;
  /** Uses the session's clipboard again, after the tab was given back. */
  resume(): void;
}
