// Which browser a profile works in, where that is not one that tabyard launches. It is on disk for the next daemon.

import fs from 'node:fs';
import { placeOf } from '../parsers/address.ts';
import type { Stored } from '../platform/formats.ts';
import type { ProfilePaths } from '../platform/paths.ts';
import { readStored, writeStored } from '../platform/stored.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { Remote } from '../protocol/wire.ts';

export type Attachment = Stored<'attachment'>;

/** A person's grant of their own browser. */
export type Consent = Exclude<Attachment, Remote>;

export function readAttachment(paths: ProfilePaths): Attachment | undefined {
  return readStored(paths.attachment, 'attachment');
}

export function writeAttachment(paths: ProfilePaths, attachment: Attachment | undefined): void {
  if (attachment) writeStored(paths.attachment, 'attachment', attachment);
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
