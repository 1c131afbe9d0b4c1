// A PDF is drawn by the browser's viewer, whose text no script can read. Its bytes can be asked for again.

import type { PageApi } from '../../protocol/page-api.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { elementOf } from '../refs/handles.ts';

const LARGEST = 50 * 2 ** 20;

export function isPdf(element: Element): boolean {
  if (element === document.documentElement) return document.contentType === 'application/pdf';
  if (element.localName !== 'embed' && element.localName !== 'object') return false;
  return element.getAttribute('type') === 'application/pdf' || /\.pdf($|[?#])/i.test(addressOf(element));
}

function addressOf(element: Element): string {
  if (element instanceof HTMLEmbedElement) return element.src;
  return element instanceof HTMLObjectElement ? element.data : location.href;
}

export const pdf: PageApi['pdf'] = async (handle) => {
  const element = handle === undefined ? document.documentElement : elementOf(handle);
  if (!isPdf(element)) return undefined;
  const url = addressOf(element);
  const response = await fetch(url, { cache: 'force-cache' }).catch(() => undefined);
  if (!response?.ok)
    throw new Refusal('not_found', 'The PDF cannot be fetched again from this page.', 'open its address');
  const blob = await response.blob();
  if (blob.size > LARGEST) throw new Refusal('too_large', `The PDF is over ${LARGEST / 2 ** 20} MB.`);
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onloadend = resolve;
    reader.readAsDataURL(blob);
  });
  return { url, base64: String(reader.result).replace(/^[^,]*,/, '') };
};
