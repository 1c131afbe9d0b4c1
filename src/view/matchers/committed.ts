// Whether the signs of a widget's value add up to the options that were chosen.

import type { Committed } from '../../protocol/widget-api.ts';
import { folded } from '../../text/labels.ts';
import { isNamedBy, type Labelled, showsChoice } from './options.ts';

/** `different` needs a sign of another value. `unchanged` and `unclear` only lack a sign of the right one. */
export type Finding = 'same' | 'different' | 'unchanged' | 'unclear';

/** What a widget shows as its value. */
export function valuesHeld({ backing, chips, shown, typed }: Committed): string[] {
  if (chips.length > 0) return chips.map(({ label }) => label);
  if (backing?.multiple) return backing.chosen;
  return [...shown, ...typed].filter(Boolean);
}

/** The texts that may each be one value. A list of several may be written with commas. */
export function itemsOf({ chips, shown, typed, beside }: Committed): string[] {
  const texts = [...chips.map(({ label }) => label), ...shown, ...typed, ...beside].filter(Boolean);
  return [...new Set([...texts, ...texts.flatMap((text) => text.split(/\s*[,;]\s*/))])].filter(Boolean);
}

export interface Choosing {
  chosen: Labelled[];
  /** The other options that were seen, apart from those on the path to a chosen one. */
  rivals: Labelled[];
  multiple: boolean;
  /** The text that was typed into the widget's search box. That it still stands there proves nothing. */
  entered: string;
}

export function findingFor(now: Committed, before: Committed, choosing: Choosing): Finding {
  const { entered, chosen } = choosing;
  if (entered === '' || !now.typed.includes(entered)) return compared(now, before, choosing);
  const finding = compared({ ...now, typed: [] }, { ...before, typed: [] }, choosing);
  if (finding !== 'unchanged') return finding;
  return chosen.some((option) => isNamedBy(option, entered)) ? 'unclear' : 'different';
}

function compared(now: Committed, before: Committed, { chosen, rivals, multiple }: Choosing): Finding {
  const names = (options: Labelled[], text: string): boolean => options.some((option) => isNamedBy(option, text));
  const isIn = (texts: string[]) => (option: Labelled) => texts.some((text) => isNamedBy(option, text));
  const { backing } = now;
  if (backing && chosen.every(isIn(backing.offered))) {
    const isExact = chosen.every(isIn(backing.chosen)) && backing.chosen.every((text) => names(chosen, text));
    if (!isExact) return 'different';
    // A list that stood so before may be one that the widget never sets.
    if (backing.multiple || backing.chosen.join() !== before.backing?.chosen.join()) return 'same';
  }
  const items = itemsOf(now);
  const isPartOfChosen = (text: string): boolean => chosen.some(({ label }) => folded(label).includes(folded(text)));
  const isOther = (text: string): boolean => !names(chosen, text) && !isPartOfChosen(text);
  const own = itemsOf({ ...now, beside: [] });
  const showsRival = own.some((text) => isOther(text) && names(rivals, text));
  const keepsChip = now.chips.some(({ label, remover }) => remover && isOther(label) && !showsAny(label, chosen));
  if (multiple && (showsRival || keepsChip)) return 'different';
  // An old text that is drawn as the new value is may be a value that has stayed.
  const hasStayed = (text: string): boolean => isOther(text) && before.shown.includes(text) && !/[:：]$/.test(text);
  if (now.peers.some((texts) => texts.some(hasStayed) && texts.some((text) => names(chosen, text)))) return 'unclear';
  // A text that a rival has letter for letter is that rival's, though it may read as a decorated form of the choice.
  const isTaken = (text: string): boolean =>
    rivals.some(({ label }) => label === text) && !chosen.some(({ label }) => label === text);
  if (chosen.every(isIn((showsRival ? own : items).filter((text) => !isTaken(text))))) return 'same';
  if (chosen.length > 1 && own.length > 0 && own.every((text) => names(chosen, text))) return 'different';
  if (own.some(isTaken) && !chosen.some(({ label }) => label.includes(own.join(' ')))) return 'different';
  const old = itemsOf(before);
  if (items.length === old.length && items.every((text) => old.includes(text))) return 'unchanged';
  // Words around a label count only where they are new: a prompt may hold the label too.
  const text = [...now.shown, ...now.typed].filter((piece) => piece && !old.includes(piece)).join(' ');
  const shown = { own: text, shown: [text, ...now.beside].join(' | ') };
  if (!own.some(isTaken) && chosen.every((option) => showsChoice(shown, option, rivals))) return 'same';
  return showsRival || own.some(isTaken) ? 'different' : 'unclear';
}

const showsAny = (text: string, options: Labelled[]): boolean =>
  options.some((option) => showsChoice({ own: text, shown: text }, option, []));
