// Selecting given words in an editor or a text field, as a drag over them would.
import { closest } from '../dom/tree.ts';
import { elementOf } from '../refs/handles.ts';
import { boxOf } from '../rendering/box.ts';
import { doc } from '../state/document-state.ts';

const WORDY = /[\p{L}\p{N}]/u;

/** Where the words stand. Places inside a longer word count only where there is no other. */
function placesOf(words: string, text: string): [number, number][] {
  const pattern = words
    .trim()
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    .replace(/\s+/g, '\\s+');
  const all = [...text.matchAll(new RegExp(pattern, 'g'))].map(({ index, 0: found }): [number, number] => [
    index,
    index + found.length,
  ]);
  const whole = all.filter(([from, to]) => !WORDY.test(text[from - 1] ?? '') && !WORDY.test(text[to] ?? ''));
  return whole.length > 0 ? whole : all;
}

/** An editor's text nodes, each with its start in the text of them all. A line break parts two blocks. */
function textOf(editor: Element): { text: string; starts: [Text, number][] } {
  const walker = document.createTreeWalker(editor, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  const starts: [Text, number][] = [];
  let text = '';
  let lastBlock: Element | undefined;
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node.nodeName === 'BR') text += '\n';
    if (!(node instanceof Text) || !node.parentElement?.checkVisibility()) continue;
    const block = boxOf(node.parentElement).block.element;
    if (lastBlock && block !== lastBlock) text += '\n';
    lastBlock = block;
    starts.push([node, text.length]);
    text += node.data;
  }
  return { text, starts };
}

export async function selectWords(handle: number, words: string, nth?: number) {
  const editor = elementOf(handle);
  const input = editor instanceof HTMLInputElement || editor instanceof HTMLTextAreaElement ? editor : undefined;
  const { text, starts } = input ? { text: input.value, starts: [] } : textOf(editor);
  const places = placesOf(words, text);
  const place = nth === undefined && places.length > 1 ? undefined : places[(nth ?? 1) - 1];
  if (!place) return { count: places.length, selected: '' };
  const [from, to] = place;
  ((input ?? closest(editor, '[contenteditable]') ?? editor) as HTMLElement).focus();
  // An editor puts its own selection back as it gets the focus.
  await doc.clock.nextFrame();
  const start = starts.findLast(([, at]) => at <= from);
  const end = starts.findLast(([, at]) => at < to);
  if (input && input.selectionStart !== null) input.setSelectionRange(from, to);
  if (start && end) getSelection()?.setBaseAndExtent(start[0], from - start[1], end[0], to - end[1]);
  await doc.clock.nextFrame();
  const selected = input
    ? input.value.slice(input.selectionStart ?? 0, input.selectionEnd ?? 0)
    : String(getSelection());
  return { count: places.length, selected };
}
