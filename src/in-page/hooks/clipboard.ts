// A page's own calls to the clipboard. They are handed to the frame's clipboard world, which serves the session's.
import {
  CLIPBOARD_ANSWER_EVENT,
  CLIPBOARD_CALL_EVENT,
  type ClipboardAnswer,
  type ClipboardCall,
  type ClipboardContent,
} from '../../protocol/clipboard.ts';
import { blobOf, dataOf } from '../clipboard/content.ts';
import { wrap } from './wrap.ts';

/** After this long the daemon has died. The call then fails, since the system's clipboard is not the page's to use. */
const ANSWER_LIMIT_MS = 3000;

let lastId = 0;

export function hookClipboard(): void {
  wrap(Document.prototype, 'execCommand', (proceed, command) => {
    const kind = String(command).toLowerCase();
    const isTaken = (kind === 'copy' || kind === 'cut') && navigator.userActivation.isActive && send({ kind });
    return isTaken || proceed();
  });
  // It is missing from a page that is not secure.
  const prototype = window.Clipboard?.prototype;
  wrap(prototype, 'writeText', (proceed, text) => served({ 'text/plain': String(text) }, proceed, () => undefined));
  wrap(prototype, 'write', async (proceed, items) => served(await contentOf(items), proceed, () => undefined));
  wrap(prototype, 'readText', (proceed) => served(undefined, proceed, (content) => content['text/plain'] ?? ''));
  wrap(prototype, 'read', (proceed) => served(undefined, proceed, itemsOf));
}

/** False where the tab has been given back, and so nobody takes the call. */
function send(call: ClipboardCall): boolean {
  return !dispatchEvent(new CustomEvent(CLIPBOARD_CALL_EVENT, { detail: JSON.stringify(call), cancelable: true }));
}

/** Writes `written`, or else reads. */
async function served<Result>(
  written: ClipboardContent | undefined,
  proceed: () => Promise<Result>,
  resultOf: (content: ClipboardContent) => Result,
): Promise<Result> {
  const id = ++lastId;
  const heard = new AbortController();
  const answer = await new Promise<ClipboardAnswer>((resolve) => {
    const hear = (event: Event): void => {
      const [answered, given] = JSON.parse((event as CustomEvent<string>).detail);
      if (answered === id) resolve(given);
    };
    addEventListener(CLIPBOARD_ANSWER_EVENT, hear, { signal: heard.signal });
    setTimeout(() => resolve('denied'), ANSWER_LIMIT_MS);
    if (!send(written ? { kind: 'write', id, content: written } : { kind: 'read', id })) resolve('native');
  });
  heard.abort();
  if (answer === 'denied') throw new DOMException('Permission to use the clipboard was denied.', 'NotAllowedError');
  return answer === 'native' ? proceed() : resultOf(answer.content);
}

async function contentOf([item]: ClipboardItems): Promise<ClipboardContent> {
  const content: ClipboardContent = {};
  for (const type of item?.types ?? []) content[type] = await dataOf(type, await (item as ClipboardItem).getType(type));
  return content;
}

function itemsOf(content: ClipboardContent): ClipboardItems {
  const blobs = Object.entries(content).map(([type, data]) => [type, blobOf(type, data)]);
  return blobs.length > 0 ? [new ClipboardItem(Object.fromEntries(blobs))] : [];
}
