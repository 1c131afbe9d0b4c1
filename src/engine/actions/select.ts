import type { Choice, Choices } from '../../protocol/page-api.ts';
import { isControl } from '../../protocol/page-tree.ts';
import { isRefusal, Refusal } from '../../protocol/refusal.ts';
import { roleSet } from '../../protocol/roles.ts';
import { optionsText } from '../../view/element.ts';
import { quoted, shortened } from '../../view/line.ts';
import { closestNames, optionsMeant, showsChoice } from '../../view/matchers/options.ts';
import type { Action } from '../action.ts';
import { type ActionResult, type Check, type Doubt, mismatch, notVerified, VERIFIED } from '../action-result.ts';
import { type Located, relocate } from '../locate.ts';
import { type FoundField, notFor, readBack, whenUsable } from './field.ts';
import { sendClick } from './pointer.ts';
import { fill } from './text.ts';

const MOST_SCROLLS = 60;
/** How long a list may take to answer what was typed into its filter. */
const FILTER_MS = 1500;
/** The widgets that show their choice afterwards. A menu of commands does not. */
const KEEPS_CHOICE = roleSet('combobox', 'listbox', 'radiogroup', 'textbox');

/** Makes these the chosen options of a native list or of a widget, and checks that they are. */
export async function select(action: Action, found: FoundField, values: string[]): Promise<ActionResult> {
  const { kind } = found.field;
  const { role } = found.element.node;
  const mayOpenList = kind === 'none' ? isControl(found.element.node) && role !== 'link' : role === 'combobox';
  const isReadOnlyPicker = kind === 'text' && found.field.readOnly;
  if (kind !== 'select' && kind !== 'dropdown' && !mayOpenList && !isReadOnlyPicker) {
    throw notFor(action, 'select', found.element, found.field);
  }
  const { element } = await whenUsable(action, { ...found, field: { ...found.field, readOnly: false } });
  const native = kind === 'select';
  const described = action.describe('select', element);
  const chooser = new Chooser(action, element);
  const labels = await (native ? chooser.chooseNative(values) : chooser.chooseInWidget(values));
  return {
    input: { kind: 'select', labels },
    target: element,
    step: described.then((step) => ({ ...step, args: { values: labels, native } })),
    recheck: () => (native ? chooser.checkNative(labels) : chooser.checkWidget(labels)),
  };
}

/**
 * Text in a combobox is often only a filter, which the widget drops unless an option is picked. Elsewhere any text will
 * do. So after typing, this picks the option that reads the same, if one is offered.
 */
export async function* fillAndPick(action: Action, found: FoundField, text: string): AsyncGenerator<ActionResult> {
  const { element } = found;
  const chooser = new Chooser(action, element);
  await element.world.call(action.op, 'choices', element.handle, true);
  const filled = await fill(action, found, { text });
  let label: string | undefined;
  // Once an option is picked, the field's own text is the widget's business.
  yield {
    ...filled,
    recheck: async () => (label === undefined && filled.recheck ? filled.recheck() : notVerified('no value')),
  };
  const step = action.describe('select', element, { values: [text], native: false });
  label = await chooser.pickOffered(text);
  if (label === undefined) return;
  const labels = [label];
  yield {
    input: { kind: 'suggestion', labels: [text] },
    target: element,
    step,
    recheck: () => chooser.checkWidget(labels),
  };
}

/** Operates one list: opens it, finds and clicks options, and reads its choice back. */
class Chooser {
  private opened = false;
  /** Every option that the widget has shown, by its label. */
  private readonly offered = new Map<string, Choice>();

  constructor(
    private readonly action: Action,
    private readonly widget: Located,
  ) {}

  async chooseNative(values: string[]): Promise<string[]> {
    const { action, widget } = this;
    const waits = action.patience();
    let choices = await this.choices();
    // A list that depends on another field is often still being filled.
    while (
      choices.options.length <= 1 &&
      values.some((value) => !this.meant(choices, value)) &&
      (await waits(widget))
    ) {
      choices = await this.choices();
    }
    this.checkCount(choices, values);
    const picked = values.map((value) => this.meant(choices, value, true) ?? this.fail(value, choices.options));
    const handles = picked.map(({ handle }) => handle);
    await action.send((op) => widget.world.call(op, 'chooseNative', widget.handle, handles));
    return picked.map(({ label }) => label);
  }

  async checkNative(labels: string[]): Promise<Check> {
    const choices = await this.choicesAfter();
    if (typeof choices === 'string') return notVerified(choices);
    const now = choices.options.filter(({ selected }) => selected).map(({ label }) => label);
    return now.toSorted().join('\0') === [...new Set(labels)].sort().join('\0')
      ? VERIFIED
      : this.mismatch(optionsText(now));
  }

  async chooseInWidget(values: string[]): Promise<string[]> {
    const labels: string[] = [];
    try {
      let choices = await this.open(await this.choices(true));
      if (values.length === 0) this.checkCount(choices, values);
      for (const value of values) {
        const option = await this.seek(await this.open(choices), value);
        if (!option.selected) await this.click(option);
        labels.push(option.label);
        const after = await this.choicesAfter();
        if (typeof after === 'string') return labels;
        choices = after;
      }
      const unwanted = ({ selected, label }: Choice): boolean => selected && !labels.includes(label);
      if (choices.multiple) for (const option of choices.options.filter(unwanted)) await this.click(option);
      if (choices.multiple || values.length > 1) await this.close();
    } catch (error) {
      if (isRefusal(error, 'not_found', 'ambiguous', 'disabled', 'invalid_arguments')) await this.close();
      throw error;
    }
    return labels;
  }

  /** Gives the label of the option that it has clicked, if any. */
  async pickOffered(text: string): Promise<string | undefined> {
    const waits = this.action.patience(FILTER_MS);
    do {
      const option = this.meant(await this.choices(), text, true);
      if (!option) continue;
      await this.click(option);
      return option.label;
    } while (await waits(this.widget));
    return undefined;
  }

  private async choices(fresh = false): Promise<Choices> {
    const choices = await this.widget.world.call(this.action.op, 'choices', this.widget.handle, fresh);
    for (const option of choices.options) this.offered.set(option.label, option);
    return choices;
  }

  /** A choice can take the widget, or the whole page, away. */
  private choicesAfter(): Promise<Choices | Doubt> {
    return readBack(this.action, () => this.choices());
  }

  private async open(closed: Choices): Promise<Choices> {
    if (closed.options.length > 0) return closed;
    const waits = this.action.patience(closed.filter === undefined ? undefined : 300);
    const resolution = await this.widget.world.call(this.action.op, 'resolve', this.widget.handle);
    // A widget that is named by its value has another name after the first choice.
    const node = resolution.is === 'stale' ? resolution.now : resolution.node;
    if (!closed.open) await sendClick(this.action, { ...this.widget, handle: node?.handle ?? this.widget.handle });
    this.opened = true;
    let choices = await this.choices();
    while (choices.options.length === 0 && (await waits(this.widget))) choices = await this.choices();
    if (choices.options.length > 0 || choices.filter !== undefined) return choices;
    throw new Refusal('unsupported', `${this.action.name(this.widget)} was clicked, and showed no options.`);
  }

  /** Looks among the options that are drawn, then narrows them by typing, or scrolls through them. */
  private async seek(first: Choices, value: string): Promise<Choice> {
    const { action, widget } = this;
    const seen = new Map<string, Choice>();
    let choices = first;
    const look = async (): Promise<Choice | undefined> => {
      choices = await this.choices();
      for (const option of choices.options) seen.set(option.label, option);
      return this.meant(choices, value);
    };
    let option = await look();
    if (!option && choices.filter !== undefined && (await this.typeInFilter(choices.filter, value))) {
      const waits = action.patience(FILTER_MS);
      const before = choices.options.map(({ label }) => label).join();
      const isNarrowed = (): boolean => choices.options.map(({ label }) => label).join() !== before;
      do option = (await look()) ?? (isNarrowed() ? this.meant(choices, value, true) : undefined);
      while (!option && (await waits(widget)));
      option ??= this.meant(choices, value, true);
      if (!option && choices.filter !== undefined) await this.typeInFilter(choices.filter, '');
    } else {
      let scrolls = 0;
      for (; !option && scrolls < MOST_SCROLLS; scrolls++) {
        if (!(await widget.world.call(action.op, 'scrollChoices', widget.handle))) break;
        option = await look();
      }
      option ??= this.meant({ ...choices, options: [...seen.values()] }, value, true);
      if (!option && scrolls === MOST_SCROLLS)
        this.fail(value, [...seen.values()], ` among the ${seen.size} that were read`);
    }
    return option ?? this.fail(value, [...seen.values()]);
  }

  private async typeInFilter(handle: number, text: string): Promise<boolean> {
    const { action, widget } = this;
    if (!(await widget.world.call(action.op, 'focus', handle, 'all'))) return false;
    const { keyboard } = action.tab;
    await action.send(async (op) => {
      if (text === '') await keyboard.press(op, ['Delete']);
      for (const character of text) await keyboard.type(op, character);
    });
    await action.askAfter((op) => widget.world.call(op, 'verdict'));
    return true;
  }

  private async click({ handle, label }: Choice): Promise<void> {
    const option = { world: this.widget.world, handle, node: { key: 0, role: 'option' as const, name: label } };
    await sendClick(this.action, await relocate(this.action.op, this.action.tab, option));
  }

  /** Only a list that is still showing: otherwise Escape would close the dialog around it. */
  private async close(): Promise<void> {
    if (!this.opened) return;
    const choices = await this.choicesAfter();
    if (typeof choices === 'string' || !choices.open) return;
    await this.action.send((op) => this.action.tab.keyboard.press(op, ['Escape']));
  }

  async checkWidget(labels: string[]): Promise<Check> {
    const choices = await this.choicesAfter();
    if (typeof choices === 'string') return notVerified(choices);
    const rivals = [...this.offered.values()].filter(({ label }) => !labels.includes(label));
    const isChosen = (label: string): boolean =>
      choices.options.some((option) => option.label === label && option.selected) ||
      showsChoice(choices, this.offered.get(label) ?? { label }, rivals);
    if (labels.every(isChosen)) return VERIFIED;
    return KEEPS_CHOICE.has(this.widget.node.role)
      ? this.mismatch(choices.own && quoted(choices.own))
      : notVerified('no value');
  }

  private meant({ options }: Choices, value: string, decorated = false): Choice | undefined {
    const [option, ...others] = optionsMeant(options, value, decorated);
    if (option && others.length > 0) {
      const names = [option, ...others].map(({ label, value }) =>
        value && value !== label ? `${label} = ${value}` : label,
      );
      throw new Refusal(
        'ambiguous',
        `${quoted(value)} matches the options ${optionsText(names)}.`,
        'give the whole label, or the value',
      );
    }
    if (option?.disabled) throw new Refusal('disabled', `The option ${quoted(option.label)} is disabled.`);
    return option;
  }

  private checkCount({ multiple }: Choices, values: string[]): void {
    if (multiple || values.length === 1) return;
    throw new Refusal('invalid_arguments', `${this.action.name(this.widget)} takes one value.`);
  }

  private fail(value: string, options: Choice[], extent = ''): never {
    const labels = options.map(({ label }) => label).filter(Boolean);
    const near = closestNames(
      labels.map((name) => ({ name })),
      value,
    ).map(({ name }) => name);
    const cause = `${this.action.name(this.widget)} has no option ${quoted(shortened(value, 60))}${extent}.`;
    const offers = optionsText([...near, ...labels.filter((label) => !near.includes(label))]);
    throw new Refusal('not_found', cause, offers ? `choose from ${offers}` : undefined);
  }

  private mismatch(shown: string): Check {
    const cause = `${this.action.name(this.widget)} shows ${shown || 'nothing'} after the choice.`;
    return mismatch(new Refusal('value_mismatch', cause));
  }
}
