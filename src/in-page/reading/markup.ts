// What is visible on the page as plain HTML, with none of the page's code. `read` turns it into Markdown.

import { withoutLogin } from '../../parsers/address.ts';
import type { PageApi } from '../../protocol/page-api.ts';
import type { FrameSlot } from '../../protocol/page-tree.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Role } from '../../protocol/roles.ts';
import { viewport } from '../dom/geometry.ts';
import { parentOf, selectAll } from '../dom/tree.ts';
import { slotOf } from '../frames/slots.ts';
import { elementOf } from '../refs/handles.ts';
import { type Box, boxOf } from '../rendering/box.ts';
import { showsControl } from '../rendering/surface.ts';
import { type Child, childrenAmong, childrenOf, isBox } from '../rendering/traversal.ts';
import { isRendered, showsBox } from '../rendering/visibility.ts';
import { isFrame } from '../semantics/embedded.ts';
import { roleOf } from '../semantics/roles.ts';
import { sectionOf } from '../semantics/section.ts';
import { headingLevelOf } from '../semantics/states.ts';
import { doc } from '../state/document-state.ts';
import { compositeOf } from '../widgets/kinds.ts';
import { checkedOf } from '../widgets/toggle.ts';
import { rawValueOf, shownValueOf } from '../widgets/values.ts';

const KEPT_TAGS = /^(p|ul|ol|li|table|thead|tbody|tr|td|th|blockquote|code|strong|b|em|i|del|s|hr|br)$/;
const TAGS_BY_ROLE: Partial<Record<Role, string>> = {
  table: 'table',
  grid: 'table',
  row: 'tr',
  cell: 'td',
  gridcell: 'td',
  columnheader: 'th',
};
const LONGEST = 20_000_000;

const escaped = (text: string): string => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** The HTML of the scope. Without one, that of the main landmark if there is just one and no dialog, or of the body. */
export const markup: PageApi['markup'] = ({ scope, urls, whole }) => {
  const mains = whole
    ? []
    : selectAll(document, 'main, [role=main], dialog:modal, [aria-modal=true]').filter(isRendered);
  const main =
    scope === undefined && mains.length === 1 && roleOf(mains[0] as Element) === 'main' ? mains[0] : undefined;
  const roots = scope === undefined ? [main ?? document.body ?? document.documentElement] : sectionOf(elementOf(scope));
  const frames: FrameSlot[] = [];

  const written = (children: Iterable<Child>): string => {
    let html = '';
    for (const child of children) html += isBox(child) ? writtenBox(child) : escaped(child.data);
    return html;
  };
  const writtenBox = (box: Box): string => {
    if (isFrame(box.element)) {
      const slot = showsBox(box, 'visible') ? slotOf(box.element, viewport()) : undefined;
      return slot ? `<div><!--frame ${frames.push(slot) - 1}--></div>` : '';
    }
    doc.lookForShadowRoot(box.element);
    return leafOf(box) ?? wrapped(box, written(childrenOf(box, 'visible')), urls);
  };

  const around = boxOf(parentOf(roots[0] as Node) ?? document.documentElement);
  const html = written(childrenAmong(roots, around, 'visible'));
  if (html.length > LONGEST)
    throw new Refusal('too_large', 'The page is too long to read at once.', 'read a part of it');
  return { html, frames, mainOnly: main !== undefined, title: document.title, unprobed: doc.probes.pending };
};

/** The HTML for an element that is read as one piece: code, a picture or a field. */
function leafOf(box: Box): string | undefined {
  const { element } = box;
  const tag = element.localName;
  if (tag === 'pre' || compositeOf(element)) {
    if (!showsBox(box, 'visible')) return '';
    const text = tag === 'pre' ? (element as HTMLElement).innerText : rawValueOf(element);
    return `<pre><code>${escaped(text.replace(/\n$/, ''))}</code></pre>`;
  }
  if (element instanceof HTMLImageElement)
    return element.alt && showsBox(box, 'visible') ? ` (image: ${escaped(element.alt)}) ` : '';
  if (!/^(input|select|textarea)$/.test(tag)) return undefined;
  if (!showsControl(box, 'visible')) return '';
  const role = roleOf(element);
  if (role === 'checkbox' || role === 'radio') return checkedOf(element) ? ' ☑ ' : ' ☐ ';
  return ` ${escaped(shownValueOf(element, role))} `;
}

function wrapped({ element, display, isInline }: Box, content: string, urls: boolean | undefined): string {
  const role = element.hasAttribute('role') || /^h\d$/.test(element.localName) ? roleOf(element) : undefined;
  const byRole = role === 'heading' ? `h${Math.min(6, headingLevelOf(element))}` : role && TAGS_BY_ROLE[role];
  const tag = byRole ?? (KEPT_TAGS.test(element.localName) && !isLayoutPart(element) ? element.localName : undefined);
  if (tag === 'br' || tag === 'hr') return `<${tag}>`;
  if (tag) return `<${tag}>${content}</${tag}>`;
  if (urls && element instanceof HTMLAnchorElement && /^(https?|mailto):/.test(element.href) && content.trim()) {
    return `<a href="${escaped(withoutLogin(element.href))}">${content}</a>`;
  }
  if (isInline) return content;
  return display.startsWith('inline') ? ` ${content} ` : `<div>${content}</div>`;
}

/** Whether the element is part of a table that holds another, and so only lays the page out. */
function isLayoutPart(element: Element): boolean {
  return /^t/.test(element.localName) && element.closest('table')?.querySelector('table') != null;
}
