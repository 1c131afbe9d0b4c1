// The failures that any driver reports in the same way.

/** The browser answered with an error. */
export class BrowserError extends Error {
  override readonly name: string = 'BrowserError';

  /** `reason` is in the browser's words. */
  constructor(
    readonly reason: string,
    message = reason,
  ) {
    super(message);
  }
}

/** The page, or the whole browser, went away before it answered. */
export class TargetClosed extends Error {
  override readonly name = 'TargetClosed';
}

/** The document went away before it answered, and its page is still there. */
export class DocumentLost extends Error {
  override readonly name = 'DocumentLost';
}

/** A script threw. The message is the page's description of what was thrown, and so is untrusted. */
export class ScriptError extends Error {
  override readonly name = 'ScriptError';
}
