import type { Windows } from '../driver/browser.ts';
import { colorFor } from '../platform/settings.ts';
import type { PageWatcher } from './pages.ts';
import type { OwnedTab, Session } from './session.ts';

/** Shows each session's tabs under its name and colour. */
export class TabGroups implements PageWatcher {
  constructor(private readonly windows: Windows | undefined) {}

  owned({ session: { name }, tab, claimed }: OwnedTab): void {
    this.windows?.label(tab.page, { group: name, color: colorFor(name), claimed });
  }

  renamed(session: Session): void {
    for (const owned of session.tabs.values()) this.owned(owned);
  }
}
