import { z } from 'zod';
import {
  changeSettings,
  isSettingKey,
  openSettings,
  readSettings,
  unknownKeyText,
  withoutSecrets,
} from '../../platform/settings.ts';
import { SETTING_KEYS, type SettingKey, type Settings, settingsSchema } from '../../platform/settings-schema.ts';
import { Rules } from '../../policy/rules.ts';
import { Refusal } from '../../protocol/refusal.ts';
import { SAFETY_CLASSES } from '../../protocol/safety.ts';
import { type Outcome, warning } from '../../render/outcome.ts';
import { type CommandSet, defineCommand, type ManageCall } from '../define.ts';
import { alone, managing } from './common.ts';

const key = z.string().describe('The setting, as config get lists it');

const get = defineCommand({
  ...managing,
  name: 'config get',
  summary: 'Show one of the profile’s settings, or all',
  examples: ['config get', 'config get policy.blockedOrigins'],
  args: z.object({ key: key.optional() }),
  positionals: ['key'],
  readOnly: true,
  result: z.unknown(),
  async run({ runtime: { profile } }, args) {
    const settings = inEffect(readSettings(profile.paths));
    if (args.key !== undefined) {
      const value = settings[known(args.key)] ?? null;
      return { text: typeof value === 'string' ? value : JSON.stringify(value), value };
    }
    const lines = SETTING_KEYS.map((name) => `${name} ${JSON.stringify(settings[name] ?? null)}`);
    return { text: [`# ${profile.paths.settings}`, ...lines].join('\n'), value: settings };
  },
});

const set = defineCommand({
  ...managing,
  name: 'config set',
  summary: 'Change one of the profile’s settings',
  details: 'Policy takes effect at once, and the browser’s own settings at its next start. Comments in the file stay.',
  examples: ['config set policy.evaluate deny', `config set policy.blockedOrigins '["*.bank.example"]'`],
  args: z.object({
    key,
    value: z.string().describe('Plain text, or JSON for a list, a number, true or false'),
    unsafe: z.boolean().optional().describe('Needed to set policy.mode to unrestricted'),
  }),
  positionals: ['key', 'value'],
  readOnly: false,
  result: z.unknown(),
  async run(call, args) {
    const name = known(args.key);
    const value = valueFor(name, args.value);
    if (name === 'policy.mode' && value === 'unrestricted' && !args.unsafe) {
      const message = 'In unrestricted mode, a page that misleads an agent can have it upload any of your files.';
      throw new Refusal('denied', message, 'add --unsafe if you mean it');
    }
    await change(call, name, value);
    const shown = withoutSecrets(settingsSchema.parse({ [name]: value }))[name];
    return applied(call, `${name} ${JSON.stringify(shown)}`, shown);
  },
});

const unset = defineCommand({
  ...managing,
  name: 'config unset',
  summary: 'Restore a setting’s default',
  examples: ['config unset policy.evaluate'],
  args: z.object({ key }),
  positionals: ['key'],
  readOnly: false,
  async run(call, args) {
    // A misspelt key in the file can be removed too.
    const isInFile = openSettings(call.runtime.profile.paths).entries.some((entry) => entry.key === args.key);
    await change(call, isInFile ? args.key : known(args.key), undefined);
    return applied(call, `${args.key} is unset`);
  },
});

function known(name: string): SettingKey {
  if (isSettingKey(name)) return name;
  throw new Refusal('invalid_arguments', `config: ${unknownKeyText(name)}.`, 'config get');
}

/** With each class's verdict, also where only the mode gives it. */
function inEffect(settings: Settings): Settings {
  const rules = new Rules(settings);
  const verdicts = SAFETY_CLASSES.map((safety) => [`policy.${safety}`, rules.verdictOn(safety)]);
  return { ...withoutSecrets(settings), ...Object.fromEntries(verdicts) };
}

/** JSON where the setting takes that, or else the text itself. Windows shells strip a list's inner quotes. */
function valueFor(name: SettingKey, text: string): unknown {
  const fits = (value: unknown): boolean => settingsSchema.shape[name].safeParse(value).success;
  try {
    const parsed: unknown = JSON.parse(text);
    return fits(parsed) || !fits(text) ? parsed : text;
  } catch {
    if (!fits([])) return text;
    if (/^\[[\da-f:]+\]$/i.test(text) && fits([text])) return [text];
    const items = /^\[(.*)\]$/s.exec(text.trim())?.[1]?.split(',') ?? [text];
    return items.map((item) => item.trim().replace(/^(['"])(.*)\1$/, '$2'));
  }
}

function change(call: ManageCall, name: string, value: unknown): Promise<void> {
  return alone(call, () => changeSettings(call.runtime.profile.paths, { [name]: value }));
}

async function applied<Value = never>(
  { op, runtime: { profile, enforcement } }: ManageCall,
  text: string,
  value?: Value,
): Promise<Outcome<Value>> {
  profile.onSettingsChange();
  await op.race(enforcement.refresh());
  try {
    readSettings(profile.paths);
    return { text, value };
  } catch (error) {
    return { text: [text, warning(`the file still has a fault: ${Refusal.from(error).message}`)], value };
  }
}

export default { commands: [get, set, unset], tools: [] } satisfies CommandSet;
