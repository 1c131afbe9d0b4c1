// Dates, times and ranges, in fields that are typed into, in segments, or picked from a calendar.
import type { Field } from '../../../protocol/page-api.ts';
import { isRefusal, Refusal } from '../../../protocol/refusal.ts';
import type { Calendar, Part, TimeUnit } from '../../../protocol/widget-api.ts';
import { type DateForm, dateFormIn, type Moment, padded, showsMoments, written } from '../../../text/dates.ts';
import { quoted, shortened } from '../../../view/line.ts';
import { type Check, notVerified, VERIFIED } from '../../action-result.ts';
import { intoField, replaceAtOnce, retype, typeOn } from '../keystrokes.ts';
import { calendarFor, pickDay } from './calendar.ts';
import { Dropdown } from './dropdown.ts';
import { checked, unlessGone, type Widget } from './widget.ts';

/** How long a text field may take to show its calendar. Most have none. */
const TEXT_POPUP_MS = 150;
const POPUP_MS = 1000;
/** The order of typing, in which no part cuts another short, as February would a 30th. */
const UNITS: TimeUnit[] = ['year', 'month', 'day', 'hour', 'minute', 'second', 'period'];

export class DateField {
  private readonly form: DateForm | undefined;
  private readonly clock: { twelveHours: boolean; seconds: boolean };
  private readonly isTypable: boolean;
  private isPicked = false;
  /** The texts that were typed into a picker whose popup did not follow them. */
  private unproven: string[] = [];

  constructor(
    private readonly widget: Widget,
    private readonly field: Field,
    private readonly moments: [Moment, ...Moment[]],
    private readonly text: string,
  ) {
    const { hints } = widget.before;
    const samples = [...hints, field.value].join(' ');
    this.form = dateFormIn(hints, field.value);
    this.clock = { twelveHours: /[\dm] ?([ap]m|aa?|tt)\b/i.test(samples), seconds: /:\w\w:\w\w/.test(samples) };
    this.isTypable = field.kind === 'text' && !field.readOnly;
  }

  /** Gives the check, or nothing for a plain text field, which has had no more than a click. */
  async set(): Promise<(() => Promise<Check>) | undefined> {
    const { widget, moments } = this;
    const segments = await widget.ask('parts', 'segments');
    if (moments.every((moment, index) => fitsSegments(segments, moment, index))) {
      await this.typeSegments(segments);
      await unlessGone(() => widget.leave().then(() => widget.close(false)));
      return () => checked(() => this.checkSegments());
    }
    if (this.field.kind === 'select') return undefined;
    const calendar = await this.open();
    if (this.isTypable && !calendar && !widget.state.open && !this.form && widget.before.value.typed.length < 2)
      return undefined;
    await widget.operate(async () => {
      if (calendar && moments[0].day !== undefined) await this.pick(calendar);
      else if (this.isTypable) await this.type();
      else await this.chooseTime();
      await unlessGone(() => widget.confirm().then(() => widget.close(false)));
    });
    return () => checked(() => this.check());
  }

  private async open(): Promise<Calendar | undefined> {
    const { widget, field, moments } = this;
    const look = () => calendarFor(widget, moments[0]);
    const shown = await look();
    if (shown) return shown;
    const { trigger, hints, value } = widget.state;
    const words = [...hints, ...value.shown, field.node.name].join(' ');
    if (field.kind === 'none' && !/\d|dat(e|um)|calendar|day|time|when|pick|select|choose|check.?(in|out)/i.test(words))
      throw new Refusal('not_editable', `fill does not apply to ${widget.name}.`, 'use click');
    const hasPopup = async () => (await look()) ?? (moments[0].day === undefined && widget.state.open);
    try {
      const looksPlain = this.isTypable && !field.mayOffer && value.typed.length < 2;
      await widget.open(looksPlain ? TEXT_POPUP_MS : POPUP_MS, hasPopup);
      if (!widget.state.open && trigger && !(this.isTypable && this.form))
        await widget.open(POPUP_MS, hasPopup, { node: trigger });
    } catch (error) {
      if (!this.isTypable || !isRefusal(error, 'covered', 'not_visible')) throw error;
    }
    return widget.state.open ? widget.until(TEXT_POPUP_MS, look) : undefined;
  }

  /** A click on the day is the one way that every calendar takes, in whatever form its field writes a date. */
  private async pick(first: Calendar): Promise<void> {
    const { widget, moments } = this;
    const [moment] = moments;
    if (this.finding() === 'same' && first.day?.marked) return;
    try {
      for (const each of moments) {
        await widget.read();
        if (!(await calendarFor(widget, each))) await this.open();
        await pickDay(widget, each);
      }
    } catch (error) {
      // Some calendars have no buttons to turn them. Typing is safe only where the form is known.
      if (!isRefusal(error, 'not_found') || !this.isTypable || !this.form) throw error;
      return this.type();
    }
    this.isPicked = true;
    await unlessGone(async () => {
      await widget.read();
      if (moment.hour !== undefined && this.finding() !== 'same') await this.setTime();
    });
  }

  /** Sets the time after the day: in the popup's own fields, or else in the text that the day has left. */
  private async setTime(): Promise<void> {
    const { widget, moments } = this;
    const segments = (await widget.ask('parts', 'segments')).filter(({ unit }) => UNITS.indexOf(unit ?? 'year') > 2);
    if (segments.some(({ unit }) => unit === 'minute')) return this.typeSegments(segments);
    if (!this.isTypable) return;
    const { typed } = widget.state.value;
    const clock = { twelveHours: /[ap]m/i.test(typed.join()), seconds: /:\d\d:\d\d/.test(typed.join()) };
    const textOf = (moment: Moment, index: number): string => {
      const day = typed[index]?.replace(/\d\d?:\d\d.*$/, '') ?? '';
      const isThatDay = showsMoments(day, [{ ...moment, hour: undefined }]) === 'same';
      return isThatDay
        ? `${day.trim()} ${written({ ...moment, year: undefined }, undefined, clock)}`
        : written(moment, this.form, clock);
    };
    await this.type(moments.map(textOf));
  }

  private async type(texts = this.moments.map((moment) => written(moment, this.form, this.clock))): Promise<void> {
    const { widget } = this;
    const { action } = widget;
    const hasTwoInputs = texts.length === 2 && widget.before.value.typed.length === 2;
    const mark = / (?:to|[-–~]) /.exec([...widget.before.hints, this.field.value].join(' '))?.[0] ?? ' - ';
    for (const [index, text] of (hasTwoInputs ? texts : [texts.join(mark)]).entries()) {
      const input = hasTwoInputs ? (await widget.ask('parts', 'inputs'))[index] : undefined;
      const element = input ? widget.part(input.node) : widget.element;
      await replaceAtOnce(action, element, text);
      const { typed } = (await widget.read()).value;
      const digitsOf = (value = ''): string => value.replace(/\D/g, '');
      if (!typed.some((value) => digitsOf(value) === digitsOf(text))) await retype(action, element, text);
      if (!widget.state.open) continue;
      const moment = this.moments[index] as Moment;
      let typedText = text;
      // A strict parser takes an hour either with its leading zero or without.
      const shorter = text.replace(/(?<![\d:])0(?=\d:\d\d.*[AP]M)/, '');
      if (shorter !== text && !(await this.popupShows(moment))) {
        await replaceAtOnce(action, element, shorter);
        typedText = shorter;
      }
      if (!(await this.popupShows(moment))) this.unproven.push(typedText);
      await widget.enter();
    }
    await widget.confirm();
    await widget.leave();
  }

  /** Whether the popup marks this day or time, which shows that the widget has understood the text. */
  private async popupShows(moment: Moment): Promise<boolean> {
    const { widget } = this;
    const isMarked = async (): Promise<boolean | undefined> => {
      if (moment.day !== undefined) return (await calendarFor(widget, moment))?.day?.marked;
      const marked = (await widget.ask('choices')).options.filter((option) => option.marked).map(({ label }) => label);
      return [...marked, marked.join(':')].some((text) => showsMoments(text, [moment]) === 'same');
    };
    return (await widget.until(TEXT_POPUP_MS, isMarked)) ?? false;
  }

  /** A time that cannot be typed is in fields of the popup, or one of a list. */
  private async chooseTime(): Promise<void> {
    const { widget, moments } = this;
    const segments = await widget.ask('parts', 'segments');
    if (fitsSegments(segments, moments[0], 0)) return this.typeSegments(segments);
    const dropdown = new Dropdown(widget);
    const options = moments[0].year === undefined ? await dropdown.search.look() : [];
    const option = options.find(({ label }) => showsMoments(label, moments) === 'same');
    if (option) return dropdown.choose([option.label]);
    throw new Refusal(
      'not_editable',
      `${widget.name} takes no text, and shows no calendar or list with that value.`,
      'click it, and look',
    );
  }

  private async typeSegments(segments: Part[]): Promise<void> {
    const { widget } = this;
    const { action } = widget;
    for (const { part, text } of wantedIn(segments, this.moments)) {
      // A segment is named by its value in some libraries, so each is found anew.
      const { node } = (await widget.ask('parts', 'segments')).find((now) => now.node.key === part.node.key) ?? part;
      const [first = '', ...rest] = part.unit === 'period' ? text.slice(0, 1) : text;
      await intoField(action, widget.part(node), 'all', () => action.tab.keyboard.type(action.op, first));
      await typeOn(action, rest, 1);
      await widget.read();
    }
    await widget.leave();
  }

  private async checkSegments(): Promise<Check> {
    const segments = await this.widget.ask('parts', 'segments');
    if (segments.length === 0) return notVerified('no value');
    const holds = ({ part, text }: { part: Part; text: string }): boolean =>
      part.unit === 'period'
        ? part.value.toUpperCase().includes(text[0] as string)
        : Number(part.value) === Number(text) || (part.unit === 'hour' && Number(part.value) === this.moments[0].hour);
    if (wantedIn(segments, this.moments).every(holds)) return VERIFIED;
    return this.widget.mismatch(`was typed into, and holds ${quoted(segments.map(({ value }) => value).join(' '))}`);
  }

  private get shown(): string {
    const { typed, shown } = this.widget.state.value;
    return (typed.some(Boolean) ? typed : shown).filter((text) => /\d/.test(text)).join(' – ');
  }

  private finding(): ReturnType<typeof showsMoments> {
    return showsMoments(this.shown, this.moments, this.form);
  }

  private async check(): Promise<Check> {
    const { widget, moments } = this;
    await widget.read(0);
    const { shown } = this;
    const inline = this.field.kind === 'text' ? undefined : await calendarFor(widget, moments.at(-1) as Moment);
    if (inline) return inline.day?.marked && moments[0].hour === undefined ? VERIFIED : notVerified('no value');
    const finding = this.finding();
    if (finding === 'same' && widget.state.value.typed.some((text) => this.unproven.includes(text)))
      return notVerified('only typed');
    if (finding === 'same')
      return shown === this.text ? VERIFIED : { result: 'verified', held: { kind: 'reformatted', value: shown } };
    if (finding === 'unclear' || (this.isPicked && !shown && this.field.kind !== 'text'))
      return notVerified('no value');
    return widget.mismatch(`was operated, and holds ${shown ? quoted(shortened(shown, 100)) : 'nothing'}`);
  }
}

const segmentFor = (segments: Part[], unit: TimeUnit, index: number): Part | undefined =>
  segments.filter((part) => part.unit === unit)[index];

function fitsSegments(segments: Part[], moment: Moment, index: number): boolean {
  const needed = (['year', 'month', 'day', 'hour', 'minute'] as const).filter((unit) => moment[unit] !== undefined);
  return needed.every((unit) => segmentFor(segments, unit, index));
}

/** The text for each segment that the moments say something about. */
function wantedIn(segments: Part[], moments: Moment[]): { part: Part; text: string }[] {
  return moments.flatMap((moment, index) => {
    const { hour } = moment;
    const hasPeriod = segmentFor(segments, 'period', index) !== undefined;
    const textFor = (unit: TimeUnit): string | undefined => {
      if (unit === 'period') return hour === undefined ? undefined : hour < 12 ? 'AM' : 'PM';
      if (unit === 'hour' && hour !== undefined && hasPeriod) return padded(hour % 12 || 12);
      const number = unit === 'second' && hour !== undefined ? (moment.second ?? 0) : moment[unit];
      return number === undefined ? undefined : padded(number, unit === 'year' ? 4 : 2);
    };
    return UNITS.flatMap((unit) => {
      const [part, text] = [segmentFor(segments, unit, index), textFor(unit)];
      return part && text ? { part, text } : [];
    });
  });
}
