// The rendered tree as plain HTML: through shadow roots, without what nobody sees, and with none of the page's code.

import { areaOf } from '../../geometry/rects.ts';
import { withoutLogin } from '../../parsers/address.ts';
import type { PageApi } from '../../protocol/page-api.ts';
import type { FrameSlot } from '../../protocol/page-tree.ts';
import { Refusal } from '../../protocol/refusal.ts';
import type { Role } from '../../protocol/roles.ts';
import { viewport } from '../dom/geometry.ts';
import { styleOf } from '../dom/style.ts';
import { forEachChild, isElement, isRendered, isText, parentOf, selectAll } from '../dom/tree.ts';
import { slotOf } from '../frames/slots.ts';
import { elementOf } from '../refs/handles.ts';
import { type Box, boxOf, isVisibleAt, locate } from '../rendering/box.ts';
import { isFrame, roleOf } from '../semantics/roles.ts';
import { sectionOf } from '../semantics/section.ts';
import { checkedOf, headingLevelOf } from '../semantics/states.ts';
import { doc } from '../state/document-state.ts';
import { drawnTextOf, isCodeEditor } from '../widgets/code-editor.ts';
import { shownValueOf } from '../widgets/values.ts';

const KEPT_TAGS = /^(p|ul|ol|li|table|thead|tbody|tr|td|th|blockquote|code|strong|b|em|i|del|s|hr|br)$/;
const TAGS_BY_ROLE: Partial<Record<Role, string>> = {
  table: 'table',
  grid: 'table',
  row: 'tr',
  cell: 'td',
  gridcell: 'td',
  columnheader: 'th',
};
const UNREAD_TAGS = /^(head|script|style|template|noscript|svg|canvas|datalist)$/;
const LONGEST = 20_000_000;

const escaped = (text: string): string => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** Without a scope: the main landmark if there is just one and no dialog is open, or else the body. */
export const markup: PageApi['markup'] = ({ scope, urls, whole }) => {
  const mains = whole
    ? []
    : selectAll(document, 'main, [role=main], dialog:modal, [aria-modal=true]').filter(isRendered);
  const main =
    scope === undefined && mains.length === 1 && roleOf(mains[0] as Element) === 'main' ? mains[0] : undefined;
  const roots = scope === undefined ? [main ?? document.body ?? document.documentElement] : sectionOf(elementOf(scope));
  const frames: FrameSlot[] = [];

  const written = (node: Node, parent: Box): string => {
    if (isText(node)) return shows(parent) ? escaped(node.data) : '';
    if (!isElement(node) || UNREAD_TAGS.test(node.localName)) return '';
    const style = styleOf(node);
    if (style.display === 'none') return '';
    const box = boxOf(node, style, style.display, parent.inside, parent);
    if (isFrame(node)) {
      const slot = shows(box) ? slotOf(node, viewport()) : undefined;
      return slot ? `<div><!--frame ${frames.push(slot) - 1}--></div>` : '';
    }
    return leafOf(node, box) ?? wrapped(node, box, contentOf(node, box), urls);
  };
  const contentOf = (element: Element, box: Box): string => {
    const isClosed = element.localName === 'details' && !element.hasAttribute('open');
    let html = '';
    doc.lookForShadowRoot(element);
    forEachChild(element, (child) => {
      if (!isClosed || child.nodeName === 'SUMMARY') html += written(child, box);
    });
    return html;
  };

  const around = locate(parentOf(roots[0] as Node) ?? document.documentElement);
  const html = roots.map((root) => written(root, around)).join('');
  if (html.length > LONGEST)
    throw new Refusal('too_large', 'The page is too long to read at once.', 'read a part of it');
  return { html, frames, mainOnly: main !== undefined, title: document.title, unprobed: doc.probes.pending };
};

/** A box without area may still show what overflows it. */
function shows({ rect, style, inside }: Box): boolean {
  return (
    style.visibility === 'visible' &&
    isVisibleAt(areaOf(rect) > 0 ? rect : { ...rect, right: rect.left + 9, bottom: rect.top + 9 }, inside)
  );
}

function leafOf(element: Element, box: Box): string | undefined {
  const tag = element.localName;
  if (tag === 'pre' || (tag === 'div' && isCodeEditor(element))) {
    const text = tag === 'pre' ? (element as HTMLElement).innerText : drawnTextOf(element);
    return shows(box) ? `<pre><code>${escaped(text.replace(/\n$/, ''))}</code></pre>` : '';
  }
  if (element instanceof HTMLImageElement) return element.alt && shows(box) ? ` (image: ${escaped(element.alt)}) ` : '';
  if (!/^(input|select|textarea)$/.test(tag)) return undefined;
  if (!shows(box)) return '';
  const role = roleOf(element);
  if (role === 'checkbox' || role === 'radio') return checkedOf(element) ? ' ☑ ' : ' ☐ ';
  return ` ${escaped(shownValueOf(element, role))} `;
}

function wrapped(element: Element, { display }: Box, content: string, urls: boolean | undefined): string {
  const role = element.hasAttribute('role') || /^h\d$/.test(element.localName) ? roleOf(element) : undefined;
  const byRole = role === 'heading' ? `h${Math.min(6, headingLevelOf(element))}` : role && TAGS_BY_ROLE[role];
  const tag = byRole ?? (KEPT_TAGS.test(element.localName) && !isLayoutPart(element) ? element.localName : undefined);
  if (tag === 'br' || tag === 'hr') return `<${tag}>`;
  if (tag) return `<${tag}>${content}</${tag}>`;
  if (urls && element instanceof HTMLAnchorElement && /^(https?|mailto):/.test(element.href) && content.trim()) {
    return `<a href="${escaped(withoutLogin(element.href))}">${content}</a>`;
  }
  if (display === 'inline' || display === 'contents') return content;
  return display.startsWith('inline') ? ` ${content} ` : `<div>${content}</div>`;
}

/** A table that holds another only lays the page out. */
function isLayoutPart(element: Element): boolean {
  return /^t/.test(element.localName) && element.closest('table')?.querySelector('table') != null;
}
