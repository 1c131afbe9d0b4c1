import { z } from 'zod';
import { hostOf, webOriginOf } from '../../parsers/origin-pattern.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { logView } from '../../render/text.ts';
import { changedBy } from '../../sessions/shared-logins.ts';
import { counted, plain, shortened } from '../../view/line.ts';
import { type CommandSet, defineCommand } from '../define.ts';
import { HIDDEN } from './common.ts';
import { CookieJar, force } from './cookie-jar.ts';

const storing = { topic: 'State', safety: 'storage', readOnly: false, blockedByDialog: false, paths: {} } as const;
const filters = {
  domain: z.string().optional().describe('Those of this domain and its subdomains, in place of the session’s sites'),
  path: z.string().optional().describe('Only those under this path'),
  all: z.boolean().optional().describe('Those of every site in the profile'),
};

const list = defineCommand({
  ...storing,
  name: 'cookies',
  summary: 'List the cookies of the sites that the session’s tabs have been on',
  examples: ['cookies', 'cookies --name theme --reveal'],
  args: z.object({
    name: z.string().optional().describe('Only this one'),
    ...filters,
    reveal: z.boolean().optional().describe('Show their values'),
  }),
  readOnly: true,
  result: z.array(
    z.object({
      name: z.string(),
      value: z.string(),
      domain: z.string().optional(),
      path: z.string(),
      expires: z.number(),
      httpOnly: z.boolean(),
      secure: z.boolean(),
      sameSite: z.string().optional(),
    }),
  ),
  async run(call, { reveal, ...filter }) {
    const cookies = await (await CookieJar.of(call)).list(filter);
    const shown = cookies.map(({ name, value, domain, path, expires, httpOnly, secure, sameSite }) => ({
      name,
      value: reveal ? value : HIDDEN,
      domain,
      path,
      expires,
      httpOnly,
      secure,
      sameSite,
    }));
    const lineOf = ({ name, value, domain, path }: (typeof shown)[number]): string =>
      `- ${plain(`${name}=${shortened(value, 500)} (${domain}${path})`)}`;
    return { text: logView(shown, lineOf, { empty: 'no cookies' }), value: shown };
  },
});

const set = defineCommand({
  ...storing,
  name: 'cookies set',
  summary: 'Set a cookie',
  examples: ['cookies set theme dark', 'cookies set id 42 --domain .example.com --secure'],
  args: z.object({
    name: z.string(),
    value: z.string(),
    domain: z.string().optional().describe('Default: the tab’s host'),
    path: z.string().default('/').describe('Where it is sent'),
    expires: z.number().optional().describe('In seconds since 1970 (default: with the browser)'),
    httpOnly: z.boolean().optional().describe('Keep it from scripts'),
    secure: z.boolean().optional().describe('Send it over https alone'),
    sameSite: z.enum(['Strict', 'Lax', 'None']).optional().describe('Whether other sites may cause it to be sent'),
    force,
  }),
  positionals: ['name', 'value'],
  input: 'value',
  async run(call, { force, ...cookie }) {
    const origin = cookie.domain ? undefined : webOriginOf((await call.tab()).info.url);
    const domain = cookie.domain ?? (origin && hostOf(origin));
    if (!domain) throw new Refusal('invalid_arguments', 'This tab is on no site.', 'name a domain');
    const jar = await CookieJar.of(call);
    if (!jar.isOpen({ domain }))
      throw new Refusal('denied', `${plain(domain)} is closed to agents, and so are its cookies.`);
    const replaced = await jar.list({ domain, name: cookie.name });
    if (replaced.length > 0) jar.clearWithOthers({ cookies: changedBy([{ ...cookie, domain }], replaced) }, force);
    await jar.set([{ ...cookie, domain }]);
    const isExpired = cookie.expires !== undefined && cookie.expires >= 0 && cookie.expires * 1000 < Date.now();
    const kept = (await jar.list({ domain, name: cookie.name })).some(({ value }) => value === cookie.value);
    if (!kept && !isExpired)
      throw new Refusal(
        'value_mismatch',
        'The browser did not keep the cookie.',
        'SameSite None and names that begin with __ need secure',
      );
    return { text: `set cookie ${plain(cookie.name)} for ${plain(domain)}` };
  },
});

const clear = defineCommand({
  ...storing,
  name: 'cookies clear',
  summary: 'Delete one cookie, or all of the session’s sites',
  details: 'The profile’s other sessions lose them too, so it is refused while one of them is using the site.',
  examples: ['cookies clear theme', 'cookies clear --domain example.com'],
  args: z.object({ name: z.string().optional(), ...filters, force }),
  positionals: ['name'],
  async run(call, { force, ...filter }) {
    const jar = await CookieJar.of(call);
    const cookies = await jar.list(filter);
    jar.clearWithOthers({ cookies }, force);
    await jar.remove(cookies);
    return { text: `deleted ${counted(cookies.length, 'cookie')}` };
  },
});

export default { commands: [list, set, clear], tools: [] } satisfies CommandSet;
