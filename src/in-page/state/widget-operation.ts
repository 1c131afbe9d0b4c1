/** How long submits are held at most. A hold that a dead daemon never ends must not stop the person's forms. */
const HOLD_MS = 2000;

/** What is remembered while one widget is operated, to tell what the operation has brought into sight. */
export class WidgetOperation {
  /** The elements that showed at the last mark. */
  showing = new WeakSet<Element>();
  showingCount = 0;
  /** The texts that stood around the widget at the first mark. */
  textsAround: string[] = [];
  /** The popups that have been found since the last mark. */
  popups: Element[] = [];
  /** All popups of the running action. Some announce their options, which is no message to report. */
  readonly operated = new Set<Element>();
  private holdsUntil = 0;

  end(): void {
    this.popups = [];
    this.operated.clear();
  }

  holdSubmits(on: boolean): void {
    this.holdsUntil = on ? performance.now() + HOLD_MS : 0;
    for (const type of ['keypress', 'submit']) addEventListener(type, this.onEvent, true);
  }

  /** A form is submitted by the default action of Enter's `keypress`, which the widget may still hear. */
  private readonly onEvent = (event: Event): void => {
    if (performance.now() > this.holdsUntil) return;
    event.preventDefault();
    if (event.type === 'submit') event.stopImmediatePropagation();
  };
}
