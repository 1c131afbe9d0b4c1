// Logins as files, in the format of Playwright's storage state.
import fs from 'node:fs/promises';
import { z } from 'zod';
import { decodeText } from '../../platform/text.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { counted } from '../../view/line.ts';
import { type CommandSet, defineCommand } from '../define.ts';
import type { Surroundings } from './common.ts';
import { CookieJar, originsOf } from './cookie-jar.ts';
import { withScratchPage } from './scratch-page.ts';

const storing = { topic: 'State', safety: 'storage', blockedByDialog: false } as const;
const LARGEST_STATE = 64 * 2 ** 20;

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
  details: 'The file holds logins, and is readable by its owner alone.',
  examples: ['state save login.json'],
  args: z.object({
    output: z.string().optional().describe('The file'),
    all: z.boolean().optional().describe('The cookies of every site in the profile'),
  }),
  positionals: ['output'],
  readOnly: true,
  paths: { output: 'write' },
  async run(call, { output, all }) {
    const cookies = await (await CookieJar.of(call)).list({ all });
    const origins: unknown[] = [];
    await withScratchPage(call, async (page) => {
      for (const origin of originsOf(call.runtime.session.tabs.values())) {
        await page.become(origin);
        const read =
          'Array.from({ length: localStorage.length }, (_, i) => localStorage.key(i)).map((name) => ({ name, value: localStorage.getItem(name) }))';
        const localStorage = (await page.evaluate(read)) as unknown[];
        if (localStorage.length > 0) origins.push({ origin, localStorage });
      }
    });
    const state = stateSchema.parse({ cookies: cookies.filter(({ partitionKey }) => !partitionKey), origins });
    const file = output ?? (await call.newFile('state.json'));
    await fs.writeFile(file, `${JSON.stringify(state, undefined, 2)}\n`, { mode: 0o600 });
    return { text: `saved ${countsOf(state)}: ${file}`, files: [file] };
  },
});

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
  await (await CookieJar.of(call)).set(
    state.cookies.map(({ expires, ...cookie }) => (expires < 0 ? cookie : { ...cookie, expires })),
  );
  if (state.origins.length > 0) {
    await withScratchPage(call, async (page) => {
      for (const { origin, localStorage } of state.origins) {
        await page.become(new URL(origin).origin);
        await page.evaluate(
          `for (const { name, value } of ${JSON.stringify(localStorage)}) localStorage.setItem(name, value)`,
        );
      }
    });
  }
}

const load = defineCommand({
  ...storing,
  name: 'state load',
  summary: 'Add the cookies and localStorage of such a file',
  details: 'Nothing is cleared first, since other sessions share the profile. For a clean start, use --isolated.',
  examples: ['state load login.json'],
  args: z.object({ filename: z.string() }),
  positionals: ['filename'],
  readOnly: false,
  paths: { filename: 'read' },
  async run(call, { filename }) {
    const state = await stateIn(filename);
    for (const { origin } of state.origins) call.allowUrl(origin);
    await loadState(call, state);
    return { text: `loaded ${countsOf(state)}` };
  },
});

export const stateCommands: CommandSet = { commands: [save, load], tools: [] };
