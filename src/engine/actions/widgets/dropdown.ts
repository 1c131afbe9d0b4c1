// Making some options a widget's whole choice, and reading that choice back.
import { isRefusal, Refusal } from '../../../protocol/refusal.ts';
import { roleSet } from '../../../protocol/roles.ts';
import type { Choice } from '../../../protocol/widget-api.ts';
import { optionsText } from '../../../view/element.ts';
import { type Finding, findingFor, itemsOf, valuesHeld } from '../../../view/matchers/committed.ts';
import { isNamedBy, type Labelled, optionsMeant } from '../../../view/matchers/options.ts';
import { type Check, notVerified, VERIFIED } from '../../action-result.ts';
import { intoField } from '../keystrokes.ts';
import { FILTER_MS, noSuchOption, OptionSearch, optionMeant } from './option-search.ts';
import { checked, unlessGone, type Widget } from './widget.ts';

/** The widgets that show their choice afterwards. A menu of commands does not. */
const KEEPS_CHOICE = roleSet('combobox', 'listbox', 'radiogroup', 'textbox', 'searchbox');
const PATH_MARK = /\s+[>/›»]\s+/;
/** Matches the option that follows all the others, and is no value itself. */
const STANDS_FOR_ALL = /^\(?(select |check )?all\)?$/i;
const MOST_REMOVALS = 100;
/** How long a widget may take to show a choice. */
const SHOWING_MS = 300;

export class Dropdown {
  readonly search: OptionSearch;
  private chosen: Labelled[] = [];
  /** The options that led to a chosen one. */
  private readonly path: Labelled[] = [];
  /** What the options' ticks said, for a widget that does not show its choice itself. */
  private byTicks: Check | undefined;
  private staysOpen = false;

  constructor(private readonly widget: Widget) {
    this.search = new OptionSearch(widget);
  }

  get labels(): string[] {
    return this.chosen.map(({ label }) => label);
  }

  private get isMultiple(): boolean {
    const { backing, chips } = this.widget.state.value;
    return backing?.multiple ?? (this.search.multiple || chips.length > 1);
  }

  async choose(values: string[]): Promise<void> {
    const { widget } = this;
    await widget.operate(async () => {
      const { backing, chips } = widget.state.value;
      if (values.length === 0) await this.search.open();
      const takesOne = backing ? !backing.multiple : values.length === 0 && !this.isMultiple && chips.length === 0;
      if (takesOne && values.length !== 1) throw new Refusal('invalid_arguments', `${widget.name} takes one value.`);
      await this.addAll(values);
      await unlessGone(async () => {
        await widget.read();
        this.staysOpen = (await this.search.look()).length > 0;
        if (await this.removeOthers()) await this.addAll(values);
        await this.finish();
      });
    });
  }

  /** Types the text, and picks the option that reads so, if one is offered. Says whether it was. */
  async pickOffered(text: string): Promise<boolean> {
    const { widget, search } = this;
    return widget.operate(async () => {
      const option = await search.byTyping(text);
      if (!option) return false;
      this.chosen = [option];
      await this.click(option);
      await unlessGone(() => this.finish());
      return true;
    });
  }

  private async addAll(values: string[]): Promise<void> {
    this.chosen = [];
    try {
      for (const value of values) this.chosen.push(await this.add(value));
    } catch (error) {
      if (this.search.typed) await unlessGone(() => this.takeTextBack());
      throw error;
    }
  }

  /** Leaving the field then shows what it really holds. */
  private async takeTextBack(): Promise<void> {
    await this.search.type(this.widget.before.value.typed[0] ?? '');
    await this.widget.close();
    await this.widget.leave();
  }

  private async add(value: string): Promise<Labelled> {
    const { widget, search } = this;
    const { backing, chips } = (await widget.read(this.chosen.length > 0 ? undefined : 0)).value;
    // Some lists no longer offer what has been chosen, and others would take it back at a second click.
    const held = (backing?.chosen ?? chips.map(({ label }) => label)).map((label) => ({ label }));
    const [already] = optionsMeant(held, value, false);
    // A native list stands at its first option while the widget still shows its prompt.
    const isDrawn = (option: Labelled): boolean => itemsOf(widget.state.value).some((text) => isNamedBy(option, text));
    if (already && (backing?.multiple || isDrawn(already))) return already;
    await search.open();
    const steps = value.split(PATH_MARK);
    const isOffered = (text: string): boolean => optionsMeant(search.options, text, true).length > 0;
    if (steps.length > 1 && !isOffered(value) && isOffered(steps[0] as string)) return this.follow(steps);
    const shown = itemsOf(widget.state.value);
    const option = await search.find(value);
    if (!option) return this.addAsTag(value);
    const isShown = shown.some((text) => isNamedBy(option, text));
    // Where the native list has not got it, a mark on it is only the highlight.
    if (!backing && (option.ticked ?? (option.marked && isShown && !search.typed))) return option;
    await this.click(option);
    if (!backing && option.marked && option.ticked === undefined) await unlessGone(() => this.undoUnticking(option));
    return option;
  }

  /** A mark that goes at a click, in a list that stays open, was a tick. */
  private async undoUnticking({ label }: Choice): Promise<void> {
    const isShown = itemsOf((await this.widget.read()).value).includes(label);
    const again = (await this.search.look()).find((option) => option.label === label);
    if (again && !again.marked && !isShown) await this.click(again);
  }

  /** Goes through a cascade or a tree. Each step is among the options that the one before has brought up. */
  private async follow(steps: string[]): Promise<Labelled> {
    const { widget, search } = this;
    let last: Choice | undefined;
    for (const step of steps) {
      const after = (options: Choice[]): Choice[] =>
        options.slice(options.findIndex(({ label }) => label === last?.label) + 1);
      const option = await widget.until(FILTER_MS, async () =>
        optionsMeant(after(await search.look()), step, true).at(last ? -1 : 0),
      );
      if (!option) throw noSuchOption(widget.name, step, after(search.options));
      if (last) this.path.push(last);
      await this.click(optionMeant([option], option.label) as Choice);
      last = option;
    }
    return {
      label: steps.join(' > '),
      wordings: [last?.label ?? '', ...[' / ', '/', ', '].map((mark) => steps.join(mark))],
    };
  }

  /** A field for tags takes a text that no list offers. Where an option shows, Enter would take that instead. */
  private async addAsTag(value: string): Promise<Labelled> {
    const { widget, search } = this;
    const takesTags = search.typed === value && search.options.length === 0 && widget.element.node.role !== 'searchbox';
    if (takesTags && (this.isMultiple || widget.element.node.role === 'textbox' || search.offered.size === 0)) {
      await widget.enter();
      const { value: now } = await widget.read();
      if (itemsOf({ ...now, typed: [] }).includes(value)) return { label: value };
    }
    const offered = [...search.offered.values()];
    throw noSuchOption(
      widget.name,
      value,
      offered,
      search.isCutShort ? ` among the ${offered.length} that were read` : '',
    );
  }

  private isWanted(label: string): boolean {
    return [...this.chosen, ...this.path].some(
      (option) => isNamedBy(option, label) || isNamedBy({ label }, option.label),
    );
  }

  /** The labels of the values that it holds besides the wanted ones. */
  private others(): string[] {
    const { value } = this.widget.state;
    const { options, offered } = this.search;
    const marksAreTicks =
      this.staysOpen &&
      this.chosen.every(({ label }) => options.some((option) => option.label === label && option.marked));
    const ticked = options.filter((option) => option.ticked ?? (marksAreTicks && option.marked));
    const chips = value.chips.filter(({ label, remover }) => remover || offered.has(label));
    const written = this.isMultiple ? itemsOf({ ...value, beside: [] }).filter((text) => offered.has(text)) : [];
    const held = value.backing?.chosen ?? [...[...chips, ...ticked].map(({ label }) => label), ...written];
    const isSingle = !this.isMultiple && chips.length === 0 && !marksAreTicks;
    return isSingle || value.backing?.multiple === false
      ? []
      : held.filter((label) => !this.isWanted(label) && !STANDS_FOR_ALL.test(label));
  }

  /** Says whether wanted values may have gone too. */
  private async removeOthers(): Promise<boolean> {
    const { widget, search } = this;
    const tried = new Map<string, number>();
    let tookWanted = false;
    for (let removals = 0; removals < MOST_REMOVALS; removals++) {
      const [label] = this.others();
      if (label === undefined) break;
      const { value, input } = widget.state;
      const way = tried.get(label) ?? 0;
      tried.set(label, way + 1);
      const remover = value.chips.find((chip) => chip.label === label)?.remover;
      if (way === 0) {
        if (remover && !search.options.some((option) => option.label === label && option.ticked)) {
          if (widget.state.open && !input) await widget.close();
          await widget.click({ node: remover });
        }
      } else if (way === 1) {
        await search.open();
        const option = value.chips.length > 0 && input ? optionMeant(search.options, label) : await search.find(label);
        if (option) await this.click(option);
      } else if (input && way < 2 + 2 * (value.chips.length + this.chosen.length)) {
        // Backspace takes the last chip, whichever that is.
        await intoField(widget.action, widget.part(input), 'end', () => widget.press('Backspace'));
        tookWanted = true;
      } else break;
      await widget.read();
      await search.look();
    }
    return tookWanted;
  }

  private async finish(): Promise<void> {
    const { widget, search } = this;
    await widget.confirm();
    const { typed, chips } = (await widget.read()).value;
    const isLeftOver = typed.includes(search.typed) && (chips.length > 0 || this.isMultiple || this.chosen.length > 1);
    if (search.typed && isLeftOver) await search.type('');
    await widget.close();
    // What was typed and not taken is dropped when the field is left.
    if (search.typed && widget.state.value.typed.some(Boolean)) await widget.leave();
    const isDecided = async (): Promise<boolean> => /same|different/.test(this.finding());
    const hasTicks = [...search.offered.values()].some(({ ticked, marked }) => ticked !== undefined || marked);
    if ((await widget.until(SHOWING_MS, isDecided)) || !hasTicks) return;
    // Closing may have dropped the ticks, so they are read from the list as it opens again.
    await search.open();
    this.byTicks = this.checkTicks();
    await widget.close();
  }

  private finding(): Finding {
    const { chosen, path, widget } = this;
    const isRival = ({ label }: Choice): boolean =>
      ![...chosen, ...path].some((option) => option.label === label || (path.length > 0 && isNamedBy(option, label)));
    const rivals = [...this.search.offered.values()].filter(isRival);
    const multiple = this.isMultiple || chosen.length !== 1;
    return findingFor(widget.state.value, widget.before.value, {
      chosen,
      rivals,
      multiple,
      entered: this.search.typed,
    });
  }

  private checkTicks(): Check | undefined {
    const { options } = this.search;
    const drawn = this.chosen.map(({ label }) => options.find((option) => option.label === label));
    const isTicked = (option: Choice): boolean => option.ticked ?? (this.staysOpen && option.marked);
    const ticked = options.filter((option) => isTicked(option) && !STANDS_FOR_ALL.test(option.label));
    if (
      drawn.some((option) => option?.ticked === false) ||
      ticked.some((option) => option.ticked && !drawn.includes(option))
    )
      return this.widget.mismatch(
        `has ${optionsText(ticked.map(({ label }) => label)) || 'nothing'} ticked after the choice`,
      );
    return drawn.every((option) => option && isTicked(option)) && ticked.length === drawn.length ? VERIFIED : undefined;
  }

  check(): Promise<Check> {
    return checked(async () => {
      const { widget, search } = this;
      const { value, open } = await widget.read(0);
      // A list that always shows has its ticks in sight.
      const byTicks = !open && this.staysOpen && (await search.look()).length > 0 ? this.checkTicks() : this.byTicks;
      const finding = this.finding();
      if (byTicks && finding !== 'different') return byTicks;
      if (finding === 'same') return VERIFIED;
      const showsValue =
        KEEPS_CHOICE.has(widget.element.node.role) && !(this.staysOpen && valuesHeld(value).length === 0);
      if (finding === 'unclear' || (finding === 'unchanged' && !showsValue)) return notVerified('no value');
      return widget.mismatch(`shows ${optionsText(valuesHeld(value)) || 'nothing'} after the choice`);
    });
  }

  /** The pointer's arrival may change an option's name, and a list may be drawn anew. Its label still finds it. */
  private async click({ handle, label }: Choice, triesAgain = true): Promise<void> {
    try {
      await this.widget.click({ node: { key: 0, role: 'option', name: label, handle } });
    } catch (error) {
      if (!triesAgain || !isRefusal(error, 'ref_stale')) throw error;
      const [again, ...others] = (await this.search.look()).filter((option) => option.label === label);
      if (!again || others.length > 0) throw error;
      await this.click(again, false);
    }
  }
}
