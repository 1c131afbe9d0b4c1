import fs from 'node:fs';
import path from 'node:path';
import type { z } from 'zod';
import { errorMessage } from '../platform/errors.ts';
import { nearest } from '../protocol/nearest.ts';
import { Refusal } from '../protocol/refusal.ts';
import type { Command, Invocation, Tool } from './define.ts';
import { commands, tools } from './registry.ts';

type Args = Record<string, unknown>;

/** A command with arguments that fit it. */
export interface Step {
  command: Command;
  args: Args;
}

const commandsByName = new Map(commands.map((command) => [command.name, command]));
const toolsByName = new Map<string, Tool>(tools.map((tool) => [tool.name, tool]));

/** What earlier versions of Playwright MCP called these arguments. */
const OLDER_NAMES = new Map(Object.entries({ ref: 'target', startRef: 'startTarget', endRef: 'endTarget' }));
/** Descriptions meant for a person who approves the call. */
const IGNORED_NAMES = new Set(['element', 'startElement', 'endElement']);
const SHOWN_FAULTS = 5;

export function commandNamed(name: string): Command | undefined {
  return commandsByName.get(name);
}

/** Finds the command behind a command's or a tool's name, and checks its arguments. */
export function resolve({ command: name, args }: Invocation): Step {
  const tool = toolsByName.get(name);
  if (tool) return resolve(tool.invocation(parse(tool, withCurrentNames(args, tool.args))));
  const command = commandsByName.get(name);
  if (command) return { command, args: parse(command, args) };
  const meant = nearest(name, [...commandsByName.keys(), ...toolsByName.keys()]);
  throw new Refusal('invalid_arguments', `There is no command ${JSON.stringify(name)}.`, meant ?? 'help');
}

/** The arguments with their paths made absolute, and known to be usable. */
export function withPaths({ command, args }: Step, cwd: string): Args {
  const resolved = { ...args };
  for (const [name, use] of Object.entries(command.paths)) {
    const given = args[name] as string | string[] | undefined;
    const check = (file: string) => (use === 'read' ? readable : writable)(path.resolve(cwd, file));
    if (given !== undefined) resolved[name] = Array.isArray(given) ? given.map(check) : check(given);
  }
  return resolved;
}

function parse({ name, args: schema }: Command | Tool, args: Args): Args {
  const known = Object.keys(schema.shape);
  const unknown = Object.keys(args).filter((key) => args[key] !== undefined && !known.includes(key));
  const result = schema.safeParse(args, { reportInput: true });
  if (result.success && unknown.length === 0) return result.data;
  const faults = [...unknown.map((key) => unknownKeyText(key, known)), ...(result.error?.issues ?? []).map(issueText)];
  const takes = known.length ? `it takes ${known.join(', ')}` : 'it takes no arguments';
  throw new Refusal('invalid_arguments', `${name}: ${faults.slice(0, SHOWN_FAULTS).join('; ')}.`, takes);
}

function unknownKeyText(key: string, known: string[]): string {
  const meant = nearest(key, known);
  return `unknown argument ${JSON.stringify(key.slice(0, 60))}${meant ? ` (did you mean ${meant}?)` : ''}`;
}

function issueText({ code, path, message, input }: z.core.$ZodIssue): string {
  if (path.length === 0) return message;
  const missing = input === undefined && (code === 'invalid_type' || code === 'invalid_value');
  return missing ? `${path.join('.')} is missing` : `${path.join('.')}: ${message.replace(/^Invalid input: /, '')}`;
}

function withCurrentNames(args: Args, schema?: z.ZodObject): Args {
  const current: Args = Object.create(null);
  for (const [key, value] of Object.entries(args)) {
    const declared = schema !== undefined && Object.hasOwn(schema.shape, key);
    if (!declared && IGNORED_NAMES.has(key)) continue;
    const name = declared ? key : (OLDER_NAMES.get(key) ?? key);
    if (name !== key && args[name] !== undefined) continue;
    const isFieldList = key === 'fields' && Array.isArray(value);
    current[name] = isFieldList ? value.map((field) => (isArgs(field) ? withCurrentNames(field) : field)) : value;
  }
  return current;
}

export function isArgs(value: unknown): value is Args {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function readable(file: string): string {
  return checked(file, 'read', () => {
    if (!fs.existsSync(file)) throw new Error('there is no such file');
    fs.accessSync(file, fs.constants.R_OK);
  });
}

function writable(file: string): string {
  return checked(file, 'written', () => {
    if (fs.statSync(file, { throwIfNoEntry: false })?.isDirectory()) throw new Error('it is a folder');
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.accessSync(path.dirname(file), fs.constants.W_OK);
  });
}

function checked(file: string, verb: string, check: () => void): string {
  try {
    check();
    return file;
  } catch (error) {
    throw new Refusal('invalid_arguments', `${file} cannot be ${verb}: ${errorMessage(error)}.`);
  }
}
