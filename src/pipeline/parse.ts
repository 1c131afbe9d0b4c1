import type { z } from 'zod';
import type { Command, Invocation, Tool } from '../commands/define.ts';
import { commands, tools } from '../commands/registry.ts';
import { Refusal } from '../protocol/refusal.ts';
import { nearest } from '../text/nearest.ts';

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
  if (tool) return forAgent(resolve(tool.invocation(parse(tool, withCurrentNames(args, tool.args)))));
  const command = commandsByName.get(name);
  if (command) return { command, args: parse(command, args) };
  const meant = nearest(name, [...commandsByName.keys(), ...toolsByName.keys()]);
  throw new Refusal('invalid_arguments', `There is no command ${JSON.stringify(name)}.`, meant ?? 'help');
}

export function isForPerson({ safety, readOnly }: Command): boolean {
  return safety === 'manage' && !readOnly;
}

/** Refuses the person's own commands, on the ways that only agents take. */
export function forAgent(step: Step): Step {
  if (!isForPerson(step.command)) return step;
  const { name } = step.command;
  throw new Refusal('denied', `${name} is for the person who runs tabyard.`, `ask them to run tabyard ${name}`);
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
