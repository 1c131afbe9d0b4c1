import { z } from 'zod';
import type { Catalogue, CommandEntry, JsonSchema, ToolEntry } from '../protocol/catalogue.ts';
import type { Command, Tool } from './define.ts';

type FullSchema = z.core.JSONSchema.BaseSchema;

export function catalogueOf(commands: readonly Command[], tools: readonly Tool[]): Catalogue {
  return { commands: commands.map(commandEntry), tools: tools.map(toolEntry) };
}

export function commandEntry(command: Command): CommandEntry {
  const { name, topic, summary, details, examples, positionals, short, input, inputFile } = command;
  const args = schemaOf(name, command.args);
  return { name, topic, summary, details, examples, positionals, short, input, inputFile, args };
}

export function toolEntry({ name, description, args, readOnly, capability }: Tool): ToolEntry {
  return { name, description, inputSchema: schemaOf(name, args), readOnly, capability };
}

function schemaOf(name: string, args: z.ZodObject): JsonSchema {
  return { properties: {}, ...portable(z.toJSONSchema(args, { io: 'input' }), name) };
}

/**
 * Keeps the keywords that every MCP client accepts. One schema that a client dislikes can fail all of its requests,
 * so what cannot be said that way stops the build. Bounds and patterns are left to the daemon's own check.
 */
function portable(full: FullSchema, where: string): JsonSchema {
  const { type, description, items, properties, additionalProperties, required } = full;
  if (typeof type !== 'string' || type === 'null') {
    throw new Error(`${where} needs one plain type: unions, null and unknown are not accepted by every MCP client.`);
  }
  const schema: JsonSchema = { type };
  const choices = full.enum ?? (full.const === undefined ? undefined : [full.const]);
  if (description) schema.description = description;
  if (choices && type === 'string') schema.enum = choices.map(String);
  if (full.default !== undefined) schema.default = full.default;
  if (type === 'array') schema.items = portable(isSchema(items) ? items : {}, `${where}[]`);
  if (properties) {
    const entries = Object.entries(properties).filter((entry): entry is [string, FullSchema] => isSchema(entry[1]));
    schema.properties = Object.fromEntries(entries.map(([key, value]) => [key, portable(value, `${where}.${key}`)]));
  }
  if (isSchema(additionalProperties) && additionalProperties.type) {
    schema.additionalProperties = portable(additionalProperties, `${where}.*`);
  }
  if (required?.length) schema.required = required;
  return schema;
}

function isSchema(value: unknown): value is FullSchema {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
