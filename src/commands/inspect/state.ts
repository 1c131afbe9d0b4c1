// Logins as files, in the format of Playwright's storage state.

import fs from 'node:fs/promises';
import { z } from 'zod';
import type { Cookie } from '../../driver/browser.ts';
import { hostOf, webOriginOf } from '../../parsers/origin-pattern.ts';
import { writePrivately } from '../../platform/files.ts';
import { decodeText } from '../../platform/text.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { warning } from '../../render/outcome.ts';
import { changedBy, isSentTo, type LoginChange } from '../../sessions/shared-logins.ts';
import { visitedOrigins } from '../../sessions/visited-sites.ts';
import { counted } from '../../view/line.ts';
import { type Call, type CommandSet, defineCommand } from '../define.ts';
import type { Surroundings } from './common.ts';
import { CookieJar, force, originsOf } from './cookie-jar.ts';
import { withScratchPage } from './scratch-page.ts';

const storing = { topic: 'State', safety: 'storage', blockedByDialog: false } as const;
const LARGEST_STATE = 64 * 2 ** 20;
const MOST_ORIGINS = 200;

const stateSchema = z.object({
  cookies: z
    .array(
      z.object({
        name: z.string(),
        value: z.string(),
        domain: z.string(),
        path: z.string().default('/'),
        expires: z.number().default(-1),
        httpOnly: z.boolean().default(false),
        secure: z.boolean().default(false),
        sameSite: z.enum(['Strict', 'Lax', 'None']).default('Lax'),
      }),
    )
    .default([]),
  origins: z
    .array(
      z.object({
        origin: z.url({ protocol: /^https?$/ }),
        localStorage: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
      }),
    )
    .default([]),
});
type State = z.output<typeof stateSchema>;

const countsOf = ({ cookies, origins }: State): string =>
  `${counted(cookies.length, 'cookie')} and the localStorage of ${counted(origins.length, 'origin')}`;

const save = defineCommand({
  ...storing,
  name: 'state save',
  summary: 'Save the cookies and localStorage of the session’s sites, as Playwright storage state',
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
    const { state, skipped } = await savedState(call, all);
    const isEmpty = state.cookies.length + state.origins.length === 0;
    if (
      isEmpty &&
      output &&
      (await stateIn(output).then(
        ({ cookies, origins }) => cookies.length + origins.length,
        () => 0,
      ))
    ) {
      throw new Refusal(
        'not_found',
        `There is no login to save, so ${output} keeps the one that it holds.`,
        'log in first',
      );
    }
    const file = output ?? (await call.newFile('state.json'));
    await writePrivately(file, `${JSON.stringify(state, undefined, 2)}\n`);
    const note = skipped
      ? warning(`the localStorage of ${counted(skipped, 'more origin')} was not read: open the site first`)
      : '';
    return { text: [`saved ${countsOf(state)}: ${file}`, note], files: [file] };
  },
});

/** The logins of the session's sites or, if it has been on none, of the whole profile. */
async function savedState(call: Call, all: boolean | undefined): Promise<{ state: State; skipped: number }> {
  const { session, profile } = call.runtime;
  const { browser } = await call.runtime.tabs();
  const jar = await CookieJar.of(call);
  const own = [...new Set([...originsOf(session.tabs.values()), ...session.origins])];
  if (own.length === 0 && !all && jar.isShared && browser.traits.isPersonal) {
    const cause = 'This session has been on no site, and the browser holds all of the person’s logins.';
    throw new Refusal('not_found', cause, 'open the site first, or add --all');
  }
  const isWhole = all || own.length === 0;
  const isMeant = (cookie: Cookie): boolean =>
    isWhole || !jar.isShared || own.some((origin) => isSentTo(cookie, hostOf(origin)));
  const cookies = (await jar.list({ all: true })).filter((cookie) => !cookie.partitionKey && isMeant(cookie));
  const visited = isWhole && jar.isShared && browser.traits.holdsProfile ? visitedOrigins(profile.paths).reverse() : [];
  const sites = [
    ...new Set([...own, ...visited, ...(isWhole ? cookies.flatMap(({ source }) => webOriginOf(source) ?? []) : [])]),
  ];
  const open = sites.filter((origin) => call.runtime.sites.isOpen(origin));
  const origins = await storageOf(call, open.slice(0, MOST_ORIGINS));
  const state = stateSchema.parse({ cookies, origins: origins.filter(({ localStorage }) => localStorage.length > 0) });
  return { state, skipped: Math.max(0, open.length - MOST_ORIGINS) };
}

async function storageOf(call: Surroundings, origins: string[]): Promise<State['origins']> {
  const read =
    'Array.from({ length: localStorage.length }, (_, i) => localStorage.key(i)).map((name) => ({ name, value: localStorage.getItem(name) }))';
  const found: State['origins'] = [];
  if (origins.length === 0) return found;
  await withScratchPage(call, async (page, stubs) => {
    for (const origin of origins) {
      await stubs.visit(new URL(origin).origin);
      found.push({ origin, localStorage: (await page.evaluate(call.op, read)) as State['origins'][0]['localStorage'] });
    }
  });
  return found;
}

export async function stateIn(file: string): Promise<State> {
  const refuse = (cause: string): Refusal => new Refusal('invalid_arguments', `${file} is no storage state: ${cause}.`);
  if ((await fs.stat(file)).size > LARGEST_STATE) throw refuse('it is too large');
  let json: unknown;
  try {
    json = JSON.parse(decodeText(await fs.readFile(file), file));
  } catch {
    // The parser's message would quote the file.
    throw refuse('it is not JSON');
  }
  const { data, error } = stateSchema.safeParse(json);
  if (!data) throw refuse(`${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}`);
  if (!Object.keys(json as object).some((key) => key === 'cookies' || key === 'origins'))
    throw refuse('it has neither cookies nor origins');
  return data;
}

export async function loadState(call: Surroundings, state: State): Promise<void> {
  await (await CookieJar.of(call)).set(state.cookies);
  if (state.origins.length > 0) {
    await withScratchPage(call, async (page, stubs) => {
      for (const { origin, localStorage } of state.origins) {
        await stubs.visit(new URL(origin).origin);
        await page.evaluate(
          call.op,
          `for (const { name, value } of ${JSON.stringify(localStorage)}) localStorage.setItem(name, value)`,
        );
      }
    });
  }
}

/** What loading would change. Many workers may load the same login, which changes nothing. */
async function changeBy(call: Call, jar: CookieJar, { cookies, origins }: State): Promise<LoginChange> {
  const present = await storageOf(
    call,
    origins.map(({ origin }) => origin),
  );
  const changed = origins.filter(({ localStorage }, index) => {
    const known = new Map(present[index]?.localStorage.map(({ name, value }) => [name, value]));
    return localStorage.some(({ name, value }) => known.get(name) !== value);
  });
  return {
    cookies: changedBy(cookies, await jar.list({ all: true })),
    origins: changed.map(({ origin }) => new URL(origin).origin),
  };
}

const load = defineCommand({
  ...storing,
  name: 'state load',
  summary: 'Add the cookies and localStorage of such a file',
  details:
    'Nothing is cleared first. It is refused while another session is using a site that it would change: use --isolated.',
  examples: ['state load login.json'],
  args: z.object({ filename: z.string(), force }),
  positionals: ['filename'],
  readOnly: false,
  paths: { filename: 'read' },
  needs: async ({ filename }) => ({ origins: (await stateIn(filename)).origins.map(({ origin }) => origin) }),
  async run(call, { filename, force }) {
    const state = await stateIn(filename);
    const jar = await CookieJar.of(call);
    if (jar.isShared) jar.clearWithOthers(await changeBy(call, jar, state), force);
    await loadState(call, state);
    return { text: `loaded ${countsOf(state)}` };
  },
});

export default { commands: [save, load], tools: [] } satisfies CommandSet;
