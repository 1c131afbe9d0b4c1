// What the help and the reference page both say, without their layout.
import catalogue from 'tabyard:catalogue';
import { kebabCase, placeholder } from '../parsers/usage.ts';
import type { CommandEntry, JsonSchema } from '../protocol/catalogue.ts';
import { LOCAL_COMMANDS } from './local-commands.ts';
import { SHARED_FLAGS } from './shared-flags.ts';

/** How something is written, and what it means. */
export type Row = [form: string, meaning: string];

export const commands: CommandEntry[] = [...catalogue.commands, ...LOCAL_COMMANDS];

export const TARGET_ROWS: Row[] = [
  ['e12', 'A ref from a snapshot or a receipt; also @e12 and ref=e12'],
  ['\'button "Save"\'', 'A role and an exact name, as a snapshot shows them'],
  ['text=Save', 'Visible text; text="Save" must match exactly'],
  ["'#save'", 'A CSS selector'],
  ['"getByLabel(\'Email\')"', 'One call of getByRole, getByText, getByLabel, getByPlaceholder or getByTestId'],
];

export const SHARED_ROWS: Row[] = Object.entries(SHARED_FLAGS).map(([name, schema]) => [
  flagForm(name, schema),
  meaningOf(schema),
]);

export function commandsByTopic(): [string, CommandEntry[]][] {
  const topics = new Set(commands.map(({ topic }) => topic));
  return [...topics].map((topic) => [topic, commands.filter((command) => command.topic === topic)]);
}

export function argumentRows({ args, positionals = [], short, input }: CommandEntry): Row[] {
  const properties = Object.entries(args.properties ?? {});
  const described = properties.filter(([name, schema]) => positionals.includes(name) && meaningOf(schema));
  const flags = properties.filter(([name]) => !positionals.includes(name));
  return [
    ...described.map(([name, schema]): Row => [placeholder(name, schema), meaningOf(schema)]),
    ...flags.map(([name, schema]): Row => [flagForm(name, schema, short?.[name]), meaningOf(schema)]),
    ...(input ? [['--stdin, --file FILE', `Take ${placeholder(input)} from standard input or a file`] as Row] : []),
  ];
}

function flagForm(name: string, schema: JsonSchema, letter?: string): string {
  const prefix = schema.default === true ? '--no-' : '--';
  const spellings = `${letter ? `-${letter}, ` : ''}${prefix}${kebabCase(name)}`;
  if (schema.type === 'boolean') return spellings;
  return `${spellings} ${valueForm(name, schema)}${schema.type === 'array' ? '...' : ''}`;
}

function valueForm(name: string, schema: JsonSchema): string {
  const { type, additionalProperties } = schema.items ?? schema;
  if (type === 'object') return additionalProperties ? 'KEY=VALUE...' : 'JSON';
  return type === 'number' || type === 'integer' ? 'N' : placeholder(name, schema);
}

function meaningOf({ description = '', default: given }: JsonSchema): string {
  const isNews = typeof given === 'number' || (typeof given === 'string' && given !== '');
  return isNews ? `${description} (default: ${given})`.trim() : description;
}
