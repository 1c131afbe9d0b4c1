// Accessible names, as Chrome computes them. docs/architecture.md says why this is not a library's work.

import { type Role, roleSet } from '../../protocol/roles.ts';
import { styleOf } from '../dom/style.ts';
import { tidy } from '../dom/text.ts';
import { forEachChild, isElement, isRendered, isText, labelsOf, referencedBy } from '../dom/tree.ts';
import { generatedTextOf } from '../rendering/generated-text.ts';
import { NAMED_BY_CONTENT, roleOf } from '../semantics/roles.ts';
import { inputOf, isCodeEditor } from '../widgets/code-editor.ts';
import { isSecret, shownValueOf } from '../widgets/values.ts';

interface Traversal {
  /** The element being named, which adds nothing to its own label. */
  subject: Element;
  /** A hidden element that is named as a label counts, with all that is in it. */
  includeHidden: boolean;
  followsLabelledBy: boolean;
  /** Names a thing by what can be seen of it, where ARIA would leave that out. */
  bySight?: boolean;
}

/** These keep their contents out of an ancestor's name, as a submenu does from its menu item's. */
// biome-ignore format: a list of words
const CLOSED_ROLES = roleSet(
  'menu', 'menubar', 'tree', 'treegrid', 'grid', 'tablist', 'toolbar', 'dialog', 'alertdialog', 'navigation', 'iframe',
  'tabpanel',
);
/** These add their value to an ancestor's name, in place of their own name. */
const VALUE_ROLES = roleSet('textbox', 'searchbox', 'combobox', 'listbox', 'slider', 'spinbutton');
const UNREAD_TAGS = /^(script|style|noscript|template|title|desc|defs)$/;
const DEFAULT_CAPTIONS: Record<string, string> = { submit: 'Submit', reset: 'Reset', image: 'Submit' };
const CAPTION_TAGS = new Map([
  ['fieldset', 'legend'],
  ['table', 'caption'],
  ['figure', 'figcaption'],
  ['svg', 'title'],
]);

export function nameOf(element: Element, role: Role): string {
  if (role === 'textbox' && isCodeEditor(element)) return tidy(inputOf(element).getAttribute('aria-label') ?? '');
  const traversal = { subject: element, includeHidden: false, followsLabelledBy: true };
  return (
    tidy(authoredName(element, traversal) || labelText(element, traversal) || nativeName(element, traversal)) ||
    (NAMED_BY_CONTENT.has(role) ? tidy(contentOf(element, traversal)) : '') ||
    tidy(
      element.getAttribute('title') ||
        element.getAttribute('placeholder') ||
        element.getAttribute('aria-placeholder') ||
        '',
    )
  );
}

/** The words in an element, as a person reads them. */
export function wordsIn(element: Element): string {
  return tidy(contentOf(element, { subject: element, includeHidden: false, followsLabelledBy: false, bySight: true }));
}

function authoredName(element: Element, traversal: Traversal): string {
  const labels = traversal.followsLabelledBy ? referencedBy(element, 'aria-labelledby') : [];
  const labelled = labels.map((label) => {
    const inner = {
      ...traversal,
      includeHidden: !isRendered(label) || label.ariaHidden === 'true',
      followsLabelledBy: false,
    };
    return label === element ? element.getAttribute('aria-label') || contentOf(element, inner) : textOf(label, inner);
  });
  return labelled.join(' ').trim() || (element.getAttribute('aria-label')?.trim() ?? '');
}

function labelText(element: Element, traversal: Traversal): string {
  const texts = labelsOf(element).map((label) => label.getAttribute('aria-label') || contentOf(label, traversal));
  return texts.join(' ').trim();
}

function nativeName(element: Element, traversal: Traversal): string {
  if (element instanceof HTMLInputElement) {
    if (element.type === 'file') return element.multiple ? 'Choose Files' : 'Choose File';
    if (!/^(button|submit|reset|image)$/.test(element.type)) return '';
    const alternative = element.type === 'image' ? element.alt || element.value || element.title : undefined;
    return alternative || (element.getAttribute('value') ?? DEFAULT_CAPTIONS[element.type] ?? '');
  }
  if (element instanceof HTMLImageElement) return element.alt;
  if (element instanceof HTMLOptionElement) return element.label;
  const captionTag = CAPTION_TAGS.get(element.localName);
  const caption = captionTag && element.querySelector(`:scope > ${captionTag}`);
  return caption ? contentOf(caption, { ...traversal, includeHidden: captionTag === 'title' }) : '';
}

/** What a descendant or a label adds to a name. */
function textOf(element: Element, traversal: Traversal, style?: CSSStyleDeclaration): string {
  if (!element.hasAttributes() && element.localName === 'span') return contentOf(element, traversal, style);
  const role = roleOf(element);
  if (VALUE_ROLES.has(role)) {
    return ` ${isSecret(element) ? '' : shownValueOf(element, role)} `;
  }
  const own = authoredName(element, traversal) || nativeName(element, traversal);
  if (own) return ` ${own} `;
  if (CLOSED_ROLES.has(role) || (role === 'group' && element.hasAttribute('role'))) return '';
  const content = contentOf(element, traversal, style);
  if (content.trim() || !role) return content;
  return traversal.includeHidden || isRendered(element) ? (element.getAttribute('title') ?? content) : content;
}

function contentOf(element: Element, traversal: Traversal, style = styleOf(element)): string {
  const shows = traversal.includeHidden || style.visibility === 'visible';
  let text = shows ? generatedTextOf(element, '::before') : '';
  forEachChild(element, (child) => {
    if (isText(child)) text += shows ? transformed(child.data, style) : '';
    else if (isElement(child)) text += childText(child, traversal);
  });
  return shows ? text + generatedTextOf(element, '::after') : text;
}

function childText(child: Element, traversal: Traversal): string {
  if (child.localName === 'br') return ' ';
  if (child === traversal.subject || UNREAD_TAGS.test(child.localName)) return '';
  const style = styleOf(child);
  const { display } = style;
  const isHidden = display === 'none' || (!traversal.bySight && child.getAttribute('aria-hidden') === 'true');
  if (isHidden && !traversal.includeHidden) return '';
  const text = textOf(child, traversal, style);
  return display === 'inline' || display === 'contents' ? text : ` ${text} `;
}

function transformed(text: string, style: CSSStyleDeclaration): string {
  const transform = /\S/.test(text) && style.textTransform;
  if (transform === 'uppercase') return text.toUpperCase();
  if (transform === 'lowercase') return text.toLowerCase();
  return transform === 'capitalize'
    ? text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (letter) => letter.toUpperCase())
    : text;
}
