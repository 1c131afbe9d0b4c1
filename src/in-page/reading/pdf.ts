// Fetches a PDF's bytes again, since no script can read the text that the browser's viewer draws.

import { LIMITS, tooLarge } from '../../protocol/limits.ts';
import type { PageApi } from '../../protocol/page-api.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { elementOf } from '../refs/handles.ts';
import { isPdf, pdfAddressOf } from '../semantics/embedded.ts';

export const pdf: PageApi['pdf'] = async (handle) => {
  const element = handle === undefined ? document.documentElement : elementOf(handle);
  if (!isPdf(element)) return undefined;
  const url = pdfAddressOf(element);
  const response = await fetch(url, { cache: 'force-cache' }).catch(() => undefined);
  if (!response?.ok)
    throw new Refusal('not_found', 'The PDF cannot be fetched again from this page.', 'open its address');
  const blob = await response.blob();
  if (blob.size > LIMITS.pdfBytes) throw tooLarge('The PDF', LIMITS.pdfBytes);
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onloadend = resolve;
    reader.readAsDataURL(blob);
  });
  return { url, base64: String(reader.result).replace(/^[^,]*,/, '') };
};
