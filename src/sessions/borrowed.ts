import { withoutLogin } from '../parsers/address.ts';
import type { Event } from '../protocol/receipt.ts';
import { plain, shortened } from '../view/line.ts';
import { disclosed, type PageWatcher, type SessionRules } from './pages.ts';
import type { OwnedTab } from './session.ts';

/** Tells a session when a tab that it has borrowed goes elsewhere between its calls, as when the person uses it. */
export class Borrowed implements PageWatcher {
  constructor(private readonly rules: SessionRules) {}

  owned({ claimed, session, tab }: OwnedTab): void {
    if (!claimed) return;
    let latest: Event | undefined;
    const moved = (url: string): void => {
      if (session.queue.busy) return;
      if (latest) session.events.withdraw(latest);
      const address = plain(
        shortened(disclosed({ id: tab.id, url: withoutLogin(url), title: '' }, this.rules).url, 200),
      );
      latest = {
        type: 'notice',
        text: `Since your last call, the person or the page took tab ${tab.id} to ${address}`,
      };
      session.report(latest);
    };
    tab.page.on('navigated', ({ url }) => moved(url));
    tab.page.on('navigatedWithinDocument', moved);
  }
}
