import type { StopReason } from './types.ts';

/** Ends a task that has no answer. Thrown where the cause is known, and turned into a report by the loop. */
export class Stop extends Error {
  override readonly name = 'Stop';

  constructor(
    readonly reason: Exclude<StopReason, 'answered'>,
    message: string,
  ) {
    super(message);
  }
}
