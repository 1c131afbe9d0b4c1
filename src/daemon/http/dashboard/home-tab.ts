import { Operation } from '../../../protocol/operation.ts';
import { isLabelPage } from '../../../sessions/label-page.ts';
import type { Tabs } from '../../../sessions/tabs.ts';

const LIMIT_MS = 20_000;

/** Puts the dashboard in place of the page that a headed browser's window begins with. */
export function showAtHome({ pages }: Tabs, address: () => Promise<string>): Promise<void> {
  return Operation.run({ timeoutMs: LIMIT_MS }, async (op) => {
    const shared = await pages.listIn(op, undefined, { withLabels: true });
    const label = shared.find((info) => isLabelPage(info) && info.url.startsWith('data:'));
    if (!label) return;
    const url = await op.race(address());
    const page = await pages.attach(op, label.targetId);
    try {
      await page.cdp.send(op, 'Page.navigate', { url });
    } finally {
      pages.letGo(page);
    }
  });
}
