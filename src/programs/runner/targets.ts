import { randomUUID } from 'node:crypto';
import type { Locator } from 'playwright-core';
import { lineageOf, REF_ALONE } from './lineage.ts';

const MARK = 'data-tabyard-target';

interface Marked {
  setAttribute(name: string, value: string): void;
  removeAttribute(name: string): void;
}

/** Names a locator's element to a command, which knows no Playwright selectors, by marking it for a moment. */
export async function asTarget<T>(locator: Locator, use: (target: string) => Promise<T>, timeout?: number): Promise<T> {
  const { parent, args = [] } = lineageOf(locator) ?? {};
  const ref = parent || args[1] ? undefined : REF_ALONE.exec(String(args[0]))?.[1];
  if (ref) return use(ref);
  const mark = { name: MARK, value: randomUUID() };
  const handle = await locator.elementHandle({ timeout });
  await handle.evaluate((element: Marked, { name, value }) => element.setAttribute(name, value), mark);
  try {
    return await use(`[${mark.name}="${mark.value}"]`);
  } finally {
    await handle.evaluate((element: Marked, { name }) => element.removeAttribute(name), mark).catch(() => {});
    await handle.dispose();
  }
}
