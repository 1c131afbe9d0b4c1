// A profile is made by its first use. So a mistyped name must not pass for the profile that was meant.
import fs from 'node:fs';
import path from 'node:path';
import { listIfPresent } from '../platform/files.ts';
import { isProfileName, type ProfilePaths } from '../platform/paths.ts';
import { type Receipt, refusedReceipt } from '../protocol/receipt.ts';
import { Refusal } from '../protocol/refusal.ts';
import { isTypoOf } from '../text/nearest.ts';

/** The commands that are about all profiles, whichever one they are sent to. */
const ABOUT_ALL = /^(profile|extension) /;
/** The commands whose answer is true of a profile that has yet to be made. */
const DESCRIBING = ['status', 'config get'];
const NAMES_OFFERED = 10;

/** Sends a command. Where its profile does not exist, it is refused, or its receipt says so. */
export async function withProfileCheck(
  paths: ProfilePaths,
  command: string,
  send: () => Promise<Receipt>,
): Promise<Receipt> {
  const { name, folder } = paths;
  if (name === 'default' || ABOUT_ALL.test(command) || fs.existsSync(folder)) return send();
  const others = [...new Set(['default', ...listIfPresent(path.dirname(folder)).filter(isProfileName)])];
  const meant = others.find((other) => isTypoOf(name, other) && stemOf(name) !== stemOf(other));
  const missing = `There is no profile "${name}".`;
  if (meant) {
    const next = `--profile ${meant}; or for a new one: profile add ${name}`;
    throw new Refusal('not_found', `${missing} Did you mean ${meant}? Nothing was done.`, next);
  }
  const receipt = await send();
  const isMade = fs.existsSync(folder);
  const known = others.slice(0, NAMES_OFFERED).join(', ');
  if (receipt.ok && !isMade && !DESCRIBING.includes(command)) {
    const refusal = new Refusal('not_found', `${missing} Nothing was done.`, `--profile with one of: ${known}`);
    return refusedReceipt(receipt.requestId, receipt.session, refusal);
  }
  const text = isMade ? `This made the new profile "${name}", which shares nothing with: ${known}.` : missing;
  return { ...receipt, text: `${receipt.text}\n! ${text}`, events: [...receipt.events, { type: 'notice', text }] };
}

/** A name without its counter. `agent-1` and `agent-2` are two of a series, and no slip for each other. */
function stemOf(name: string): string {
  return name.replace(/[-_]?\d+$|(^|[-_])[a-z]$/, '');
}
