// tabyard's entry in an agent product's file of MCP servers.
import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { findNodeAtLocation, parse } from 'jsonc-parser';
import { parseJsonc, withValue } from '../../platform/jsonc.ts';
import { readTextIfPresent } from '../../platform/text.ts';
import { writeAtomically } from '../../platform/write.ts';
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
  const text = readTextIfPresent(place.file) ?? '';
  return isToml(place) ? rewrittenToml(text, place, entry) : rewrittenJson(text, place, entry);
}

/** Whether the file has an entry that differs from the `written` one, layout aside. */
export function isEditedEntry(place: Place, written: string): boolean {
  let text: string;
  try {
    text = readTextIfPresent(place.file) ?? '';
  } catch {
    // `rewritten` refuses a file that it cannot read, with the cause.
    return false;
  }
  if (isToml(place)) {
    // Codex itself notes each tool's approval in a table below the entry.
    const tables = (text.match(tomlTables(place)) ?? []).filter((table) => !/^\s*\[[^\]]*\.tools\./.test(table));
    return tables.length > 0 && tables.join('').replace(/\s/g, '') !== written.replace(/\s/g, '');
  }
  const found = parse(text)?.[place.key]?.tabyard;
  return found !== undefined && !isDeepStrictEqual(found, parse(written)[place.key].tabyard);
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

function rewrittenJson(given: string, place: Place, entry: Entry | undefined): string | undefined {
  const text = given.trim() ? given : '{}\n';
  const { root } = parseJsonc(text);
  const servers = root && findNodeAtLocation(root, [place.key]);
  if (root?.type !== 'object' || (servers && servers.type !== 'object')) throw byHand(place);
  const hasEntry = findNodeAtLocation(root, [place.key, 'tabyard']) !== undefined;
  return hasEntry === (entry !== undefined) ? undefined : withValue(text, [place.key, 'tabyard'], entry);
}

function byHand({ file }: Place): Refusal {
  return new Refusal('unsupported', `${file} is not in a form that can be rewritten without loss: edit it by hand.`);
}

/** Replaces the user's file, which keeps its permissions. */
export function replaceFile(file: string, text: string): void {
  writeAtomically(file, text, { mode: fs.statSync(file, { throwIfNoEntry: false })?.mode });
}
