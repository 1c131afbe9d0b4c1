// Fetches a PDF's bytes again, since no script can read the text that the browser's viewer draws.

import type { PageApi } from '../../protocol/page-api.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { elementOf } from '../refs/handles.ts';
import { isPdf, pdfAddressOf } from '../semantics/embedded.ts';

const LARGEST = 50 * 2 ** 20;

export const pdf: PageApi['pdf'] = async (handle) => {
  const element = handle === undefined ? document.documentElement : elementOf(handle);
  if (!isPdf(element)) return undefined;
  const url = pdfAddressOf(element);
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
