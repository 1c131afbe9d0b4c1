// The widget model, as the code in a page tells it to the engine. A widget has a root, which is the box that a person
// takes for the field; parts; a popup, which may be anywhere in the DOM; and a committed value.
import type { PageNode, Point } from './page-tree.ts';

/** A place to press: an element, and a point in it where its middle will not do. */
export interface Spot {
  node: PageNode;
  position?: Point;
}

/** One of several values, drawn as a tag of its own. */
export interface Chip {
  label: string;
  remover?: PageNode;
}

/** The signs of a widget's committed value, the surest first. Nothing in its popup is among them. */
export interface Committed {
  /** The native list that the widget stands in for, and that its form sends. */
  backing?: { chosen: string[]; offered: string[]; multiple: boolean };
  chips: Chip[];
  /** The texts that are drawn in its root. */
  shown: string[];
  /** The groups of those texts that are drawn alike. */
  peers: string[][];
  /** What its text inputs hold. That may have been typed and never taken. */
  typed: string[];
  /** The texts that have appeared right beside its root since the operation began. */
  beside: string[];
}

export interface WidgetState {
  value: Committed;
  /** Whether a popup shows that can be closed. */
  open: boolean;
  /** Whether something has gone from sight since the last mark, as when a click has closed a popup. */
  shrank: boolean;
  /** Whether it is in a dialog, which Escape might close. */
  inDialog: boolean;
  /** Where a press opens it and removes no chip. */
  opener: Spot;
  /** A button of its own beside its input, such as a calendar's icon. */
  trigger?: PageNode;
  /** The input that takes typed text, in its popup or else in its root. */
  input?: PageNode;
  /** The popup's own OK button. */
  confirm?: PageNode;
  /** The texts that may tell in which form it takes a date. */
  hints: string[];
}

export interface Choice {
  handle: number;
  label: string;
  /** Other whole readings of the label, such as its title without the description under it. */
  wordings?: string[];
  value?: string;
  /** Whether it is chosen, where the page says so in a way that cannot mean a highlight. */
  ticked?: boolean;
  /** It is marked as selected, which many lists say of the option that is only highlighted. */
  marked: boolean;
  disabled: boolean;
}

export interface Choices {
  options: Choice[];
  multiple: boolean;
}

/** How a list was scrolled: not at all, by script, or yet to be by turning the wheel over `box`. */
export type ListScroll = { by: 'nothing' } | { by: 'script' } | { by: 'wheel'; box: PageNode; pixels: number };

export interface Scale {
  now: number;
  min?: number;
  max?: number;
  /** The value in the page's own words. */
  text?: string;
  vertical: boolean;
  /** The bar that the thumb moves along. */
  track?: { node: PageNode; width: number; height: number };
}

export interface Calendar {
  /** The months that it shows, each counted from January of the year 0. */
  months: number[];
  /** The day that was asked for, if it shows. */
  day?: { node: PageNode; disabled: boolean; marked: boolean };
  /** What holds it. A calendar without buttons is scrolled by the wheel there. */
  box: PageNode;
  /** The buttons that may turn its pages, from left to right, with the way that each seems to go. */
  steppers: { node: PageNode; direction: 1 | -1 }[];
  /** Its year, where that is a list, a field or a button. `option` is the wanted one of a native list. */
  year?: { node: PageNode; kind: 'list' | 'field' | 'button'; option?: number };
}

export type TimeUnit = 'year' | 'month' | 'day' | 'hour' | 'minute' | 'second' | 'period';

/** A part that holds a piece of the value: a segment of a date, a box of a code, or a star of a rating. */
export interface Part {
  node: PageNode;
  value: string;
  unit?: TimeUnit;
  checked?: boolean;
}

export type PartKind = 'segments' | 'boxes' | 'stars' | 'inputs';

export interface WidgetApi {
  /** Begins to operate a widget. What comes into sight after a mark is taken for its popup. */
  markWidget(handle: number, mark: 'first' | 'again'): WidgetState;
  /** With `restMs`, it first waits at most that long for the page to be drawn and stand still. */
  widget(handle: number, restMs?: number): Promise<WidgetState>;
  choices(handle: number): Choices;
  chooseNative(handle: number, options: number[]): void;
  /** Scrolls an open list past the options that are drawn. */
  scrollChoices(handle: number, direction: 1 | -1): Promise<ListScroll>;
  /** The texts in a field's root and right beside it. */
  textsAround(handle: number): string[];
  /** The widget that this button would clear, or remove a value from. */
  widgetClearedBy(handle: number): PageNode | undefined;
  /** A bare place around the widget, where a press does nothing but close its popup. */
  spotOutside(handle: number): Spot | undefined;
  /** Takes the focus from whatever has it. With `andReturn`, it gives it back at once. */
  leave(andReturn?: boolean): void;
  /** While this is on, Enter submits no form. */
  holdSubmits(on: boolean): void;
  scale(handle: number): Scale | undefined;
  /** The calendar in a widget or its popup. `month` is counted as in `Calendar.months`. */
  calendar(handle: number, month: number, day: number): Calendar | undefined;
  /** In a calendar's overview of years or months, what to press next on the way to that month's days. */
  overviewStep(handle: number, month: number): PageNode | undefined;
  parts(handle: number, kind: PartKind): Part[];
  /** Waits a moment if the focus is in a full box of a code, which is about to pass it on. */
  focusPassed(): Promise<void>;
  /** Selects one place where the words stand. Gives the number of such places, and what is selected now. */
  selectWords(handle: number, words: string, nth?: number): Promise<{ count: number; selected: string }>;
  /** A terminal's lines, with those that have scrolled out. Nothing if the element is none. */
  scrollback(handle: number): Promise<{ text: string; whole: boolean } | undefined>;
}
