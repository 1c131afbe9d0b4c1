import type { Ask } from './safety.ts';

/** Why a command was not done. The set is closed, so callers may switch on it. */
export const REFUSAL_CODES = [
  // The target
  'ref_stale',
  'not_found',
  'ambiguous',
  'not_visible',
  'not_stable',
  'covered',
  'disabled',
  'not_editable',
  'unsupported',
  'value_mismatch',
  // The tab
  'cursor_stale',
  'dialog_open',
  'navigation_failed',
  'script_error',
  'page_unresponsive',
  'tab_gone',
  'not_owner',
  'paused',
  // The call
  'timeout',
  'cancelled',
  'outcome_unknown',
  'denied',
  'needs_approval',
  'too_large',
  'browser_unavailable',
  'invalid_arguments',
  // The built-in agent stopped short of an answer
  'not_done',
  'internal',
] as const;

export type RefusalCode = (typeof REFUSAL_CODES)[number];

export interface RefusalDetails {
  code: RefusalCode;
  /** The cause, as one or more sentences. */
  message: string;
  /** The next thing to try. */
  next?: string | undefined;
  /** With `needs_approval`: what a person would have to agree to. */
  ask?: Ask | undefined;
}

/** Thrown where the cause is known, and turned into a failed receipt at the boundary. */
export class Refusal extends Error implements RefusalDetails {
  override readonly name = 'Refusal';

  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly next?: string,
    readonly ask?: Ask,
  ) {
    super(message);
  }

  /** Anything else that was thrown is a fault of ours, and is reported as one. */
  static from(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    // Each bundle has a class of its own, and the CLI loads several.
    if (error instanceof Error && error.name === 'Refusal') return error as Refusal;
    return new Refusal('internal', error instanceof Error ? error.message : String(error));
  }

  details(): RefusalDetails {
    return { code: this.code, message: this.message, next: this.next, ...(this.ask && { ask: this.ask }) };
  }
}

export function isRefusal(error: unknown, ...codes: RefusalCode[]): error is Refusal {
  return error instanceof Refusal && codes.includes(error.code);
}

/** The codes with which a call can break off in the middle of its work. */
const UNCERTAIN_CODES: ReadonlySet<RefusalCode> = new Set(['timeout', 'cancelled', 'outcome_unknown', 'internal']);

/** Whether something may have been sent, for a refusal of which no more is known than its code. */
export function mayFollowInput(code: RefusalCode): boolean {
  return UNCERTAIN_CODES.has(code);
}

export function refusalText({ code, message, next }: RefusalDetails): string {
  return `refused (${code}): ${message}${next ? `\nnext: ${next}` : ''}`;
}
