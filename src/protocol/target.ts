/** With `whole`, a part of a label is not enough, though its case, spacing and decoration still do not count. */
export type TextMatch = ({ text: string; exact: boolean } | { regex: string; flags: string }) & { whole?: true };

/** How a command names an element. It is plain JSON, since it travels into pages. */
export type Target =
  | { kind: 'ref'; ref: number }
  /** With `orWhole`, a label that differs only in case or decoration will do where none is exact. */
  | { kind: 'role'; role: string; name?: TextMatch; orWhole?: true }
  | { kind: 'text' | 'label' | 'placeholder'; text: TextMatch }
  | { kind: 'testId'; id: string; attribute?: string }
  | { kind: 'css'; selector: string };
