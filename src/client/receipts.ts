// Receipts as the library gives them: `ok` says which of two shapes one has.
import type { Receipt as AnyReceipt } from '../protocol/receipt.ts';
import type { RefusalCode } from '../protocol/refusal.ts';

export interface DoneReceipt<Value = unknown> extends Omit<AnyReceipt, 'refusal'> {
  ok: true;
  value: Value;
  refusal?: undefined;
}

export interface RefusedReceipt extends AnyReceipt {
  ok: false;
  refusal: NonNullable<AnyReceipt['refusal']>;
}

export type Receipt<Value = unknown> = DoneReceipt<Value> | RefusedReceipt;

/** What a session with `throws` rejects with. */
export class RefusalError extends Error {
  override readonly name = 'RefusalError';
  readonly code: RefusalCode;
  /** False where it is certain that the call did nothing, so that it can be made again. */
  readonly sent: boolean;

  constructor(readonly receipt: RefusedReceipt) {
    super(receipt.refusal.message);
    this.code = receipt.refusal.code;
    this.sent = receipt.refusal.sent;
  }
}
