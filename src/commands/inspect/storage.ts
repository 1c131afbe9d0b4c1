import { z } from 'zod';
import { webOriginOf } from '../../parsers/origin-pattern.ts';
import type { StorageChange } from '../../protocol/page-api.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { logView, textView } from '../../render/text.ts';
import { plain, shortened } from '../../view/line.ts';
import { type Call, type CommandSet, defineCommand } from '../define.ts';
import { CookieJar, force } from './cookie-jar.ts';

const storing = { topic: 'State', safety: 'storage', readOnly: false, blockedByDialog: true, paths: {} } as const;
const area = z.enum(['local', 'session']);

async function entriesAfter(
  call: Call,
  where: 'local' | 'session',
  change: StorageChange,
): Promise<[string, string][]> {
  return (await call.tab()).frames.inMain(call.op, (world) => world.call(call.op, 'storage', where, change));
}

/** Many sites keep their login in localStorage, which the profile's sessions share. */
async function clearWithOthers(
  call: Call,
  changes: (entry: [string, string]) => boolean,
  force?: boolean,
): Promise<void> {
  const origin = webOriginOf((await call.tab()).info.url);
  if (!origin || !(await entriesAfter(call, 'local', {})).some(changes)) return;
  (await CookieJar.of(call)).clearWithOthers({ origins: [origin] }, force);
}

const get = defineCommand({
  ...storing,
  name: 'storage get',
  summary: 'List the page’s localStorage or sessionStorage, or get one value',
  examples: ['storage get local', 'storage get session cart'],
  args: z.object({ area, key: z.string().optional() }),
  positionals: ['area', 'key'],
  readOnly: true,
  result: z.union([z.string(), z.record(z.string(), z.string())]),
  async run(call, { area, key }) {
    const entries = await entriesAfter(call, area, {});
    if (key === undefined) {
      const lineOf = ([name, value]: [string, string]): string =>
        `- ${plain(shortened(name, 100))}: ${plain(shortened(value, 100))}`;
      return { text: logView(entries, lineOf, { empty: 'no entries' }), value: Object.fromEntries(entries) };
    }
    const value = new Map(entries).get(key);
    if (value === undefined)
      throw new Refusal('not_found', `There is no entry ${JSON.stringify(key.slice(0, 60))}.`, `storage get ${area}`);
    return { text: textView(value || '(empty)', 'storage.txt'), value };
  },
});

const set = defineCommand({
  ...storing,
  name: 'storage set',
  summary: 'Set an entry',
  examples: ['storage set local theme dark'],
  args: z.object({ area, key: z.string(), value: z.string(), force }),
  positionals: ['area', 'key', 'value'],
  input: 'value',
  async run(call, { area, key, value, force }) {
    if (area === 'local') await clearWithOthers(call, ([name, old]) => name === key && old !== value, force);
    await entriesAfter(call, area, { set: [[key, value]] });
    return { text: `set ${plain(shortened(key, 100))} in ${area}Storage` };
  },
});

const clear = defineCommand({
  ...storing,
  name: 'storage clear',
  summary: 'Delete one entry, or all',
  examples: ['storage clear local theme', 'storage clear session'],
  args: z.object({ area, key: z.string().optional(), force }),
  positionals: ['area', 'key'],
  async run(call, { area, key, force }) {
    if (area === 'local') await clearWithOthers(call, ([name]) => (key ?? name) === name, force);
    await entriesAfter(call, area, key === undefined ? { clear: true } : { remove: [key] });
    return {
      text: key === undefined ? `cleared ${area}Storage` : `deleted ${plain(shortened(key, 100))} from ${area}Storage`,
    };
  },
});

export default { commands: [get, set, clear], tools: [] } satisfies CommandSet;
