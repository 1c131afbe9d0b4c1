// Whether a text fits a target's `TextMatch`.
import type { Target, TextMatch } from '../protocol/target.ts';
import { coreOf, folded, formsOf, namesWhole, spaced } from './labels.ts';

export function matchesText(match: TextMatch, text: string): boolean {
  if ('text' in match && match.exact) return spaced(text) === spaced(match.text);
  if (!match.whole) return holdsMatch(match, text);
  if ('text' in match) return namesWhole(match.text, text);
  const pattern = new RegExp(`^(?:${match.regex})$`, match.flags.replace(/[gmy]/g, ''));
  return formsOf(text).some((form) => pattern.test(form));
}

/** Whether some of the text matches, which a whole match needs too. */
export function holdsMatch(match: TextMatch, text: string): boolean {
  if ('regex' in match) return new RegExp(match.regex, match.flags).test(spaced(text));
  if (match.exact) return spaced(text) === spaced(match.text);
  return folded(text).includes(match.whole ? coreOf(match.text) : folded(match.text));
}

/** The target as a command that acts takes it. */
export function takenWhole<T extends Target>(target: T): T {
  if (target.kind === 'role') return target.name ? { ...target, name: { ...target.name, whole: true } } : target;
  return 'text' in target ? { ...target, text: { ...target.text, whole: true } } : target;
}
