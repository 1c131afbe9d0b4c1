import { addressFrom } from '../../parsers/address.ts';
import { quoted } from '../../parsers/argument-values.ts';
import { withLock } from '../../platform/lock.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Call } from '../define.ts';

/** What the commands in this folder share. None starts a daemon, and none is journaled. */
export const managing = {
  topic: 'Settings, policy and secrets',
  safety: 'manage',
  blockedByDialog: false,
  paths: {},
  runs: 'standalone',
} as const;

/** Without a daemon each command has a process of its own, and two that rewrite one file would lose a change. */
export function alone<T>({ op, runtime }: Call, change: () => T): Promise<T> {
  return withLock(op, runtime.profile.paths.lock('settings'), async () => change());
}

/** The origin that `open` would go to. */
export function exactOrigin(text: string): string {
  const { origin } = new URL(addressFrom(text));
  if (origin.startsWith('http') && !/\*|%2a/i.test(origin)) return origin;
  throw new Refusal('invalid_arguments', `${quoted(text)} is not one exact origin, such as https://example.com.`);
}
