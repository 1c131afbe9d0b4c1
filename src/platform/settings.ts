import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { PATTERN_FORMS, parseOriginPattern } from '../parsers/origin-pattern.ts';
import { LIMITS, tooLarge } from '../protocol/limits.ts';
import { Refusal } from '../protocol/refusal.ts';
import { nearest } from '../text/nearest.ts';
import { readIfPresent, writeAtomically } from './files.ts';
import type { ProfilePaths } from './paths.ts';
import { SettingsFile } from './settings-file.ts';
import { decodeText } from './text.ts';

const FORMAT = 1;

/** The colours that Chrome has for tab groups. */
export const COLORS = ['blue', 'red', 'yellow', 'green', 'pink', 'purple', 'cyan', 'orange', 'grey'] as const;
export type Color = (typeof COLORS)[number];

const proxy = z.string().refine(isProxyUrl, 'expected http[s]://[user:password@]host:port or socks5://host:port');
const flag = z
  .string()
  .regex(/^--/, 'a browser flag begins with "--"')
  .refine((text) => !/^--(user-data-dir|remote-debugging-)/.test(text), 'tabyard sets this flag itself');
const absolutePath = z.string().refine(path.isAbsolute, 'expected an absolute path');
const verdict = z.enum(['allow', 'ask', 'deny']).optional();
const origins = z.array(z.string().refine(parseOriginPattern, `expected an origin such as ${PATTERN_FORMS}`));

/** The schemes beside http and https that a policy may open. */
export const OPTIONAL_SCHEMES = ['file', 'data', 'blob', 'chrome'] as const;

export const settingsSchema = z.strictObject({
  browser: z.string().min(1).optional(),
  headless: z.boolean().default(true),
  proxy: proxy.optional(),
  flags: z.array(flag).default([]),
  label: z.string().min(1).max(60).optional(),
  color: z.enum(COLORS).optional(),
  temporary: z.boolean().default(false),
  'files.folder': absolutePath.optional(),
  'files.keepDays': z.number().positive().default(7),
  'sessions.idleMinutes': z.number().positive().default(1440),
  'claims.idleMinutes': z.number().positive().default(10),
  'programs.idleMinutes': z.number().positive().default(10),
  'daemon.idleMinutes': z.number().positive().default(30),
  'grid.login': absolutePath.optional(),
  'grid.idleMinutes': z.number().positive().default(15),
  'grid.keepAliveSeconds': z.number().min(0.05).max(3600).default(30),
  'policy.mode': z.enum(['standard', 'bounded', 'unrestricted']).default('standard'),
  'policy.personal': z.boolean().default(false),
  'policy.read': verdict,
  'policy.act': verdict,
  'policy.evaluate': verdict,
  'policy.program': verdict,
  'policy.files': verdict,
  'policy.storage': verdict,
  'policy.clipboard': verdict,
  'policy.claim': verdict,
  'policy.allowedOrigins': origins.default([]),
  'policy.blockedOrigins': origins.default([]),
  'policy.allowedSchemes': z.array(z.enum(OPTIONAL_SCHEMES)).default([]),
  'policy.allowedFolders': z.array(absolutePath).default([]),
});

export type Settings = z.output<typeof settingsSchema>;
export type SettingKey = keyof Settings;
export const SETTING_KEYS = settingsSchema.keyof().options;

export function isSettingKey(key: string): key is SettingKey {
  return Object.hasOwn(settingsSchema.shape, key);
}

/** A clause that names the key most likely meant. */
export function unknownKeyText(key: string): string {
  const lastPart = (name: string): string => name.slice(name.lastIndexOf('.') + 1);
  const part = nearest(lastPart(key), SETTING_KEYS.map(lastPart));
  const meant = nearest(key, SETTING_KEYS) ?? SETTING_KEYS.find((known) => lastPart(known) === part);
  return `there is no setting ${JSON.stringify(key.slice(0, 60))}${meant ? ` (did you mean ${meant}?)` : ''}`;
}

/** One fault anywhere fails the whole file, since the line that is not understood may be the one that forbids. */
export function readSettings(paths: ProfilePaths): Settings {
  const file = openSettings(paths);
  const given: Partial<Record<SettingKey, unknown>> = {};
  for (const { key, value, line } of file.entries) {
    const isEmptyGroup = JSON.stringify(value) === '{}' && SETTING_KEYS.some((known) => known.startsWith(`${key}.`));
    if (key === 'version' || isEmptyGroup) continue;
    if (!isSettingKey(key)) throw file.fault(line, unknownKeyText(key));
    if (key in given) throw file.fault(line, `${key} is set twice`);
    const fault = faultIn(key, value);
    if (fault) throw file.fault(line, fault);
    given[key] = value;
  }
  return settingsSchema.parse(given);
}

/** Checks only what changes, so that a bad value in the file can be replaced. Undefined restores a default. */
export function changeSettings(paths: ProfilePaths, changes: Partial<Record<SettingKey, unknown>>): void {
  let file = openSettings(paths);
  for (const [key, value] of Object.entries(changes)) {
    const fault = isSettingKey(key) ? faultIn(key, value) : value !== undefined && unknownKeyText(key);
    if (fault) throw new Refusal('invalid_arguments', `${fault}.`);
    file = file.with(key, value);
  }
  // People link the file from a folder of their own, and a rename would replace the link.
  writeAtomically(fs.existsSync(file.path) ? fs.realpathSync(file.path) : file.path, file.text);
}

export function openSettings({ settings: location }: ProfilePaths): SettingsFile {
  const bytes = readIfPresent(location);
  if (!bytes && fs.lstatSync(location, { throwIfNoEntry: false })) {
    throw new Refusal('invalid_arguments', `${location} is a link to a file that is missing.`, 'mend that link');
  }
  if (bytes && bytes.length > LIMITS.settingsBytes) throw tooLarge(location, LIMITS.settingsBytes);
  const file = new SettingsFile(location, bytes ? decodeText(bytes, location) : `{\n  "version": ${FORMAT}\n}\n`);
  const { value: version = FORMAT, line = 1 } = file.entries.find(({ key }) => key === 'version') ?? {};
  if (version === FORMAT) return file;
  if (typeof version !== 'number') throw file.fault(line, `version: expected the number ${FORMAT}`);
  const message = `${location} is in format ${JSON.stringify(version)}, and this tabyard reads format ${FORMAT}.`;
  throw new Refusal('unsupported', message, 'upgrade tabyard');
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

function faultIn(key: SettingKey, value: unknown): string | undefined {
  const issue = settingsSchema.shape[key].safeParse(value, { reportInput: true }).error?.issues[0];
  if (!issue) return undefined;
  const item = issue.path.length > 0 ? `${JSON.stringify(issue.input).slice(0, 80)} in ` : '';
  return `${item}${key}: ${issue.message.replace(/^Invalid \w+: /, '')}`;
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
