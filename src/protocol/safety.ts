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

/** What a person can approve: a class on a site, or `hidden`, which is the use of a hidden file or folder. */
export const APPROVAL_CLASSES = [...SAFETY_CLASSES, 'hidden'] as const;
export type ApprovalClass = (typeof APPROVAL_CLASSES)[number];

/** The site in an approval of the class `clipboard` that opens the system's clipboard, which is the person's. */
export const THIS_COMPUTER = 'this-computer';

/** What a `needs_approval` refusal would have a person asked. */
export interface Ask {
  class: ApprovalClass;
  /** An origin, or `about:blank` for a call that is about no site. For `hidden`, a real path. */
  site: string;
  /** Whether nothing of the call was done, so that it can be sent again as it was. */
  repeatable: boolean;
}

/** Completes "… may", and is followed by the site or path. */
export function powerOf(approval: ApprovalClass): string {
  return approval === 'hidden' ? 'upload and write hidden files at' : `${POWERS[approval]} on`;
}

export function questionOf(ask: Ask): string {
  return `May agents ${powerOf(ask.class)} ${ask.site.replace(/[\p{Cc}\p{Cf}]/gu, '?')} from now on?`;
}
