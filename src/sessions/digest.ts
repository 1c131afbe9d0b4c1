import { createHmac, randomBytes } from 'node:crypto';
import { readStored, writeStored } from '../platform/stored.ts';

/**
 * Tells calls apart without keeping their arguments. The key lies outside the sessions' folders, so a journal that is
 * passed on gives no way to guess a password that was typed.
 */
export function digesterAt(keyFile: string): (call: unknown) => string {
  let key: string | undefined;
  return (call) => {
    key ??= readStored(keyFile, 'journalKey')?.key ?? newKey(keyFile);
    return createHmac('sha256', key).update(JSON.stringify(call)).digest('base64url').slice(0, 22);
  };
}

function newKey(file: string): string {
  const key = randomBytes(32).toString('base64url');
  writeStored(file, 'journalKey', { key });
  return key;
}
