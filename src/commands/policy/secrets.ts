import { z } from 'zod';
import type { Secret } from '../../policy/secrets.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { type CommandSet, defineCommand } from '../define.ts';
import { alone, exactOrigin, managing } from './common.ts';

const name = z.string().regex(/^\w[\w.@-]{0,63}$/, 'expected up to 64 letters, digits, "_", ".", "@" and "-"');

const listedSchema = z.object({ name: z.string(), origins: z.array(z.string()), kind: z.enum(['text', 'totp']) });

function secretText({ name, origins, kind }: Omit<Secret, 'value'>): string {
  return `${name}${kind === 'totp' ? ' (one-time codes)' : ''} for ${origins.join(', ')}`;
}

const ASSIGNMENT = /^\s*(?:export\s+)?([a-z_]\w*)\s*=[^=\r\n]/gim;

/** A line of a dotenv file, or all of one, would be typed into the site with its names. */
function assertNoAssignment(name: string, value: string): void {
  const keys = [...value.matchAll(ASSIGNMENT)].map(([, key = '']) => key);
  const isTelling = (key: string): boolean =>
    /pass|pwd|secret|token|key/i.test(key) || key.toLowerCase() === name.toLowerCase();
  if (keys.length < 2 && !keys.some(isTelling)) return;
  const cause = `The value looks like ${keys.length < 2 ? 'NAME=VALUE' : 'a whole dotenv file'}. Nothing was stored.`;
  throw new Refusal('invalid_arguments', cause, 'give the value alone; or add --as-is, if that is the secret');
}

const set = defineCommand({
  ...managing,
  name: 'secret set',
  summary: 'Store a value that agents can have typed, and never see',
  details:
    'The value comes from standard input, or is asked for at a terminal. Agents use it with fill TARGET --secret NAME. What the name holds for other origins stays.',
  examples: [
    'secret set shop --origin https://shop.example',
    'secret set shop-code --origin https://shop.example --totp',
  ],
  args: z.object({
    name,
    origin: z.array(z.string()).min(1).max(20).describe('An exact origin into whose frames it may be typed'),
    totp: z.boolean().optional().describe('The value is the seed of one-time codes: base 32, or an otpauth:// address'),
    asIs: z.boolean().optional().describe('Store a value that looks like NAME=VALUE'),
    value: z.string().optional().describe('For the library. The CLI refuses it, since a command line is not private'),
  }),
  positionals: ['name'],
  input: 'value',
  readOnly: false,
  result: listedSchema,
  async run(call, { name, origin, totp, asIs, value }) {
    if (!value) throw new Refusal('invalid_arguments', 'The secret is empty.', 'give its value on standard input');
    if (!asIs) assertNoAssignment(name, value);
    const origins = [...new Set(origin.map(exactOrigin))];
    const listed: Omit<Secret, 'value'> = { name, origins, kind: totp ? 'totp' : 'text' };
    const secret = { ...listed, value: totp ? value.trim() : value };
    const others = await alone(call, () => call.runtime.enforcement.policy.secrets.set(secret));
    const kept = others.length > 0 ? `; it keeps its earlier value for ${others.join(', ')}` : '';
    return { text: `stored secret ${secretText(listed)}${kept}`, value: listed };
  },
});

const list = defineCommand({
  ...managing,
  name: 'secret list',
  summary: 'List the secrets’ names and origins',
  examples: ['secret list'],
  args: z.object({}),
  readOnly: true,
  result: z.array(listedSchema),
  async run({ runtime }) {
    const value = runtime.enforcement.policy.secrets.list();
    return { text: value.map((secret) => `- ${secretText(secret)}`).join('\n') || 'no secrets', value };
  },
});

const remove = defineCommand({
  ...managing,
  name: 'secret remove',
  summary: 'Remove a secret',
  examples: ['secret remove shop', 'secret remove login --origin https://shop.example'],
  args: z.object({
    name,
    origin: z
      .array(z.string())
      .min(1)
      .max(20)
      .optional()
      .describe('Only for this origin; needed where the name has several values'),
  }),
  positionals: ['name'],
  readOnly: false,
  async run(call, args) {
    const origins = args.origin?.map(exactOrigin);
    await alone(call, () => call.runtime.enforcement.policy.secrets.remove(args.name, origins));
    return { text: `removed secret ${args.name}${origins ? ` for ${origins.join(', ')}` : ''}` };
  },
});

const mask = defineCommand({
  ...managing,
  name: 'mask',
  summary: 'Give texts back without the stored secrets and the passwords that this session has typed',
  examples: ['mask "signed in with hunter2"'],
  args: z.object({ texts: z.array(z.string()).min(1) }),
  positionals: ['texts'],
  // It changes nothing, but it tells whether a guess is a secret, and so is for the person alone.
  readOnly: false,
  result: z.array(z.string()),
  async run({ runtime: { enforcement, session } }, { texts }) {
    const both = enforcement.maskOf(session);
    const value = texts.map((text) => both.text(text));
    return { text: value.join('\n'), value };
  },
});

export default { commands: [set, list, remove, mask], tools: [] } satisfies CommandSet;
