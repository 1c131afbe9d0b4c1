// Finds the elements that a target names, and sorts them into visible and hidden ones.

import type { Matches, PageApi } from '../../protocol/page-api.ts';
import { nodesWhere, type PageNode } from '../../protocol/page-tree.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { isAriaRole, isGenericRole, type Role } from '../../protocol/roles.ts';
import type { TextMatch } from '../../protocol/target.ts';
import { holdsMatch, matchesText } from '../../text/match.ts';
import { rectOf } from '../dom/geometry.ts';
import { styleOf } from '../dom/style.ts';
import { closest, elementsWhere, labelsOf, referencedBy, selectAll } from '../dom/tree.ts';
import { framesInDocument } from '../frames/slots.ts';
import { saidOnce, wordsIn } from '../naming/names.ts';
import { wordingsAround, wordingsOf } from '../naming/phrases.ts';
import { Describer } from '../refs/describe.ts';
import { elementOf } from '../refs/handles.ts';
import { type Box, boxOf } from '../rendering/box.ts';
import { surfaceOf } from '../rendering/surface.ts';
import { childrenOf, isBox } from '../rendering/traversal.ts';
import { isVisible } from '../rendering/visibility.ts';
import { affordanceOf } from '../semantics/affordance.ts';
import { roleOf } from '../semantics/roles.ts';
import { walk } from '../snapshot/walk.ts';
import { doc } from '../state/document-state.ts';
import { blindToSecrets, secretsWith, withoutSecrets } from './secrets.ts';

type Selector = Parameters<PageApi['query']>[0];

/** A text to look for, in a page that is read without these secrets. */
interface Search {
  match: TextMatch;
  secrets: string[];
}

const matches = ({ match, secrets }: Search, text: string): boolean =>
  matchesText(match, withoutSecrets(text, secrets));
const holds = ({ match, secrets }: Search, text: string): boolean => holdsMatch(match, withoutSecrets(text, secrets));

/** How many matches are described, which is enough to show that a target is ambiguous, and among what. */
const MOST_MATCHES = 50;

export function query(selector: Selector, storedSecrets: string[]): Matches {
  const describer = new Describer();
  const frames = framesInDocument();
  const elements = new Set(elementsFor(selector, describer, secretsWith(storedSecrets)));
  const found: Matches = { count: elements.size, visible: [], hidden: [], frames, unprobed: false };
  const role = selector.kind === 'role' && isGenericRole(selector.role) ? selector.role : undefined;
  for (const element of elements) {
    const list = isVisible(surfaceOf(element)) ? found.visible : found.hidden;
    if (list.length < MOST_MATCHES)
      list.push(describer.describe(element, role ?? roleOf(element) ?? looseRoleOf(element)));
    if (found.visible.length === MOST_MATCHES) break;
  }
  return { ...found, unprobed: doc.probes.pending };
}

function looseRoleOf(element: Element): Role {
  const affordance = affordanceOf(element, styleOf(element).cursor, () => rectOf(element));
  return affordance === undefined || affordance === 'items' ? 'generic' : affordance;
}

function elementsFor(selector: Selector, describer: Describer, secrets: string[]): Element[] {
  const blind = (match: TextMatch): Search => ({ match, secrets });
  switch (selector.kind) {
    case 'css':
      return byCssOrRole(selector.selector, secrets, describer);
    case 'testId':
      return elementsWhere(
        document,
        (element) => element.getAttribute(selector.attribute ?? 'data-testid') === selector.id,
      );
    case 'placeholder':
      return elementsWhere(document, (element) => attributeMatches(element, 'placeholder', blind(selector.text)));
    case 'label':
      return elementsWhere(document, (element) => isLabelled(element, blind(selector.text)));
    case 'text':
      return byText(blind(selector.text));
    case 'role':
      return byRole(selector.role, selector.name && blind(selector.name), describer);
  }
}

/** A bare word such as `main` is a tag, and where no such element shows, a role. */
function byCssOrRole(selector: string, secrets: string[], describer: Describer): Element[] {
  const tagged = byCss(selector, secrets);
  const isRole = isAriaRole(selector) || isGenericRole(selector);
  if (!isRole || tagged.some((element) => isVisible(surfaceOf(element)))) return tagged;
  return [...tagged, ...byRole(selector, undefined, describer)];
}

function byCss(selector: string, secrets: string[]): Element[] {
  try {
    return selectAll(document, blindToSecrets(selector, secrets));
  } catch {
    const forms = 'use a ref (e12), a role and name (button "Save"), text=Save, or CSS';
    throw new Refusal('invalid_arguments', `${JSON.stringify(selector)} is not a valid target.`, forms);
  }
}

function attributeMatches(element: Element, attribute: string, search: Search): boolean {
  const value = element.getAttribute(attribute);
  return value !== null && matches(search, value);
}

function isLabelled(element: Element, search: Search): boolean {
  const labels = [...referencedBy(element, 'aria-labelledby'), ...labelsOf(element)];
  const ownText = (label: Element): string =>
    [...label.childNodes].map((node) => (node.contains(element) ? '' : node.textContent)).join('');
  return (
    attributeMatches(element, 'aria-label', search) || labels.some((label) => isNamed(label, ownText(label), search))
  );
}

/** Whether a name matches. For a whole match, the layout may show that the rest is a badge or a description. */
function isNamed(element: Element, name: string, search: Search): boolean {
  if (!holds(search, name)) return false;
  if (matches(search, name)) return true;
  return !element.hasAttribute('aria-label') && wordingsOf(element).some((wording) => matches(search, wording));
}

/** The innermost elements whose text matches, or the controls that they are the words of. Hidden ones count. */
function byText(search: Search): Element[] {
  const found: Element[] = [];
  const read = (box: Box): string => {
    const { element } = box;
    const before = found.length;
    let text = element instanceof HTMLInputElement && /button|submit|reset/.test(element.type) ? element.value : '';
    for (const child of childrenOf(box, 'dom')) text += isBox(child) ? read(child) : child.data;
    if (found.length === before && text.length < 10_000 && holds(search, text)) found.push(element);
    return text;
  };
  read(boxOf(document.documentElement));
  const { match } = search;
  // An exact text too may be only some words of a control's label.
  const whole = 'text' in match ? { ...match, exact: false } : match;
  const isWhole = (element: Element): boolean =>
    (element instanceof HTMLInputElement ? [element.value] : wordingsAround(element)).some((wording) =>
      matches({ ...search, match: whole }, wording),
    );
  return (match.whole ? found.filter(isWhole) : found).map(
    (element) => closest(element, 'a[href], button, [role=button], [role=link], [role=option]') ?? element,
  );
}

function byRole(role: string, name: Search | undefined, describer: Describer): Element[] {
  if (isGenericRole(role)) {
    const fits = (node: PageNode): boolean =>
      node.role === role && (!name || isNamed(elementOf(node.handle as number), node.name ?? '', name));
    return nodesWhere(walk({}).nodes, fits).map(({ handle }) => elementOf(handle as number));
  }
  return elementsWhere(document, (element) => {
    const own = roleOf(element);
    if (own !== role) return false;
    if (!name) return true;
    const whole = describer.identify(element, own).name || wordsIn(element);
    return [...new Set([whole, saidOnce(whole, element)])].some((spelling) => isNamed(element, spelling, name));
  });
}
