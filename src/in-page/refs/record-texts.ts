// The first pieces of text in an element, by which a record is known.
import { isElement, isText, shadowOf, tidy } from '../dom/tree.ts';
import { watch } from '../state/change-log.ts';
import { isCodeEditor } from '../widgets/code-editor.ts';
import { isSecret } from '../widgets/values.ts';

const UNREAD_TAGS = /^(script|style|select|textarea|template|noscript|title)$/;

/** Until the element changes. Nothing is kept of one with a field or a component in it, which can change unobserved. */
let kept = new WeakMap<Node, { limit: number; texts: string[] }>();
/** Typing in a row's field does not make it another row. */
const typedOver = new WeakMap<EventTarget, { before: string; after?: string }>();

watch.onRoot(() => {
  kept = new WeakMap();
});
watch.subscribe((records) => {
  // What was out of the page for a while may have been changed there.
  const mayBringOne = ({ addedNodes }: MutationRecord): boolean => [...addedNodes].some(isElement);
  if (records.length > 100 || records.some(mayBringOne)) kept = new WeakMap();
  else
    for (const { target } of records)
      for (let step: Node | null = target; step; step = step.parentNode) kept.delete(step);
});

export function noteTyping({ type, target }: Event): void {
  if (!(target instanceof HTMLInputElement)) return;
  const known = typedOver.get(target);
  if (type === 'beforeinput' && known?.after !== target.value) typedOver.set(target, { before: target.value });
  if (type === 'input' && known) known.after = target.value;
}

export function leadingTexts(element: Element, limit: number): string[] {
  const known = kept.get(element);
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
  if (isLasting && element.getRootNode() === document) kept.set(element, { limit, texts });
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
  const typed = typedOver.get(input);
  return typed?.after === input.value ? typed.before : input.value;
}
