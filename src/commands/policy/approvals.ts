import path from 'node:path';
import { z } from 'zod';
import { realPathOf } from '../../policy/file-access.ts';
import type { Grant } from '../../policy/grants.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { APPROVAL_CLASSES, THIS_COMPUTER } from '../../protocol/safety.ts';
import { type CommandSet, defineCommand } from '../define.ts';
import { alone, exactOrigin, managing } from './common.ts';

const safety = z.enum(APPROVAL_CLASSES);
const site = z
  .string()
  .describe(
    'An origin, such as https://example.com; for the class hidden, a file or folder; for the person’s clipboard, this-computer',
  );

const siteOf = (text: string): string => (['about:blank', THIS_COMPUTER].includes(text) ? text : exactOrigin(text));
const placeOf = (text: string, cwd: string): string => realPathOf(path.resolve(cwd, text));
const grantText = (grant: Grant): string => `${grant.class} on ${grant.site}`;

const grantSchema = z.object({ class: safety, site: z.string() });

const approve = defineCommand({
  ...managing,
  name: 'approve',
  summary: 'Let agents use a class on one site where the policy asks, or a hidden file or folder',
  details: 'It holds for all of the profile’s sessions until it is revoked, and never opens what is denied.',
  examples: ['approve claim https://mail.example.com', 'approve hidden .github', 'approve clipboard this-computer'],
  args: z.object({ class: safety, site }),
  positionals: ['class', 'site'],
  readOnly: false,
  result: grantSchema,
  async run(call, args) {
    const grant = {
      class: args.class,
      site: args.class === 'hidden' ? placeOf(args.site, call.runtime.cwd) : siteOf(args.site),
    };
    await alone(call, () => call.runtime.enforcement.policy.grants.add(grant));
    return { text: `approved ${grantText(grant)}`, value: grant };
  },
});

const approvals = defineCommand({
  ...managing,
  name: 'approvals',
  summary: 'List what has been approved',
  examples: ['approvals'],
  args: z.object({}),
  readOnly: true,
  result: z.array(grantSchema),
  async run({ runtime }) {
    const value = runtime.enforcement.policy.grants.list();
    return { text: value.map((grant) => `- ${grantText(grant)}`).join('\n') || 'no approvals', value };
  },
});

const revoke = defineCommand({
  ...managing,
  name: 'revoke',
  summary: 'Withdraw approvals: all, or those of a site or a class',
  examples: ['revoke', 'revoke https://mail.example.com --class claim'],
  args: z.object({ site: site.optional(), class: safety.optional().describe('Only this class') }),
  positionals: ['site'],
  readOnly: false,
  result: z.array(grantSchema),
  async run(call, args) {
    const named = (text: string): string =>
      args.class === 'hidden' || text.startsWith('.') || path.isAbsolute(text)
        ? placeOf(text, call.runtime.cwd)
        : siteOf(text);
    const filter = { class: args.class, site: args.site === undefined ? undefined : named(args.site) };
    const value = await alone(call, () => call.runtime.enforcement.policy.grants.revoke(filter));
    // A slip in the site's name must not pass for a withdrawal.
    if (value.length === 0 && filter.site)
      throw new Refusal('not_found', `Nothing of that kind is approved on ${filter.site}.`, 'approvals');
    return { text: value.map((grant) => `revoked ${grantText(grant)}`).join('\n') || 'no approvals', value };
  },
});

export default { commands: [approve, approvals, revoke], tools: [] } satisfies CommandSet;
