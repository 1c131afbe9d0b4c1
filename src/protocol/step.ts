/** An element in terms that outlast its page, for replaying an action where there are no refs. */
export interface ElementAddress {
  role: string;
  name?: string;
  /** The name is our guess, so no other tool knows the element by it. */
  guessed?: true;
  /** The leading text of the row, list item or card that it sits in. */
  record?: string;
  /** A selector for that kind of record, such as `tr` or `div.card`. */
  recordCss?: string;
  /** Another element in its record, or without one in its document, reads the same. */
  twin?: true;
  /** Given only where no other element has it. */
  testId?: string;
  /** Unique when it was made. A space in it may cross into a shadow root. */
  css: string;
  /** A selector for each frame on the way to the element, outermost first. */
  frames: string[];
}

/** One thing that was done to a page. */
export interface Step {
  /** The name of the command that does it. */
  action: string;
  element?: ElementAddress;
  /** Where a drag ended. */
  to?: ElementAddress;
  /** The command's other arguments. A stored secret's name is among them, but no secret text. */
  args: Record<string, unknown>;
  /** Text was entered that must not be kept. */
  secret?: true;
}
