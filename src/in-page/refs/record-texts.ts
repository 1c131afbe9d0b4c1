// The first pieces of text in an element, by which a record is known.
import { tidy } from '../dom/text.ts';
import { isElement, isText, shadowOf } from '../dom/tree.ts';
import { doc } from '../state/document-state.ts';
import { isCodeEditor } from '../widgets/code-editor.ts';
import { isSecret } from '../widgets/values.ts';

const UNREAD_TAGS = /^(script|style|select|textarea|template|noscript|title)$/;

export function leadingTexts(element: Element, limit: number): string[] {
  const known = doc.records.texts.get(element);
  // A copy, since records are told apart by the identity of their lists.
  if (known?.limit === limit) return [...known.texts];
  const texts: string[] = [];
  let isLasting = true;
  const add = (text: string): void => {
    if (/\S/.test(text)) texts.push(tidy(text).slice(0, 200));
  };
  const read = (parent: Node): void => {
    for (let node = parent.firstChild; node && texts.length < limit; node = node.nextSibling) {
      if (isText(node)) {
        // Frameworks render `Order {id}` as two nodes, sometimes with a comment between.
        let text = node.data;
        while (node.nextSibling && !isElement(node.nextSibling)) {
          node = node.nextSibling;
          if (isText(node)) text += node.data;
        }
        add(text);
      } else if (node instanceof HTMLInputElement) {
        add(steadyValueOf(node));
        isLasting = false;
      } else if (node instanceof HTMLImageElement) add(node.alt);
      else if (isElement(node) && !isUnread(node)) enter(node);
    }
  };
  const enter = (parent: Element): void => {
    const root = shadowOf(parent);
    read(parent);
    if (root) read(root);
    isLasting &&= !root && !parent.localName.includes('-');
  };
  if (!isUnread(element)) enter(element);
  if (isLasting && element.getRootNode() === document) doc.records.texts.set(element, { limit, texts });
  return texts;
}

/** What is written into an editor, or said in passing, does not make its surroundings another record. */
function isUnread(element: Element): boolean {
  const tag = element.localName;
  if (UNREAD_TAGS.test(tag) || element.getAttribute('role') === 'alert') return true;
  return (
    tag === 'div' &&
    (isCodeEditor(element) || /^(true|plaintext-only|)$/.test(element.getAttribute('contenteditable') ?? 'false'))
  );
}

function steadyValueOf(input: HTMLInputElement): string {
  if (
    !/^(text|email|url|tel)$/.test(input.type) ||
    input.parentElement?.closest('tr, li, [role=row]') == null ||
    isSecret(input)
  )
    return '';
  return doc.records.valueBeforeTyping(input);
}
