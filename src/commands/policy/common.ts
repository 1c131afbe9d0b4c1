import { addressFrom } from '../../protocol/address.ts';
import { quoted } from '../../protocol/argument-values.ts';
import { Refusal } from '../../protocol/refusal.ts';

/** What the commands in this folder share. None starts a daemon, and none is journaled. */
export const managing = {
  topic: 'Settings, policy and secrets',
  safety: 'manage',
  blockedByDialog: false,
  paths: {},
  runs: 'standalone',
} as const;

/** The origin that `open` would go to. */
export function exactOrigin(text: string): string {
  const { origin } = new URL(addressFrom(text));
  if (origin.startsWith('http') && !/\*|%2a/i.test(origin)) return origin;
  throw new Refusal('invalid_arguments', `${quoted(text)} is not one exact origin, such as https://example.com.`);
}
