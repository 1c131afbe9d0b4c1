// The OpenAPI document, made from the commands' declarations.
import { z } from 'zod';
import type { Command } from '../../commands/define.ts';
import { eventSchema, receiptSchema, refusalSchema, tabSchema } from '../../commands/receipt-schema.ts';
import { optionsSchema } from '../../pipeline/parse.ts';
import { methodName } from '../../protocol/catalogue.ts';

const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const json = (schema: object) => ({ content: { 'application/json': { schema } } });
const BYTES = { content: { 'application/octet-stream': { schema: { type: 'string', format: 'binary' } } } };
const REFUSED = { default: { description: 'The request itself was refused', ...json(ref('Receipt')) } };
const query = (name: string) => ({ name, in: 'query', required: true, schema: { type: 'string' } });

/** Read as input, an object allows further fields, which a later release may add. */
function schemaOf(type: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...schema } = z.toJSONSchema(type, { io: 'input' });
  return schema;
}

function operationOf({ name, summary, details, topic, args, result }: Command): object {
  const own = schemaOf(args);
  const call = { type: 'object', properties: { args: own }, ...(own.required && { required: ['args'] }) };
  const value = result && { type: 'object', properties: { value: schemaOf(result) } };
  return {
    operationId: methodName(name),
    summary,
    description: details,
    tags: [topic],
    requestBody: { required: true, ...json({ allOf: [ref('CallOptions'), call] }) },
    responses: {
      200: { description: 'The receipt', ...json(value ? { allOf: [ref('Receipt'), value] } : ref('Receipt')) },
      ...REFUSED,
    },
  };
}

const FILES = {
  post: {
    operationId: 'sendFile',
    summary: 'Save a file in a session’s folder, for upload or another command to use',
    tags: ['Files'],
    parameters: [query('session'), query('name')],
    requestBody: { required: true, ...BYTES },
    responses: {
      200: { description: 'Where it is', ...json(schemaOf(z.object({ path: z.string(), bytes: z.int() }))) },
      ...REFUSED,
    },
  },
  get: {
    operationId: 'fetchFile',
    summary: 'Get a file that a receipt has named',
    tags: ['Files'],
    parameters: [query('path')],
    responses: { 200: { description: 'Its bytes', ...BYTES }, ...REFUSED },
  },
};

export function openApiDocument(commands: Command[], origin: string): object {
  const receipt = schemaOf(receiptSchema);
  const parts = { tab: ref('Tab'), events: { type: 'array', items: ref('Event') }, refusal: ref('Refusal') };
  const paths = commands.map((command) => [`/v1/commands/${methodName(command.name)}`, { post: operationOf(command) }]);
  return {
    openapi: '3.1.0',
    info: { title: 'tabyard', version: VERSION },
    servers: [{ url: origin }],
    security: [{ token: [] }],
    paths: { ...Object.fromEntries(paths), '/v1/files': FILES },
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      schemas: {
        CallOptions: schemaOf(optionsSchema),
        Receipt: { ...receipt, properties: { ...receipt.properties, ...parts } },
        Tab: schemaOf(tabSchema),
        Event: schemaOf(eventSchema),
        Refusal: schemaOf(refusalSchema),
      },
    },
  };
}
