import fs from 'node:fs';

/** What the first process is called in the sandboxes of Codex and Claude Code on Linux. */
const FIRST_PROCESS = /^(?:[^\0]*\/)?(?:codex-linux-sandbox|bwrap)\0/;

export const FLEETING_CAUSE =
  'This shell’s sandbox ends every process with its command, and a browser that was started here too.';
export const FLEETING_REMEDY = 'have the person exempt tabyard from the sandbox, or use tabyard over MCP';

/** Whether this runs in a sandbox that is made for one command. */
export function isInFleetingSandbox(): boolean {
  try {
    return FIRST_PROCESS.test(fs.readFileSync('/proc/1/cmdline', 'utf8'));
  } catch {
    // Only Linux has the file, and it may hide other users' processes.
    return false;
  }
}
