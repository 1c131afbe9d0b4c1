import type { PageApi } from '../../protocol/page-api.ts';
import { Refusal } from '../../protocol/refusal.ts';

export const storage: PageApi['storage'] = (area, { clear, remove = [], set = [] }) => {
  try {
    const store = area === 'local' ? localStorage : sessionStorage;
    if (clear) store.clear();
    for (const key of remove) store.removeItem(key);
    for (const [key, value] of set) store.setItem(key, value);
    const keys = Array.from({ length: store.length }, (_, index) => store.key(index) as string);
    return keys.sort().map((key) => [key, store.getItem(key) ?? '']);
  } catch (error) {
    const isFull = error instanceof DOMException && error.name === 'QuotaExceededError';
    throw isFull
      ? new Refusal('too_large', 'The site’s storage is full.')
      : new Refusal('unsupported', 'This page has no storage.', 'open a site');
  }
};
