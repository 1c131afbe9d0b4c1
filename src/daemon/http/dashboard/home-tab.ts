import { Operation } from '../../../protocol/operation.ts';
import { isLabelPage } from '../../../sessions/label-page.ts';
import type { Tabs } from '../../../sessions/tabs.ts';

const LIMIT_MS = 20_000;

/** Puts the dashboard in place of the page that a headed browser's window begins with. */
export function showAtHome({ browser, pages }: Tabs, address: () => Promise<string>): Promise<void> {
  return Operation.run({ timeoutMs: LIMIT_MS }, async (op) => {
    const shared = await pages.listShared(op, { withLabels: true });
    const label = shared.find((info) => isLabelPage(info) && info.url.startsWith('data:'));
    if (!label) return;
    const url = await op.race(address());
    const page = await browser.attach(op, label.id);
    await page.navigate(op, url).finally(() => page.detach());
  });
}
