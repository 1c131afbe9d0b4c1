// tabyard's entry in an agent product's file of MCP servers.
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { readIfPresent } from '../../platform/files.ts';
import { Refusal } from '../../protocol/refusal.ts';

export interface Place {
  file: string;
  key: string;
}

export interface Entry {
  command: string;
  args: string[];
}

const isToml = ({ file }: Place): boolean => file.endsWith('.toml');
/** Codex hands a server only the variables that its entry names. */
const PASSED_ON = [
  'DISPLAY',
  'WAYLAND_DISPLAY',
  'XAUTHORITY',
  'XDG_RUNTIME_DIR',
  'XDG_DATA_HOME',
  'TABYARD_HOME',
  'TABYARD_PROFILE',
  'TABYARD_SESSION',
  'TABYARD_BROWSER',
  'TABYARD_HEADLESS',
  'TABYARD_CDP',
  'TABYARD_CDP_HEADERS',
  'TABYARD_GRID',
];
/** A table's lines up to its last key. The blank lines and comments after that belong to the next. */
const TOML_KEYS = String.raw`(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^[\s#].*(?:\r?\n|$))*`;

export function entryText(place: Place, entry: Entry): string {
  if (!isToml(place)) return JSON.stringify({ [place.key]: { tabyard: entry } });
  const fields = Object.entries({ ...entry, env_vars: PASSED_ON }).map(
    ([name, value]) => `${name} = ${JSON.stringify(value)}`,
  );
  return [`[${place.key}.tabyard]`, ...fields].join('\n');
}

/** The file's text with the entry, or without it. Nothing if that is how it is already. */
export function rewritten(place: Place, entry: Entry | undefined): string | undefined {
  const text = readIfPresent(place.file)?.toString() ?? '';
  return isToml(place) ? rewrittenToml(text, place, entry) : rewrittenJson(text, place, entry);
}

/** Whether the file has an entry that differs from the `written` one, layout aside. */
export function isEditedEntry(place: Place, written: string): boolean {
  const text = readIfPresent(place.file)?.toString() ?? '';
  if (isToml(place)) {
    // Codex itself notes each tool's approval in a table below the entry.
    const tables = (text.match(tomlTables(place)) ?? []).filter((table) => !/^\s*\[[^\]]*\.tools\./.test(table));
    return tables.length > 0 && tables.join('').replace(/\s/g, '') !== written.replace(/\s/g, '');
  }
  try {
    const found = JSON.parse(text)[place.key].tabyard;
    return found !== undefined && !isDeepStrictEqual(found, JSON.parse(written)[place.key].tabyard);
  } catch {
    // `rewritten` refuses a file that it cannot read, with the cause.
    return false;
  }
}

function tomlName({ key }: Place): string {
  return String.raw`${key}\.["']?tabyard["']?`;
}

/** The entry and the tables below it. Codex does not start if one of those is left without the entry. */
function tomlTables(place: Place): RegExp {
  return new RegExp(String.raw`(?:\r?\n)?^\[${tomlName(place)}(?:\..*)?\].*(?:\r?\n|$)${TOML_KEYS}`, 'gm');
}

/** Edited as text, since parsing and printing it would lose the person's comments and layout. */
function rewrittenToml(text: string, place: Place, entry: Entry | undefined): string | undefined {
  const [name, tables] = [tomlName(place), tomlTables(place)];
  if (!entry) return tables.test(text) ? text.replace(tables, '') : undefined;
  if (new RegExp(String.raw`^\s*(?:\[${name}\]|(?:${name}|["']?tabyard["']?)\s*[=.])`, 'm').test(text))
    return undefined;
  // A table cannot be added to one that is written inline.
  if (new RegExp(String.raw`^\s*${place.key}\s*=`, 'm').test(text)) throw byHand(place);
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  return (
    text + `${text === '' || text.endsWith('\n') ? '' : '\n'}\n${entryText(place, entry)}\n`.replaceAll('\n', lineEnd)
  );
}

function rewrittenJson(text: string, place: Place, entry: Entry | undefined): string | undefined {
  let settings: Record<string, Record<string, unknown> | undefined>;
  try {
    settings = JSON.parse(text.trim() || '{}');
  } catch {
    // Writing it back would lose its comments.
    throw byHand(place);
  }
  const isObject = (value: unknown): boolean => typeof value === 'object' && value !== null && !Array.isArray(value);
  if (!isObject(settings) || !isObject(settings[place.key] ?? {})) throw byHand(place);
  const servers = settings[place.key] ?? {};
  if ('tabyard' in servers === (entry !== undefined)) return undefined;
  const indent = /^[ \t]+/m.exec(text)?.[0] ?? '  ';
  return `${JSON.stringify({ ...settings, [place.key]: { ...servers, tabyard: entry } }, undefined, indent)}\n`;
}

function byHand({ file }: Place): Refusal {
  return new Refusal('unsupported', `${file} is not in a form that can be rewritten without loss: edit it by hand.`);
}

/** All at once, through any link, and with the file's own permissions. */
export function replaceFile(file: string, text: string): void {
  const existing = fs.statSync(file, { throwIfNoEntry: false });
  const real = existing ? fs.realpathSync(file) : file;
  const draft = path.join(path.dirname(real), `.tabyard-${process.pid}.tmp`);
  fs.writeFileSync(draft, text, { mode: existing?.mode ?? 0o600 });
  fs.renameSync(draft, real);
}
