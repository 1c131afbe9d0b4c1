// Which browser a profile works in, where that is not one that tabyard launches. It is on disk for the next daemon.
import fs from 'node:fs';
import { placeOf } from '../drivers/chromium/links/http.ts';
import type { ProfilePaths } from '../platform/paths.ts';
import { readStored, writeStored } from '../platform/stored.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { Remote } from '../protocol/wire.ts';

const FORMAT = 1;

/** A person's grant of their own browser. */
export interface Consent {
  kind: 'switch' | 'extension';
  /** For the switch: the browser's user data folder. */
  folder?: string;
  expiresAt: number;
  /** Whether `policy.personal` was off before, and so goes off again with the grant. */
  setPolicy: boolean;
}

export type Attachment = Remote | Consent;

export function readAttachment(paths: ProfilePaths): Attachment | undefined {
  return readStored<Attachment>(paths.attachment, FORMAT);
}

export function writeAttachment(paths: ProfilePaths, attachment: Attachment | undefined): void {
  if (attachment) writeStored(paths.attachment, FORMAT, attachment);
  else fs.rmSync(paths.attachment, { force: true });
}

export function isConsent(attachment: Attachment | undefined): attachment is Consent {
  return attachment?.kind === 'switch' || attachment?.kind === 'extension';
}

export function hasExpired(attachment: Attachment | undefined): boolean {
  return isConsent(attachment) && !(Date.now() < attachment.expiresAt);
}

/** Equal for two attachments that lead to one browser. */
export function identityOf(attachment: Attachment | undefined): string {
  if (!attachment) return 'launched';
  return `${attachment.kind} ${isConsent(attachment) ? (attachment.folder ?? '') : attachment.url}`;
}

export function attachmentText(attachment: Attachment | undefined): string {
  if (!attachment) return 'a browser that tabyard has launched';
  if (isConsent(attachment))
    return `the person’s own browser, by ${attachment.kind === 'switch' ? 'its switch' : 'the extension'}`;
  return `the ${attachment.kind === 'cdp' ? 'browser' : 'grid'} at ${placeOf(attachment.url)}`;
}

/** It carries no `ask`, so that no MCP client offers to answer it. */
export function consentExpired({ name }: ProfilePaths, { kind }: Attachment): Refusal {
  const profile = name === 'default' ? '' : ` --profile ${name}`;
  const next = `ask the person to run: tabyard attach ${kind}${profile}, or tabyard detach${profile}`;
  return new Refusal('needs_approval', 'The person’s grant of their own browser has expired.', next);
}
