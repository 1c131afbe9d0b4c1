/**
 * Marks in an action's code, for what only the finished script can name. Texts are written with their control
 * characters escaped, so none can hold one.
 */
export const PAGE = '\x01';
export const SECRET = '\x02';

export interface Action {
  type: 'action';
  tab: string;
  /** Where the tab was, for a script that has no earlier step to get it there. */
  url?: string;
  /** A Playwright call, to be awaited. */
  code: string;
  /** It only waits, and so is the cause of nothing that follows. */
  waits?: true;
  /** It takes the tab to an address, wherever that was. */
  opens?: true;
  /** What `SECRET` stands for: a stored secret's name, or else something that tells one password field from another. */
  secret?: { name: string } | { field: string };
}

/** What the action before it led to. A script must prepare for it before that action. */
export type Sequel =
  | { type: 'popup'; tab: string }
  | { type: 'dialog'; tab: string; accept: boolean; text?: string }
  | { type: 'chooser'; tab: string; files: string }
  | { type: 'download'; tab: string };

/** Something was done that a script cannot repeat. */
interface Gap {
  type: 'gap';
  what: string;
}

/** One thing that a session did, by command or by program, in a form that needs no ref. */
export type Entry = Action | Sequel | Gap;
