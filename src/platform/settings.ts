import path from 'node:path';
import { z } from 'zod';
import { Refusal } from '../protocol/refusal.ts';
import type { ProfilePaths } from './paths.ts';
import { readStored, writeStored } from './stored.ts';

const FORMAT = 1;

/** The colours that Chrome has for tab groups. */
export const COLORS = ['blue', 'red', 'yellow', 'green', 'pink', 'purple', 'cyan', 'orange', 'grey'] as const;
export type Color = (typeof COLORS)[number];

const proxy = z.string().refine(isProxyUrl, 'expected http[s]://[user:password@]host:port or socks5://host:port');
const flag = z
  .string()
  .regex(/^--/, 'a browser flag begins with "--"')
  .refine((text) => !/^--(user-data-dir|remote-debugging-)/.test(text), 'tabyard sets this flag itself');

export const settingsSchema = z.strictObject({
  browser: z.string().min(1).optional(),
  headless: z.boolean().default(true),
  proxy: proxy.optional(),
  flags: z.array(flag).default([]),
  label: z.string().min(1).max(60).optional(),
  color: z.enum(COLORS).optional(),
  temporary: z.boolean().default(false),
  'files.folder': z.string().refine(path.isAbsolute, 'expected an absolute path').optional(),
  'files.keepDays': z.number().positive().default(7),
  'sessions.idleMinutes': z.number().positive().default(1440),
  'claims.idleMinutes': z.number().positive().default(10),
  'daemon.idleMinutes': z.number().positive().default(30),
});

export type Settings = z.output<typeof settingsSchema>;
export type SettingKey = keyof Settings;
export const SETTING_KEYS = settingsSchema.keyof().options;

export function readSettings(paths: ProfilePaths): Settings {
  const result = settingsSchema.safeParse(readStored(paths.settings, FORMAT) ?? {});
  if (result.success) return result.data;
  throw new Refusal('invalid_arguments', `${paths.settings}: ${faultsOf(result.error)}.`, 'mend that file');
}

/** Checks only what changes, so that a bad value in the file can be replaced. Undefined restores a default. */
export function changeSettings(paths: ProfilePaths, changes: Partial<Record<SettingKey, unknown>>): void {
  const result = settingsSchema.safeParse(changes);
  if (!result.success) throw new Refusal('invalid_arguments', `${faultsOf(result.error)}.`);
  writeStored(paths.settings, FORMAT, { ...readStored<object>(paths.settings, FORMAT), ...changes });
}

/** The settings as they may be shown. */
export function withoutSecrets(settings: Settings): Settings {
  if (!settings.proxy) return settings;
  const url = new URL(settings.proxy);
  if (!url.password) return settings;
  return { ...settings, proxy: `${url.protocol}//${url.username}:***@${url.host}` };
}

/** A colour that a name keeps from run to run. */
export function colorFor(name: string): Color {
  const sum = [...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 65_521, 0);
  return COLORS[sum % (COLORS.length - 1)] ?? 'grey';
}

function faultsOf(error: z.ZodError): string {
  return error.issues.map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message)).join('; ');
}

function isProxyUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, host, username } = new URL(text);
  // Chrome cannot log in to a SOCKS proxy.
  return host !== '' && (/^https?:$/.test(protocol) || (/^socks[45]:$/.test(protocol) && !username));
}

/** False if the settings cannot be read: stopping must still work, and must then remove nothing. */
export function isTemporary(paths: ProfilePaths): boolean {
  try {
    return readSettings(paths).temporary;
  } catch {
    return false;
  }
}
