import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Stored } from '../platform/formats.ts';
import { readStored, writeStored } from '../platform/stored.ts';
import type { Operation } from '../protocol/operation.ts';
import { isUnsent, type Receipt, refusedReceipt, withNotice } from '../protocol/receipt.ts';
import { Refusal } from '../protocol/refusal.ts';
import { quoted } from '../view/line.ts';
import { unknownOutcome } from './at-most-once.ts';
import { storable } from './journal.ts';

type KeyUse = Stored<'onceKey'>;

/** Sees to it that one call runs under each `--once` key of a profile. A key is a file, and so never expires. */
export class OnceKeys {
  private readonly running = new Map<string, Promise<unknown>>();

  constructor(private readonly folder: string) {}

  /** The receipt of the call that has used the key, and otherwise that of `perform`, which calls `begin` before it sends. */
  async run(op: Operation, use: KeyUse, perform: (begin: () => void) => Promise<Receipt>): Promise<Receipt> {
    const { key } = use;
    for (let other = this.running.get(key); other; other = this.running.get(key)) {
      op.waitingFor(`the call that is running under the key ${quoted(key)}`);
      await op.race(other);
    }
    const file = path.join(this.folder, `${hash('sha256', key)}.json`);
    const earlier = readStored(file, 'onceKey');
    if (earlier) return replayOf(earlier, use);
    const receipt = recorded(file, use, perform).finally(() => this.running.delete(key));
    this.running.set(key, Promise.allSettled([receipt]));
    return receipt;
  }
}

async function recorded(file: string, use: KeyUse, perform: (begin: () => void) => Promise<Receipt>): Promise<Receipt> {
  let begun = false;
  const receipt = await perform(() => {
    writeStored(file, 'onceKey', use, { flush: true });
    begun = true;
  });
  try {
    if (begun && isUnsent(receipt)) fs.rmSync(file);
    else if (begun) writeStored(file, 'onceKey', { ...use, receipt: storable(receipt) });
  } catch {
    // The caller must still hear what was done. A later call finds the key without a receipt, and does not run.
  }
  return receipt;
}

function replayOf({ key, id, session, command, digest, receipt }: KeyUse, now: KeyUse): Receipt {
  const user = `The key ${quoted(key)} was used by request ${id} of session ${quoted(session)}`;
  if (digest !== now.digest) {
    const message = `${user}, which was another call (${command}, with its own arguments). Nothing was sent.`;
    throw new Refusal('invalid_arguments', message, 'give each call that is to run a key of its own');
  }
  const stored = receipt ?? refusedReceipt(id, session, unknownOutcome(`The daemon died during ${command}`, id));
  return withNotice({ ...stored, replayed: true }, `${user}. This is its receipt, and nothing was run now.`);
}
