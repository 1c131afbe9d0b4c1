// Saving logins to a file, and loading them from one.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Cookie } from '../../driver/browser.ts';
import { hostOf, webOriginOf } from '../../parsers/origin-pattern.ts';
import { writeOutput } from '../../platform/write.ts';
import { isRefusal, Refusal } from '../../protocol/refusal.ts';
import type { SiteStorage } from '../../protocol/site-storage.ts';
import { warning } from '../../render/outcome.ts';
import { changedBy, isSentTo, type LoginChange } from '../../sessions/shared-logins.ts';
import {
  newCookieOf,
  readOrigin,
  type StorageState,
  type StoredCookie,
  type StoredOrigin,
  stateIn,
  storedCookieOf,
  writeOrigin,
} from '../../sessions/storage-state.ts';
import { visitedOrigins } from '../../sessions/visited-sites.ts';
import { counted, plain, shortened } from '../../view/line.ts';
import { type Call, type CommandSet, defineCommand } from '../define.ts';
import type { Surroundings } from './common.ts';
import { CookieJar, force, originsOf } from './cookie-jar.ts';
import { withScratchPage } from './scratch-page.ts';

const storing = { topic: 'State', safety: 'storage', blockedByDialog: false } as const;
const MOST_ORIGINS = 200;
const MOST_NAMED = 10;

/** What has been saved or loaded, and a sentence for each part that has not. */
interface Transfer {
  state: StorageState;
  gaps: string[];
}

const sizeOf = ({ cookies, origins }: StorageState): number => cookies.length + origins.length;
const isLive = ({ expires }: StoredCookie): boolean => expires < 0 || expires * 1000 > Date.now();

function countsOf({ cookies, origins }: StorageState): string {
  const databases = origins.flatMap(({ indexedDB = [] }) => indexedDB).length;
  const more = databases > 0 ? `, with ${counted(databases, 'IndexedDB database')}` : '';
  return `${counted(cookies.length, 'cookie')} and the localStorage of ${counted(origins.length, 'origin')}${more}`;
}

function gapOf(what: string, names: string[]): string[] {
  const named = names.slice(0, MOST_NAMED).map((name) => plain(shortened(name, 150)));
  const more = names.length > MOST_NAMED ? [`${names.length - MOST_NAMED} more`] : [];
  return names.length > 0 ? [`${what}: ${[...named, ...more].join(', ')}`] : [];
}

const save = defineCommand({
  ...storing,
  name: 'state save',
  summary: 'Save the cookies, localStorage and IndexedDB of the session’s sites, as Playwright storage state',
  details: 'A session that has been on no site saves all of the profile’s. The file is readable by its owner alone.',
  examples: ['state save login.json'],
  args: z.object({
    output: z.string().optional().describe('The file'),
    all: z.boolean().optional().describe('Every site in the profile'),
  }),
  positionals: ['output'],
  readOnly: true,
  paths: { output: 'write' },
  async run(call, { output, all }) {
    const { state, gaps } = await savedState(call, all);
    if (sizeOf(state) === 0 && output && (await stateIn(output).then(sizeOf, () => 0)) > 0) {
      const cause = `There is no login to save, so ${output} keeps the one that it holds.`;
      throw new Refusal('not_found', cause, 'log in first');
    }
    const file = output ?? (await call.newFile('state.json'));
    await writeOutput(file, `${JSON.stringify(state, undefined, 2)}\n`, { isPrivate: true });
    return {
      text: [`saved ${countsOf(state)}: ${file}`, ...gaps.map(warning)],
      files: [file],
      partial: gaps.length > 0 || undefined,
    };
  },
});

/** The logins of the session's sites or, if it has been on none, of the whole profile. */
async function savedState(call: Call, all: boolean | undefined): Promise<Transfer> {
  const { session, profile } = call.runtime;
  const { browser } = await call.runtime.tabs();
  const jar = await CookieJar.of(call);
  const own = [...new Set([...originsOf(session.tabs.values()), ...session.origins])];
  if (own.length === 0 && !all && jar.isShared && browser.traits.isPersonal) {
    const cause = 'This session has been on no site, and the browser holds all of the person’s logins.';
    throw new Refusal('not_found', cause, 'open the site first, or add --all');
  }
  const isWhole = all || own.length === 0;
  // A partitioned cookie belongs to the site whose page held its frame.
  const isMeant = ({ domain, partitionKey }: Cookie): boolean => {
    const site = { domain: partitionKey ? `.${hostOf(partitionKey.topLevelSite)}` : domain };
    return isWhole || !jar.isShared || own.some((origin) => isSentTo(site, hostOf(origin)));
  };
  const cookies = (await jar.list({ all: true })).filter(isMeant);
  const visited = isWhole && jar.isShared && browser.traits.holdsProfile ? visitedOrigins(profile.paths).reverse() : [];
  const setters = isWhole ? cookies.flatMap(({ source }) => webOriginOf(source) ?? []) : [];
  const sites = [...new Set([...own, ...visited, ...setters])].filter((origin) => call.runtime.sites.isOpen(origin));
  const read = await storageOf(call, sites.slice(0, MOST_ORIGINS));
  const origins = read.flatMap(({ faults: _, ...site }) =>
    site.localStorage.length > 0 || site.indexedDB ? site : [],
  );
  const unread = Math.max(0, sites.length - MOST_ORIGINS);
  return {
    state: { cookies: cookies.map(storedCookieOf), origins },
    gaps: [
      ...(unread ? [`the localStorage of ${counted(unread, 'more origin')} was not read: open the site first`] : []),
      ...gapOf(
        'IndexedDB that was not saved',
        read.flatMap(({ origin, faults }) => faults.map((fault) => `${origin} ${fault}`)),
      ),
    ],
  };
}

async function storageOf(call: Surroundings, origins: string[]): Promise<(StoredOrigin & { faults: string[] })[]> {
  const found: (StoredOrigin & { faults: string[] })[] = [];
  if (origins.length === 0) return found;
  await withScratchPage(call, async (page, stubs) => {
    for (const origin of origins) found.push({ origin, ...(await readOrigin(call.op, { page, stubs }, origin)) });
  });
  return found;
}

export async function loadState(call: Surroundings, { cookies, origins }: StorageState): Promise<Transfer> {
  const jar = await CookieJar.of(call);
  // Setting one that has expired would delete the browser's own of that name.
  const live = cookies.filter(isLive);
  const unlessRefused = (error: unknown): false => {
    if (isRefusal(error, 'invalid_arguments')) return false;
    throw error;
  };
  // The browser refuses all for one that is malformed.
  if ((await jar.set(live.map(newCookieOf)).catch(unlessRefused)) === false)
    for (const cookie of live) await jar.set([newCookieOf(cookie)]).catch(unlessRefused);
  const dropped = new Set(changedBy(live, await jar.list({ all: true })));
  const namesOf = (some: StoredCookie[]): string[] => some.map(({ name, domain }) => `${name} (${domain})`);

  const loaded: StoredOrigin[] = [];
  const faults: string[] = [];
  if (origins.length > 0) {
    await withScratchPage(call, async (page, stubs) => {
      for (const { origin, ...storage } of origins) {
        const own = await writeOrigin(call.op, { page, stubs }, origin, storage);
        const isTaken = ({ name }: { name: string }) => !own.some((fault) => fault.startsWith(JSON.stringify(name)));
        faults.push(...own.map((fault) => `${origin} ${fault}`));
        loaded.push({ origin, ...storage, indexedDB: storage.indexedDB?.filter(isTaken) });
      }
    });
  }
  return {
    state: { cookies: live.filter((cookie) => !dropped.has(cookie)), origins: loaded },
    gaps: [
      ...gapOf('cookies that have expired', namesOf(cookies.filter((cookie) => !isLive(cookie)))),
      ...gapOf('cookies that the browser or the policy did not take', namesOf([...dropped])),
      ...gapOf('IndexedDB that was not loaded', faults),
    ],
  };
}

/** What loading would change. Many workers may load the same login, which changes nothing. */
async function changeBy(call: Call, jar: CookieJar, { cookies, origins }: StorageState): Promise<LoginChange> {
  const present = await storageOf(
    call,
    origins.map(({ origin }) => origin),
  );
  const changed = origins.filter((site, index) => !isWithin(site, present[index] ?? { localStorage: [] }));
  return {
    cookies: changedBy(cookies.filter(isLive), await jar.list({ all: true })),
    origins: changed.flatMap(({ origin }) => webOriginOf(origin) ?? []),
  };
}

function isWithin({ localStorage, indexedDB = [] }: SiteStorage, present: SiteStorage): boolean {
  const known = new Map(present.localStorage.map(({ name, value }) => [name, value]));
  return (
    localStorage.every(({ name, value }) => known.get(name) === value) &&
    indexedDB.every((database) => present.indexedDB?.some((other) => isDeepStrictEqual(other, database)))
  );
}

const load = defineCommand({
  ...storing,
  name: 'state load',
  summary: 'Add the cookies, localStorage and IndexedDB of such a file',
  details:
    'Nothing is cleared first. It is refused while another session is using a site that it would change: use --isolated.',
  examples: ['state load login.json'],
  args: z.object({ filename: z.string(), force }),
  positionals: ['filename'],
  readOnly: false,
  paths: { filename: 'read' },
  needs: async ({ filename }) => ({ origins: (await stateIn(filename)).origins.map(({ origin }) => origin) }),
  async run(call, { filename, force }) {
    const given = await stateIn(filename);
    const jar = await CookieJar.of(call);
    if (jar.isShared) jar.clearWithOthers(await changeBy(call, jar, given), force);
    const { state, gaps } = await loadState(call, given);
    return { text: [`loaded ${countsOf(state)}`, ...gaps.map(warning)], partial: gaps.length > 0 || undefined };
  },
});

export default { commands: [save, load], tools: [] } satisfies CommandSet;
