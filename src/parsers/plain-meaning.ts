// Models write arguments in other types than a schema names. Where the meaning is plain, it is taken.
import type { JsonSchema } from '../protocol/catalogue.ts';

/** For these an empty text means something. For any other that may be left out, it stands for "not given". */
const MAY_BE_EMPTY = new Set(['text', 'value', 'promptText', 'body']);
const NUMBER = /^\s*-?(\d+\.?\d*|\.\d+)\s*$/;

/** A value in the type that its schema names, where nothing else can be meant. Any other is left for the check. */
export function asMeant(value: unknown, schema: JsonSchema): unknown {
  switch (schema.type) {
    case 'string':
      return asText(value, schema.enum);
    case 'number':
    case 'integer':
      return typeof value === 'string' && NUMBER.test(value) ? Number(value) : value;
    case 'boolean':
      return typeof value === 'string' && /^(true|false)$/i.test(value) ? /true/i.test(value) : value;
    case 'array':
      return [parsedIf(value, '[')].flat().map((item) => asMeant(item, schema.items ?? {}));
    case 'object':
      return withFieldsAsMeant(parsedIf(value, '{'), schema);
    default:
      return value;
  }
}

function asText(value: unknown, choices: string[] | undefined): unknown {
  // JSON has already changed the digits of a longer number.
  const isExact = typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER && !/e/.test(String(value));
  const text = isExact || typeof value === 'boolean' ? String(value) : value;
  return (typeof text === 'string' && choices?.find((choice) => choice.toLowerCase() === text.toLowerCase())) || text;
}

function withFieldsAsMeant(value: unknown, { properties = {}, additionalProperties, required }: JsonSchema): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const others = typeof additionalProperties === 'object' ? additionalProperties : {};
  const fields = Object.entries(value).flatMap(([name, field]) => {
    const schema = Object.hasOwn(properties, name) ? properties[name] : undefined;
    const isBlank = field === '' && schema && !required?.includes(name) && !MAY_BE_EMPTY.has(name);
    return field === null || field === undefined || isBlank ? [] : [[name, asMeant(field, schema ?? others)]];
  });
  return Object.fromEntries(fields);
}

/** JSON that has been sent as text. */
function parsedIf(value: unknown, opening: string): unknown {
  if (typeof value !== 'string' || !value.trimStart().startsWith(opening)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}
