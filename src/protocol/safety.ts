/** The kinds of power that an agent's command can use. Policy allows, asks or denies by class. */
export const SAFETY_CLASSES = ['read', 'act', 'evaluate', 'program', 'files', 'storage', 'clipboard', 'claim'] as const;
export type SafetyClass = (typeof SAFETY_CLASSES)[number];

/** Each completes "… may". */
export const POWERS: Record<SafetyClass, string> = {
  read: 'read pages',
  act: 'navigate, click and type',
  evaluate: 'run JavaScript in pages',
  program: 'run programs',
  files: 'upload and write files',
  storage: 'use cookies and storage',
  clipboard: 'use the clipboard',
  claim: 'claim open tabs',
};

/** What a `needs_approval` refusal would have a person asked. */
export interface Ask {
  class: SafetyClass;
  /** An origin, or `about:blank` for a call that is about no site. */
  site: string;
  /** Whether nothing of the call was done, so that it can be sent again as it was. */
  repeatable: boolean;
}

export function questionOf(ask: Ask): string {
  return `May agents ${POWERS[ask.class]} on ${ask.site} from now on?`;
}
