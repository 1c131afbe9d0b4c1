// Accessible names, as Chrome computes them. docs/architecture.md says why this is not a library's work.

import { type Role, roleSet } from '../../protocol/roles.ts';
import { ariaOf } from '../dom/aria.ts';
import { tidy } from '../dom/text.ts';
import { labelsOf, referencedBy } from '../dom/tree.ts';
import { type Box, Layout } from '../rendering/box.ts';
import { generatedTextOf } from '../rendering/generated-text.ts';
import { childrenOf, isBox } from '../rendering/traversal.ts';
import { isRendered, type Level, showsBox } from '../rendering/visibility.ts';
import { NAMED_BY_CONTENT, roleOf } from '../semantics/roles.ts';
import { compositeOf } from '../widgets/kinds.ts';
import { isSecret, shownValueOf } from '../widgets/values.ts';

/** How one name is being read. */
interface Reading {
  /** The element being named, which adds nothing to its own label. */
  subject: Element;
  layout: Layout;
  /** What counts. It is `dom` inside a hidden element that is named as a label. */
  level: Level;
  followsLabelledBy: boolean;
  /** Whether what is marked `aria-hidden` counts, as it does for a person who looks. */
  includesAriaHidden?: boolean;
}

/** Roles that keep their contents out of an ancestor's name, as a submenu does from its menu item's. */
// biome-ignore format: a list of words
const CLOSED_ROLES = roleSet(
  'menu', 'menubar', 'tree', 'treegrid', 'grid', 'tablist', 'toolbar', 'dialog', 'alertdialog', 'navigation', 'iframe',
  'tabpanel',
);
/** Roles that add their value to an ancestor's name, in place of their own name. */
const VALUE_ROLES = roleSet('textbox', 'searchbox', 'combobox', 'listbox', 'slider', 'spinbutton');
/** Matches a name that begins with the same words twice. */
const ECHO = /^(\p{L}.*) \1(?= |$)/u;
const LONGEST_ECHOED_NAME = 200;
const DEFAULT_CAPTIONS: Record<string, string> = { submit: 'Submit', reset: 'Reset', image: 'Submit' };
const CAPTION_TAGS = new Map([
  ['fieldset', 'legend'],
  ['table', 'caption'],
  ['figure', 'figcaption'],
  ['svg', 'title'],
]);

export function nameOf(element: Element, role: Role, layout = new Layout()): string {
  const composite = compositeOf(element);
  if (composite) return tidy(composite.inputOf(element).getAttribute('aria-label') ?? '');
  const reading: Reading = { subject: element, layout, level: 'rendered', followsLabelledBy: true };
  return (
    tidy(authoredName(element, reading) || labelText(element, reading) || nativeName(element, reading)) ||
    (NAMED_BY_CONTENT.has(role) ? tidy(contentOf(layout.boxOf(element), reading)) : '') ||
    tidy(
      element.getAttribute('title') ||
        element.getAttribute('placeholder') ||
        element.getAttribute('aria-placeholder') ||
        '',
    )
  );
}

/** A name without the echo of a picture that is labelled like the words beside it: `Insert` for `Insert Insert`. */
export function saidOnce(name: string, element: Element): string {
  const [, echo] = (name.length <= LONGEST_ECHOED_NAME && element.firstElementChild && ECHO.exec(name)) || [];
  if (!echo || element.hasAttribute('aria-label')) return name;
  const isWritten = tidy(element.textContent ?? '')
    .toLowerCase()
    .includes(`${echo} ${echo}`.toLowerCase());
  return isWritten && !element.querySelector('svg title') ? name : name.slice(echo.length + 1);
}

/** The words in an element, with those that its pictures and fields stand for. */
export function wordsIn(element: Element, layout = new Layout(), level: Level = 'rendered'): string {
  const reading = { subject: element, layout, level, followsLabelledBy: false, includesAriaHidden: true };
  return tidy(contentOf(layout.boxOf(element), reading));
}

function authoredName(element: Element, reading: Reading): string {
  const labels = reading.followsLabelledBy ? referencedBy(element, 'aria-labelledby') : [];
  const labelled = labels.map((label) => {
    const isHidden = !isRendered(label) || label.ariaHidden === 'true';
    const inner: Reading = { ...reading, level: isHidden ? 'dom' : 'rendered', followsLabelledBy: false };
    const box = reading.layout.boxOf(label);
    return label === element ? element.getAttribute('aria-label') || contentOf(box, inner) : textOf(box, inner);
  });
  return labelled.join(' ').trim() || (ariaOf(element, 'aria-label')?.trim() ?? '');
}

function labelText(element: Element, reading: Reading): string {
  const texts = labelsOf(element).map(
    (label) => label.getAttribute('aria-label') || contentOf(reading.layout.boxOf(label), reading),
  );
  return texts.join(' ').trim();
}

function nativeName(element: Element, reading: Reading): string {
  if (element instanceof HTMLInputElement) {
    if (element.type === 'file') return element.multiple ? 'Choose Files' : 'Choose File';
    if (!/^(button|submit|reset|image)$/.test(element.type)) return '';
    const alternative = element.type === 'image' ? element.alt || element.value || element.title : undefined;
    return alternative || (element.getAttribute('value') ?? DEFAULT_CAPTIONS[element.type] ?? '');
  }
  if (element instanceof HTMLImageElement || element instanceof HTMLAreaElement) return element.alt;
  if (element instanceof HTMLOptionElement) return element.label;
  const captionTag = CAPTION_TAGS.get(element.localName);
  const caption = captionTag && element.querySelector(`:scope > ${captionTag}`);
  if (!caption) return '';
  return contentOf(reading.layout.boxOf(caption), captionTag === 'title' ? { ...reading, level: 'dom' } : reading);
}

/** What a descendant or a label adds to a name. */
function textOf(box: Box, reading: Reading): string {
  const { element } = box;
  if (!element.hasAttributes() && element.localName === 'span') return contentOf(box, reading);
  const role = roleOf(element);
  if (VALUE_ROLES.has(role)) {
    return ` ${isSecret(element) || !showsBox(box, reading.level) ? '' : shownValueOf(element, role)} `;
  }
  const own = authoredName(element, reading) || nativeName(element, reading);
  if (own && showsBox(box, reading.level)) return ` ${own} `;
  if (CLOSED_ROLES.has(role) || (role === 'group' && element.hasAttribute('role'))) return '';
  const content = contentOf(box, reading);
  const title = role && !content.trim() ? element.getAttribute('title') : null;
  return title && showsBox(box, reading.level) ? title : content;
}

function contentOf(box: Box, reading: Reading): string {
  const generated = (pseudo: '::before' | '::after'): string => {
    const words = generatedTextOf(box.element, pseudo);
    return words && showsBox(box, reading.level) ? words : '';
  };
  let text = generated('::before');
  for (const child of childrenOf(box, reading.level))
    text += isBox(child) ? childText(child, reading) : transformed(child.data, box.style);
  return text + generated('::after');
}

function childText(child: Box, reading: Reading): string {
  const { element } = child;
  if (element.localName === 'br') return ' ';
  const heedsAriaHidden = reading.level !== 'dom' && !reading.includesAriaHidden;
  if (element === reading.subject || (heedsAriaHidden && element.getAttribute('aria-hidden') === 'true')) return '';
  const text = textOf(child, reading);
  return child.isInline ? text : ` ${text} `;
}

function transformed(text: string, style: CSSStyleDeclaration): string {
  const transform = /\S/.test(text) && style.textTransform;
  if (transform === 'uppercase') return text.toUpperCase();
  if (transform === 'lowercase') return text.toLowerCase();
  return transform === 'capitalize'
    ? text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (letter) => letter.toUpperCase())
    : text;
}
