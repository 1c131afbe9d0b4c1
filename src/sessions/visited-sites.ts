// The origins that sessions have been on. A browser does not list those that have localStorage, and `state save` needs them.
import path from 'node:path';
import type { Browser } from '../driver/browser.ts';
import { webOriginOf } from '../parsers/origin-pattern.ts';
import type { ProfilePaths } from '../platform/paths.ts';
import { readStored, writeStored } from '../platform/stored.ts';
import type { PageWatcher } from './pages.ts';
import { jarOf, type OwnedTab } from './session.ts';

const MOST_ORIGINS = 200;

/** It lies among the browser's data, and so goes when a temporary profile forgets its sites. */
const fileOf = (paths: ProfilePaths): string => path.join(paths.browserData, 'tabyard-sites.json');

/** Those of the profile's launched browser, the latest last. */
export function visitedOrigins(paths: ProfilePaths): string[] {
  return readStored(fileOf(paths), 'visitedSites')?.origins ?? [];
}

/** Notes each origin that a session's tab shows, in the session and for the profile. */
export class VisitedSites implements PageWatcher {
  constructor(
    private readonly browser: Browser,
    private readonly paths: ProfilePaths,
  ) {}

  owned(owned: OwnedTab): void {
    owned.tab.page.on('navigated', ({ url, isErrorPage }) => {
      const origin = isErrorPage ? undefined : webOriginOf(url);
      if (origin && !owned.session.origins.has(origin)) this.note(owned, origin);
    });
  }

  private note(owned: OwnedTab, origin: string): void {
    const { origins } = owned.session;
    const [oldest = origin] = origins.add(origin);
    if (origins.size > MOST_ORIGINS) origins.delete(oldest);
    if (!this.browser.traits.holdsProfile || jarOf(owned) !== undefined) return;
    const known = visitedOrigins(this.paths);
    if (known.at(-1) === origin) return;
    const latest = [...known.filter((other) => other !== origin), origin].slice(-MOST_ORIGINS);
    writeStored(fileOf(this.paths), 'visitedSites', { origins: latest });
  }
}
