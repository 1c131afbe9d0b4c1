// The entry to the code that runs in each frame's main world, before the page's own. It keeps a tab that nobody is
// looking at from asking for a person's attention, and tells what only that world can see.
import { hookClipboard } from './clipboard.ts';
import { connect } from './daemon-line.ts';
import { hookFilePickers } from './file-pickers.ts';
import { hookInternals } from './internals.ts';
import { hookLinks } from './links.ts';
import { hookPrompts } from './prompts.ts';

/** The parameter of the function in which the daemon wraps this script. */
declare const headed: boolean;

if (connect()) {
  hookPrompts();
  hookClipboard();
  hookFilePickers();
  hookInternals();
  // A frame may be in a sandbox that forbids new tabs, which it cannot find out.
  if (headed && window === top && /^https?:/.test(origin)) hookLinks();
}
