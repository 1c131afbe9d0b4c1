// The origins that sessions have been on. A browser does not list those that have localStorage, and `state save` needs them.
import path from 'node:path';
import type { ProfilePaths } from '../platform/paths.ts';
import { readStored, writeStored } from '../platform/stored.ts';
import { Operation } from '../protocol/operation.ts';
import type { PageWatcher } from './pages.ts';
import { webOriginOf } from './permissions.ts';
import type { OwnedTab } from './session.ts';
import type { Tabs } from './tabs.ts';

const MOST_ORIGINS = 200;
const NOTE_LIMIT_MS = 10_000;

/** It lies among the browser's data, and so goes when a temporary profile forgets its sites. */
const fileOf = (paths: ProfilePaths): string => path.join(paths.browserData, 'tabyard-sites.json');

/** Those of the profile's launched browser, the latest last. */
export function visitedOrigins(paths: ProfilePaths): string[] {
  return readStored(fileOf(paths), 'visitedSites')?.origins ?? [];
}

/** Notes each origin that a session's tab shows, in the session and for the profile. */
export class VisitedSites implements PageWatcher {
  constructor(
    private readonly tabs: Tabs,
    private readonly paths: ProfilePaths,
  ) {}

  owned(owned: OwnedTab): void {
    owned.tab.cdp.on('Page.frameNavigated', ({ frame }) => {
      const origin = frame.parentId ? undefined : webOriginOf(frame.url);
      if (!origin || owned.session.origins.has(origin)) return;
      // A site that goes unnoted is still found by its cookies.
      Operation.run({ timeoutMs: NOTE_LIMIT_MS }, (op) => this.note(op, owned, origin)).catch(() => {});
    });
  }

  private async note(op: Operation, owned: OwnedTab, origin: string): Promise<void> {
    const { origins } = owned.session;
    const [oldest = origin] = origins.add(origin);
    if (origins.size > MOST_ORIGINS) origins.delete(oldest);
    if (this.tabs.browser.link !== 'launched' || (await this.tabs.jarOf(op, owned)) !== undefined) return;
    const known = visitedOrigins(this.paths);
    if (known.at(-1) === origin) return;
    const latest = [...known.filter((other) => other !== origin), origin].slice(-MOST_ORIGINS);
    writeStored(fileOf(this.paths), 'visitedSites', { origins: latest });
  }
}
