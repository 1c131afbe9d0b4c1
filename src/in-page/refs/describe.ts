import { areaOf } from '../../geometry/rects.ts';
import type { PageNode } from '../../protocol/page-tree.ts';
import { CELL_ROLES, CONTROL_ROLES, GENERIC_ROLES, RECORD_ROLES, type Role, type State } from '../../protocol/roles.ts';
import { rectOf, viewport } from '../dom/geometry.ts';
import { activeElement } from '../dom/tree.ts';
import { ConnectorReader } from '../naming/connectors.ts';
import { guessName, guessStates } from '../naming/guesses.ts';
import { nameOf, saidOnce, wordsIn } from '../naming/names.ts';
import { Layout } from '../rendering/box.ts';
import { CONTROLS, roleOf } from '../semantics/roles.ts';
import { statesOf } from '../semantics/states.ts';
import { doc } from '../state/document-state.ts';
import { dayOf } from '../widgets/cells.ts';
import { shownValueOf } from '../widgets/values.ts';
import { handleFor, type Identity } from './handles.ts';
import { RecordReader } from './records.ts';

/** The longest name of a clickable box. One with more words is a container, and they get lines of their own. */
const LONGEST_GENERIC_NAME = 150;
const CHOSEN_STATES = new Set<State>(['checked', 'checked=mixed', 'pressed', 'pressed=mixed', 'current']);

export interface Naming extends Identity {
  guessed: boolean;
}

/** Describes elements as they are at one moment. */
export class Describer {
  readonly records: RecordReader;
  private readonly connectors = new ConnectorReader();
  private readonly focused = activeElement();

  constructor(private readonly layout = new Layout()) {
    this.records = new RecordReader(layout);
  }

  identify(element: Element, role: Role): Naming {
    const isGeneric = GENERIC_ROLES.has(role);
    const isPlain = isGeneric || CELL_ROLES.has(role);
    const isPane = isGeneric && isContentPane(element);
    const wordy =
      isPlain &&
      ((element.textContent?.trim().length ?? 0) > LONGEST_GENERIC_NAME * 4 ||
        element.querySelector(CONTROLS) !== null);
    const words = isPlain && !wordy && !isPane ? wordsIn(element, this.layout) : '';
    let name =
      (CELL_ROLES.has(role) && dayOf(element)) ||
      (words.length <= LONGEST_GENERIC_NAME && !element.hasAttribute('aria-label') && words) ||
      nameOf(element, role, this.layout);
    const isContainer = !name && (wordy || words !== '' || RECORD_ROLES.has(role));
    const mayGuess = !name && !isContainer && !isPane && (CONTROL_ROLES.has(role) || isGeneric || role === 'img');
    if (mayGuess) name = guessName(this.layout.boxOf(element), role, this.connectors);
    const record = isContainer && !isPane ? this.records.asRecord(element) : this.records.recordOf(element);
    return { role, name, record, guessed: mayGuess && name !== '' };
  }

  /** An element's own line. */
  describe(
    element: Element,
    role: Role = roleOf(element) ?? 'generic',
    naming = this.identify(element, role),
  ): PageNode {
    const record = this.records.labelled(element, naming.record, naming.name)?.label;
    const node: PageNode = {
      key: doc.keys.of(element),
      role,
      handle: handleFor(element, naming, record, this.records),
    };
    const value = shownValueOf(element, role);
    const states = statesOf(element, role);
    const guessed =
      CONTROL_ROLES.has(role) || RECORD_ROLES.has(role) ? uncontradicted(guessStates(element), element, states) : [];
    if (element === this.focused || (role === 'textbox' && this.focused && element.contains(this.focused)))
      states.push('focused');
    states.push(...guessed);
    if (naming.guessed || guessed.length > 0) states.push('guessed');
    if (naming.name) node.name = saidOnce(naming.name, element);
    if (value && (value !== naming.name || role !== 'combobox')) node.value = value;
    if (states.length > 0) node.states = states;
    if (record) node.record = record;
    return node;
  }
}

/** The guessed states on which the element says nothing for itself. */
function uncontradicted(guesses: State[], element: Element, states: State[]): State[] {
  const isChosen = states.some((state) => CHOSEN_STATES.has(state));
  return guesses.filter(
    (guess) =>
      !states.includes(guess) &&
      !element.hasAttribute(`aria-${guess}`) &&
      (guess === 'disabled' || !(isChosen || element.localName === 'input')),
  );
}

/** Whether the element is a box that scrolls or a large work area, which stays what it is while its content changes. */
function isContentPane(element: Element): boolean {
  if (element.scrollHeight > element.clientHeight + 40 && element.clientHeight > 0) return true;
  return element instanceof SVGElement && areaOf(rectOf(element)) > areaOf(viewport()) / 2;
}
