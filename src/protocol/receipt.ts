import { type RefusalDetails, refusalText } from './refusal.ts';
import type { Step } from './step.ts';

export interface TabInfo {
  id: string;
  url: string;
  title: string;
}

export type DialogKind = 'alert' | 'confirm' | 'prompt' | 'beforeunload';

/** Something that happened beside the changes to the page's tree. */
export type Event =
  | { type: 'dialog'; kind: DialogKind; message: string; defaultText?: string }
  | { type: 'file_chooser'; multiple: boolean }
  | { type: 'permission'; origin: string; names: string[] }
  | { type: 'tab_opened'; tab: TabInfo }
  | { type: 'tab_closed'; tab: TabInfo }
  | { type: 'download'; state: 'saved'; name: string; path: string; bytes: number }
  | { type: 'download'; state: 'running' | 'failed'; name: string }
  /** Text that the page showed and took away again before the receipt was made. */
  | { type: 'message'; text: string }
  | { type: 'validation'; field: string; message: string }
  | { type: 'request_failed'; method: string; url: string; status?: number; error?: string }
  | { type: 'page_error'; message: string }
  /** A picture meant for the model. Front ends that can carry images send this file along. */
  | { type: 'image'; path: string; mimeType: string; width: number; height: number }
  /** A word from tabyard itself, such as that the browser had to be started again. */
  | { type: 'notice'; text: string };

/** The reply to every command. */
export interface Receipt {
  ok: boolean;
  requestId: string;
  session: string;
  /** Everything a model needs, within the token budget. */
  text: string;
  value?: unknown;
  /** The value is only a part of what was asked for, and the text says why. */
  partial?: true;
  tab?: TabInfo;
  events: Event[];
  /** Absolute paths of the files that this command wrote. */
  files: string[];
  refusal?: RefusalDetails;
}

/** What a command's handler has to say. The dispatcher adds the rest to make a receipt. */
export interface Outcome {
  /** What was done and what changed, without the events. */
  text: string;
  value?: unknown;
  partial?: true;
  files?: string[];
  /** Set when the command failed after it had done something, which `text` then tells. */
  refusal?: RefusalDetails;
  /** What was done, in terms that outlast the page, for `export`. */
  steps?: Step[];
  /** The receipt of an earlier call, which is the reply just as it is. */
  replay?: Receipt;
}

/** The receipt of a call that came to nothing but a refusal. */
export function refusedReceipt(
  requestId: string,
  session: string,
  { code, message, next, ask }: RefusalDetails,
): Receipt {
  const refusal = { code, message, next, ...(ask && { ask }) };
  return { ok: false, requestId, session, text: refusalText(refusal), events: [], files: [], refusal };
}
