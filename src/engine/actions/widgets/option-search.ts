// Finding one option: among those that are drawn, by the list's search box, or by scrolling through it.
import { Refusal } from '../../../protocol/refusal.ts';
import type { Choice } from '../../../protocol/widget-api.ts';
import { folded } from '../../../text/labels.ts';
import { optionsText } from '../../../view/element.ts';
import { quoted, shortened } from '../../../view/line.ts';
import { closestNames, optionsMeant } from '../../../view/matchers/options.ts';
import { charactersOf, replaceByKeys } from '../keystrokes.ts';
import type { Widget } from './widget.ts';

/** How long a list may take to answer what was typed into its search box, apart from its requests. */
export const FILTER_MS = 1500;
/** How long a list with a search box may take to show options before any text. */
const EMPTY_LIST_MS = 300;
/** How long a search box may wait for further keys before it asks its server. */
const DEBOUNCE_MS = 500;
const SCROLLING_MS = 15_000;
/** How long a list may take to draw other rows after a scroll. */
const REDRAW_MS = 120;
/** Matches the one row of a list that has nothing to offer yet. */
const SAYS_NONE =
  /^(no (results?|options?|match|data|items?)|nothing found|(loading|searching)\W*$|(type|start typing) to )/i;
/** Matches an option that offers to make a new value of the typed text. */
const CREATES =
  /^\W*(?:create|add|new|use)\b(?: (?:new )?(?:tag|option|item|label))?:? ?["“'‘]?(.+?)["”'’]?(?:…|\.\.\.)?$/i;

/** The one option that a value names, if any does. */
export function optionMeant(options: Choice[], value: string, decorated = false): Choice | undefined {
  const [option, ...others] = optionsMeant(options, value, decorated);
  // A list may repeat an option, as under "most used".
  const isRepeat = (other: Choice): boolean => other.value !== undefined && other.value === option?.value;
  if (option && !others.every(isRepeat)) {
    const names = [option, ...others].map(({ label, value }) =>
      value && value !== label ? `${label} = ${value}` : label,
    );
    const cause = `${quoted(value)} matches the options ${optionsText(names)}.`;
    throw new Refusal('ambiguous', cause, 'give the whole label, or the value');
  }
  const usable = option && [option, ...others].find(({ disabled }) => !disabled);
  if (option && !usable) throw new Refusal('disabled', `The option ${quoted(option.label)} is disabled.`);
  return usable;
}

export function noSuchOption(list: string, value: string, options: Choice[], extent = ''): Refusal {
  const labels = options.map(({ label }) => label).filter(Boolean);
  const near = closestNames(
    labels.map((name) => ({ name })),
    value,
  ).map(({ name }) => name);
  const cause = `${list} has no option ${quoted(shortened(value, 60))}${extent}.`;
  const offers = optionsText([...near, ...labels.filter((label) => !near.includes(label))]);
  return new Refusal('not_found', cause, offers ? `choose from ${offers}` : undefined);
}

export class OptionSearch {
  /** Every option that the widget has shown, by its label, as it last was. */
  readonly offered = new Map<string, Choice>();
  /** The options that are drawn now. */
  options: Choice[] = [];
  multiple = false;
  /** The text that we have left in the search box. */
  typed = '';
  /** Whether the last search by scrolling ran out of time. */
  isCutShort = false;

  constructor(private readonly widget: Widget) {}

  async look(): Promise<Choice[]> {
    const { options: rows, multiple } = await this.widget.ask('choices');
    const options = rows.filter(({ label }) => rows.length > 1 || !SAYS_NONE.test(label));
    // A list may answer a search with a note, or an offer to make a new option.
    for (const option of options)
      if (!this.typed || !CREATES.test(option.label)) this.offered.set(option.label, option);
    this.options = options;
    this.multiple ||= multiple;
    return options;
  }

  async open(): Promise<void> {
    const { widget } = this;
    const hasOptions = async (): Promise<boolean> => (await this.look()).length > 0;
    if ((await hasOptions()) || (widget.state.open && widget.state.input)) return;
    const began = performance.now();
    const awaitsText = (): boolean =>
      widget.state.input !== undefined &&
      widget.action.tab.activity.isIdle &&
      performance.now() - began > EMPTY_LIST_MS;
    if (await widget.open(undefined, async () => (await hasOptions()) || awaitsText())) return;
    const { trigger } = widget.state;
    if (trigger && (await widget.open(undefined, hasOptions, { node: trigger }))) return;
    throw new Refusal('unsupported', `${widget.name} was clicked, and showed no options.`);
  }

  async find(value: string): Promise<Choice | undefined> {
    const drawn = optionMeant(await this.look(), value);
    if (drawn) return drawn;
    const hadOptions = this.options.length > 0;
    if (this.widget.state.input) {
      const found = await this.byTyping(value);
      // Emptying a field that shows its choice would drop that choice.
      if (found || !hadOptions || this.widget.before.value.typed.some(Boolean)) return found;
      // A search box may look at something other than the labels.
      await this.type('');
      await this.widget.until(EMPTY_LIST_MS, async () => (await this.look()).length > 1);
      await this.open();
    }
    return this.byScrolling(value);
  }

  async type(text: string): Promise<void> {
    const { widget } = this;
    const { input } = await widget.read(0);
    if (input) await replaceByKeys(widget.action, widget.part(input), text);
    this.typed = text;
  }

  private get drawing(): string {
    return this.options.map(({ label }) => label).join('\n');
  }

  async byTyping(value: string): Promise<Choice | undefined> {
    const { widget } = this;
    const unfiltered = this.drawing;
    const early = await this.byBeginning(value);
    if (early) return early;
    await this.type(value);
    const typedAt = performance.now();
    const offerToCreate = (): Choice | undefined => {
      const offer = this.options.find(({ label }) => folded(CREATES.exec(label)?.[1] ?? '') === folded(value));
      return offer && performance.now() - typedAt > DEBOUNCE_MS ? { ...offer, label: value, wordings: [] } : undefined;
    };
    const found = await widget.until(FILTER_MS, async () => {
      await this.look();
      // An offer of the typed text itself may give way to a real option that is still being fetched.
      if (!widget.action.tab.activity.isIdle) return undefined;
      return optionMeant(this.options, value, this.drawing !== unfiltered) ?? offerToCreate();
    });
    if (found) return found;
    return this.drawing === unfiltered ? optionMeant(this.options, value, true) : this.byScrolling(value);
  }

  /** A field that shows its choice as its text proves the choice only by completing that, so the last letter is kept back. */
  private async byBeginning(value: string): Promise<Choice | undefined> {
    const { widget } = this;
    const { backing, chips, typed } = widget.state.value;
    const beginning = charactersOf(value).slice(0, -1).join('').trimEnd();
    if (backing || chips.length > 0 || this.multiple || typed.length === 0 || beginning === '') return undefined;
    await this.type(beginning);
    const look = async () =>
      (await this.look()) && widget.action.tab.activity.isIdle && optionMeant(this.options, value);
    return widget.until(DEBOUNCE_MS, look);
  }

  /** Goes down and then up, since a list opens at its chosen option. */
  private async byScrolling(value: string): Promise<Choice | undefined> {
    const until = performance.now() + Math.min(SCROLLING_MS, this.widget.action.op.remainingMs / 2);
    const seen = new Map(this.options.map((option) => [option.label, option]));
    for (const direction of [1, -1] as const) {
      while (await this.scroll(direction)) {
        const found = optionMeant(this.options, value);
        if (found) return found;
        for (const option of this.options) seen.set(option.label, option);
        this.isCutShort = performance.now() > until;
        if (this.isCutShort) return undefined;
      }
    }
    const decorated = optionMeant([...seen.values()], value, true);
    if (!decorated || decorated.label === value) return undefined;
    return optionMeant(await this.look(), decorated.label) ?? this.byScrolling(decorated.label);
  }

  /** Says whether the list moved. */
  private async scroll(direction: 1 | -1): Promise<boolean> {
    const { widget } = this;
    const before = this.drawing;
    const scroll = await widget.ask('scrollChoices', direction);
    if (scroll.by === 'nothing') return false;
    if (scroll.by === 'wheel') await widget.wheel(scroll.box, scroll.pixels);
    const isRedrawn = await widget.until(
      REDRAW_MS,
      async () => (await this.look()).length > 0 && this.drawing !== before,
    );
    return isRedrawn ?? scroll.by === 'script';
  }
}
