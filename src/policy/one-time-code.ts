import { Secret, TOTP, URI } from 'otpauth';
import type { Operation } from '../protocol/operation.ts';
import { Refusal } from '../protocol/refusal.ts';

/** A code with less time left than this may run out before its form is sent. */
const MIN_LIFE_MS = 2000;
/** Forty bits. Anything shorter is more likely a code than a seed. */
const MIN_SEED_BYTES = 5;

/** Reads a seed as sites show it: in base 32, perhaps in groups, or as the address in their QR code. */
export function parseSeed(seed: string): TOTP {
  try {
    const parsed = /^otpauth:/i.test(seed)
      ? URI.parse(seed)
      : new TOTP({ secret: Secret.fromBase32(seed.replace(/[\s-]/g, '')) });
    if (parsed instanceof TOTP && parsed.secret.bytes.length >= MIN_SEED_BYTES) return parsed;
  } catch {
    // The library's message would quote the seed.
  }
  throw new Refusal('invalid_arguments', 'A seed is a key in base 32 (A to Z, 2 to 7) or an otpauth://totp/ address.');
}

export async function currentCode(op: Operation, seed: string): Promise<string> {
  const generator = parseSeed(seed);
  const timestamp = Date.now();
  const lifeMs = generator.remaining({ timestamp });
  if (lifeMs >= MIN_LIFE_MS) return generator.generate({ timestamp });
  await op.pause(lifeMs);
  return generator.generate({ timestamp: timestamp + lifeMs });
}
